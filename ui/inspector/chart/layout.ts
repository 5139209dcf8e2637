import { Graph, layout } from "@dagrejs/dagre";
import type { AnyStateMachine, AnyStateNode } from "xstate";
import {
  childrenOf,
  descendantsOf,
  initialOf,
  labelOf,
  lineageOf,
  type Step,
  stepsOf,
} from "./chart.ts";
import { type Box, boxAround, type Point, textWidth } from "./geometry.ts";
import { routeOf } from "./route.ts";

const STATE_HEIGHT = 26;
export const LINE_HEIGHT = 15;
const ROW_HEIGHT = 27;
const RANK_GAP = 20;
/** Room on each side of a state, for the dot and arrow that mark an initial one. */
export const GUTTER = 20;
const PADDING = 8;
export const ARROW_LENGTH = 16;

export interface PlacedState extends Box {
  state: AnyStateNode;
}

export interface Arrow {
  /** The transitions between the same two states share an arrow, with a line of label each. */
  steps: Step[];
  points: Point[];
  label?: Box;
}

/** Final states that one event alone leads to, listed by guard so that they take little room. */
export interface Fan extends Box {
  event: string;
  rows: { step: Step; guard: Point }[];
}

export interface ChartLayout {
  width: number;
  height: number;
  states: PlacedState[];
  arrows: Arrow[];
  fans: Fan[];
}

function groupsOf(steps: readonly Step[], key: (step: Step) => string): [Step, ...Step[]][] {
  const groups = new Map<string, [Step, ...Step[]]>();
  for (const step of steps) if (!groups.get(key(step))?.push(step)) groups.set(key(step), [step]);
  return [...groups.values()];
}

function widthOf(state: AnyStateNode): number {
  return textWidth(state.key) + 22;
}

function fanSize(steps: readonly Step[]): { guards: number; width: number; height: number } {
  const guards = Math.max(...steps.map(({ guard }) => textWidth(`[${guard}]`)));
  const targets = Math.max(...steps.map(({ target }) => widthOf(target)));
  const width = guards + ARROW_LENGTH + targets + 3 * PADDING;
  return { guards, width, height: (steps.length + 1) * ROW_HEIGHT + 4 };
}

function firstLeaf(state: AnyStateNode): AnyStateNode {
  const inner = initialOf(state) ?? childrenOf(state)[0];
  return inner ? firstLeaf(inner) : state;
}

function isLeaf(state: AnyStateNode): boolean {
  return childrenOf(state).length === 0;
}

/** Places a machine's states and transitions from top to bottom, in the order of its definition. */
export function layOut(machine: AnyStateMachine): ChartLayout {
  const steps = stepsOf(machine);
  const onlyWayIn = steps.filter(
    (step) =>
      step.guard &&
      step.target.type === "final" &&
      !steps.some((other) => other !== step && other.target === step.target),
  );
  const fanned = groupsOf(onlyWayIn, ({ source, event }) => `${source.id} ${event}`).filter(
    (group) => group.length > 2,
  );
  const inFans = new Set(fanned.flat());
  const fannedStates = new Set([...inFans].map(({ target }) => target));
  const states = descendantsOf(machine.root).filter((state) => !fannedStates.has(state));
  const bundles = groupsOf(
    steps.filter((step) => !inFans.has(step)),
    ({ source, target }) => `${source.id} ${target.id}`,
  );

  const graph = new Graph({ compound: true, multigraph: true });
  graph.setGraph({ ranksep: RANK_GAP, nodesep: 8, edgesep: 14, marginx: 12, marginy: 16 });
  const add = (id: string, width: number, height: number, parent?: string): void => {
    graph.setNode(id, { width, height });
    if (parent && parent !== machine.root.id) graph.setParent(id, parent);
  };
  for (const state of states) {
    if (isLeaf(state)) add(state.id, widthOf(state) + 2 * GUTTER, STATE_HEIGHT, state.parent?.id);
    else add(state.id, 0, 0, state.parent?.id);
  }

  // Dagre joins only leaves, so an arrow from a whole state starts at an unseen leaf inside it.
  const exitOf = (state: AnyStateNode, name: string): string => {
    if (isLeaf(state)) return state.id;
    add(`exit ${name}`, 1, 1, state.id);
    return `exit ${name}`;
  };

  const links = bundles.map((bundle, index) => {
    const [{ source, target }] = bundle;
    const name = `arrow ${index}`;
    const [from, to] = [exitOf(source, name), firstLeaf(target).id];
    const backwards = target.order < source.order;
    const edge = { v: backwards ? to : from, w: backwards ? from : to, name };
    const width = Math.max(...bundle.map((step) => textWidth(labelOf(step)))) + 8;
    const onMainLine = !backwards && source === firstLeaf(source) && target.type !== "final";
    graph.setEdge(edge, {
      width,
      height: bundle.length * LINE_HEIGHT,
      labelpos: "c",
      weight: onMainLine ? 4 : 1,
    });
    return { bundle, edge, backwards };
  });

  // A fan is a column of unseen leaves, so that it stands beside several ranks and stretches none.
  const columns = fanned.map((group, index) => {
    const [{ source }] = group;
    const name = `fan ${index}`;
    const { width, height } = fanSize(group);
    const ranks = Math.ceil((height - STATE_HEIGHT) / (STATE_HEIGHT + LINE_HEIGHT + RANK_GAP));
    add(name, 0, 0);
    add(`${name} top`, width, STATE_HEIGHT, name);
    add(`${name} bottom`, width, 1, name);
    graph.setEdge(`${name} top`, `${name} bottom`, { minlen: ranks, weight: 8 });
    const edge = { v: exitOf(source, name), w: `${name} top`, name };
    graph.setEdge(edge, {});
    if (!isLeaf(source)) graph.setEdge(edge.v, firstLeaf(source).id, { weight: 1 });
    return { group, edge };
  });

  layout(graph, { useDynamic: false });

  const boxOf = (state: AnyStateNode): Box => {
    const node = graph.node(state.id);
    return boxAround(node, isLeaf(state) ? widthOf(state) : node.width, node.height);
  };
  const placed: PlacedState[] = states.map((state) => ({ state, ...boxOf(state) }));
  const ranks = new Map<number, number>();
  for (const { y, height } of [
    ...states.filter(isLeaf).map(({ id }) => graph.node(id)),
    ...links.map(({ edge }) => graph.edge(edge)),
  ])
    ranks.set(y, Math.max(ranks.get(y) ?? 0, height));

  const arrows: Arrow[] = links.map(({ bundle, edge, backwards }) => {
    const { points, x, y, width, height } = graph.edge(edge);
    const via = points.slice(1, -1);
    const [from, to] = [boxOf(bundle[0].source), boxOf(bundle[0].target)];
    return {
      steps: bundle,
      points: backwards ? routeOf(to, via, from, ranks).reverse() : routeOf(from, via, to, ranks),
      label: boxAround({ x, y }, width, height),
    };
  });
  const fans = columns.map(({ group, edge }): Fan => {
    const { guards, width, height } = fanSize(group);
    const { x, y } = boxAround(graph.node(edge.w), width, STATE_HEIGHT);
    const box = { x, y, width, height };
    const via = graph.edge(edge).points.slice(1, -1);
    arrows.push({ steps: group, points: routeOf(boxOf(group[0].source), via, box, ranks) });
    const rows = group.map((step, row) => {
      const guard = { x: x + PADDING + guards, y: y + (row + 1.5) * ROW_HEIGHT };
      const left = guard.x + PADDING + ARROW_LENGTH;
      const size = { width: x + width - PADDING - left, height: STATE_HEIGHT - 4 };
      placed.push({ state: step.target, x: left, y: guard.y - size.height / 2, ...size });
      return { step, guard };
    });
    return { ...box, event: group[0].event, rows };
  });
  const { width, height } = graph.graph();
  return { width, height, states: placed, arrows, fans };
}
