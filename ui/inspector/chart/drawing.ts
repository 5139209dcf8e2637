import type { AnyStateNode } from "xstate";
import { childrenOf, labelOf, type Step } from "./chart.ts";
import { type Box, type Point, type Size, textWidth } from "./geometry.ts";

export const STATE_HEIGHT = 24;
export const LINE_HEIGHT = 14;
/** The room beside an initial state for the dot and arrow that mark it. */
export const INITIAL_MARK = 20;

export interface PlacedState extends Box {
  state: AnyStateNode;
  /** For a state that holds others: its name, on its top edge. */
  tag?: Box;
}

/** The transitions between the same two states, which share an arrow. */
export type Bundle = [Step, ...Step[]];

export interface Arrow {
  steps: Bundle;
  points: Point[];
  label: Box;
  /** The label's lines. A step on two lines has its event on one and its guard on the other. */
  lines: Step[];
}

export interface Drawing extends Size {
  states: PlacedState[];
  arrows: Arrow[];
}

export function isLeaf(state: AnyStateNode): boolean {
  return childrenOf(state).length === 0;
}

export function widthOf(state: AnyStateNode): number {
  return textWidth(state.key) + 20;
}

export function sizeOf(lines: readonly Step[]): Size {
  const width = Math.max(...lines.map((line) => textWidth(labelOf(line)))) + 6;
  return { width, height: lines.length * LINE_HEIGHT };
}

export function groupBy<Item>(
  items: readonly Item[],
  key: (item: Item) => unknown,
): [Item, ...Item[]][] {
  const groups = new Map<unknown, [Item, ...Item[]]>();
  for (const item of items) if (!groups.get(key(item))?.push(item)) groups.set(key(item), [item]);
  return [...groups.values()];
}
