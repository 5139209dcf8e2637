import type { AnyStateMachine, AnyStateNode } from "xstate";
import { childrenOf, descendantsOf, stepsOf } from "./chart.ts";
import { type Bundle, type Drawing, groupBy } from "./drawing.ts";
import { withEndings } from "./endings.ts";
import { withClearLabels } from "./labels.ts";
import { layers } from "./layers.ts";

const MARGIN = 16;
const REGIONS_ACROSS = 2;

/** Working states from top to bottom, and final states in a column beside them. */
function draw(states: readonly AnyStateNode[], bundles: readonly Bundle[]): Drawing {
  const own = bundles.filter(([{ source }]) => states.includes(source));
  const working = layers(
    states.filter(({ type }) => type !== "final"),
    own.filter(([{ target }]) => target.type !== "final"),
  );
  const endings = own.filter(([{ target }]) => target.type === "final");
  return withClearLabels(withEndings(working, endings));
}

function shifted(drawing: Drawing, right: number, down: number): Drawing {
  const shift = <Part extends { x: number; y: number }>(part: Part): Part => ({
    ...part,
    x: part.x + right,
    y: part.y + down,
  });
  return {
    width: drawing.width + right,
    height: drawing.height + down,
    states: drawing.states.map((state) => ({
      ...shift(state),
      tag: state.tag && shift(state.tag),
    })),
    arrows: drawing.arrows.map((arrow) => ({
      ...arrow,
      label: shift(arrow.label),
      points: arrow.points.map(shift),
    })),
  };
}

/** Draws a machine's definition. The regions of a parallel machine stand in a grid. */
export function layOut(machine: AnyStateMachine): Drawing {
  const { root } = machine;
  const bundles = groupBy(stepsOf(machine), ({ source, target }) => `${source.id} ${target.id}`);
  const regions =
    root.type === "parallel"
      ? childrenOf(root).map((region) => [region, ...descendantsOf(region)])
      : [descendantsOf(root)];
  const drawn = regions.map((states) => draw(states, bundles));
  const most = (all: Drawing[], side: "width" | "height"): number =>
    Math.max(...all.map((each) => each[side]));
  const cells = drawn.map((drawing, index) =>
    shifted(
      drawing,
      MARGIN + (index % REGIONS_ACROSS) * most(drawn, "width"),
      Math.floor(index / REGIONS_ACROSS) * most(drawn, "height"),
    ),
  );
  return {
    width: most(cells, "width"),
    height: most(cells, "height"),
    states: cells.flatMap(({ states }) => states),
    arrows: cells.flatMap(({ arrows }) => arrows),
  };
}
