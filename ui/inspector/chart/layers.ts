import { Graph, layout } from "@dagrejs/dagre";
import type { AnyStateNode } from "xstate";
import { childrenOf, initialOf, type Step } from "./chart.ts";
import {
  type Arrow,
  type Bundle,
  type Drawing,
  INITIAL_MARK,
  isLeaf,
  STATE_HEIGHT,
  sizeOf,
  widthOf,
} from "./drawing.ts";
import { type Box, boxAround, type Point } from "./geometry.ts";
import { routeOf, spreadEnds } from "./route.ts";

/** Extra room under the top edge of a state that holds others, for its name. */
const HEADROOM = 7;

/** Dagre joins only leaves, so an arrow to or from a whole state aims at its first one. */
function firstLeaf(state: AnyStateNode): AnyStateNode {
  const inner = initialOf(state) ?? childrenOf(state)[0];
  return inner ? firstLeaf(inner) : state;
}

function reachOf([{ source, target }]: Bundle): number {
  return Math.abs(target.order - source.order);
}

/** A guard goes under its event, which keeps the chart narrow. */
function linesOf(steps: Bundle): Step[] {
  return steps.flatMap((step) =>
    step.event && step.guard
      ? [
          { ...step, guard: undefined },
          { ...step, event: "" },
        ]
      : step,
  );
}

function graphOf(states: readonly AnyStateNode[], bundles: readonly Bundle[]): Graph {
  const graph = new Graph({ compound: true, multigraph: true });
  graph.setGraph({ align: "UR", ranksep: 20, nodesep: 10, edgesep: 12, marginx: 8, marginy: 16 });
  for (const state of states) {
    const width = widthOf(state) + 2 * INITIAL_MARK;
    graph.setNode(state.id, isLeaf(state) ? { width, height: STATE_HEIGHT } : {});
    if (state.parent?.parent) graph.setParent(state.id, state.parent.id);
  }
  // With the short arrows first, dagre leads the long ones round the outside.
  for (const steps of bundles.toSorted((a, b) => reachOf(a) - reachOf(b)))
    graph.setEdge(edgeOf(steps), { ...sizeOf(linesOf(steps)), labelpos: "c" });
  // Unseen edges keep each leaf below the one before, so its right side stays free for arrows.
  const leaves = states.filter(isLeaf).map(({ id }) => id);
  for (const [index, id] of leaves.entries()) {
    const above = leaves[index - 1];
    if (above && !graph.outEdges(above, id)?.length) graph.setEdge(above, id, {});
  }
  return graph;
}

/** Every edge points down, to the state that is defined later. */
function edgeOf([{ source, target }]: Bundle): { v: string; w: string; name: string } {
  const [upper, lower] = source.order < target.order ? [source, target] : [target, source];
  return { v: firstLeaf(upper).id, w: firstLeaf(lower).id, name: `${source.id} ${target.id}` };
}

/** Places states from top to bottom in the order of their definition, with dagre. */
export function layers(states: readonly AnyStateNode[], bundles: readonly Bundle[]): Drawing {
  const graph = graphOf(states, bundles);
  layout(graph, { useDynamic: false });

  const nodeBox = ({ id }: AnyStateNode): Box => boxAround(graph.node(id), graph.node(id));
  const tops = states.filter((state) => !isLeaf(state)).map((state) => nodeBox(state).y);
  const lowered = (y: number): number => y + HEADROOM * tops.filter((top) => top < y).length;
  const moved = ({ x, y }: Point): Point => ({ x, y: lowered(y) });
  const boxOf = (state: AnyStateNode): Box => {
    const box = nodeBox(state);
    if (isLeaf(state))
      return boxAround(moved(graph.node(state.id)), { ...box, width: widthOf(state) });
    return { ...box, ...moved(box), height: lowered(box.y + box.height) - lowered(box.y) };
  };

  const arrows = bundles.map((steps): Arrow => {
    const [{ source, target }] = steps;
    const edge = graph.edge(edgeOf(steps));
    const via = edge.points.slice(1, -1).map(moved);
    const points =
      source.order < target.order
        ? routeOf(boxOf(source), via, boxOf(target))
        : routeOf(boxOf(target), via, boxOf(source)).reverse();
    return { steps, points, label: boxAround(moved(edge), edge), lines: linesOf(steps) };
  });
  spreadEnds(arrows.map(({ points }) => points));
  const { width, height } = graph.graph();
  const placed = states.map((state) => ({ state, ...boxOf(state) }));
  return { width, height: lowered(height), states: placed, arrows };
}
