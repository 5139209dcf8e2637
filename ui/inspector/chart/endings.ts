import {
  type Arrow,
  type Bundle,
  type Drawing,
  groupBy,
  type PlacedState,
  STATE_HEIGHT,
  sizeOf,
  widthOf,
} from "./drawing.ts";
import type { Point } from "./geometry.ts";

const ROW_HEIGHT = 29;
const GAP = 14;

/** One arrow to a final state. It leaves its source at `from`, and runs along `y`. */
interface Row {
  steps: Bundle;
  from: Point;
  y: number;
}

/** Gives each source a run of free rows, as near to its top as there is one. */
function rowsOf(states: readonly PlacedState[], bundles: readonly Bundle[]): Row[] {
  // A small state has the least choice of where an arrow leaves it, so it chooses first.
  const sources = groupBy(bundles, ([{ source }]) => source)
    .map((group) => ({
      group,
      box: states.find(({ state }) => state === group[0][0].source) as PlacedState,
    }))
    .sort((a, b) => a.box.height - b.box.height);
  const rows: Row[] = [];
  for (const { group, box } of sources) {
    const highest = box.y + STATE_HEIGHT / 2;
    const reach = (group.length - 1) * ROW_HEIGHT;
    const top = [highest, ...rows.map(({ y }) => y + ROW_HEIGHT + GAP / 2)]
      .filter((y) => y >= highest)
      .sort((a, b) => a - b)
      .find((y) =>
        rows.every((row) => row.y <= y - ROW_HEIGHT || row.y >= y + reach + ROW_HEIGHT),
      ) as number;
    const from = { x: box.x + box.width, y: Math.min(top, box.y + box.height - STATE_HEIGHT / 2) };
    rows.push(...group.map((steps, index) => ({ steps, from, y: top + index * ROW_HEIGHT })));
  }
  return rows.sort((a, b) => a.y - b.y);
}

/**
 * Adds the final states as a column on the right. Each stands on the row of the first arrow to it,
 * and any later arrow reaches it by a rail behind the column.
 */
export function withEndings(drawing: Drawing, bundles: readonly Bundle[]): Drawing {
  if (bundles.length === 0) return drawing;
  const rows = rowsOf(drawing.states, bundles);
  const trunk = drawing.width + 6;
  const labelsEnd = trunk + GAP + Math.max(...bundles.map((steps) => sizeOf(steps).width));
  const left = labelsEnd + GAP + 4;
  const width = Math.max(...bundles.map(([{ target }]) => widthOf(target)));
  const states: PlacedState[] = [];
  const arrows: Arrow[] = [];
  let rail = left + width + 4;

  for (const group of groupBy(rows, ({ steps }) => steps[0].target)) {
    const [
      {
        y: home,
        steps: [{ target }],
      },
    ] = group;
    states.push({
      state: target,
      x: left,
      y: home - STATE_HEIGHT / 2,
      width,
      height: STATE_HEIGHT,
    });
    if (group.length > 1) rail += GAP;
    for (const { steps, from, y } of group) {
      const size = sizeOf(steps);
      const end =
        y === home
          ? [{ x: left, y }]
          : [
              { x: rail, y },
              { x: rail, y: home },
              { x: left + width, y: home },
            ];
      const branch =
        y === from.y
          ? []
          : [
              { x: trunk, y: from.y },
              { x: trunk, y },
            ];
      const label = { x: trunk + GAP, y: y - size.height / 2, ...size };
      arrows.push({ steps, label, lines: steps, points: [from, ...branch, ...end] });
    }
  }
  return {
    width: rail + GAP,
    height: Math.max(drawing.height, ...rows.map(({ y }) => y + ROW_HEIGHT)),
    states: [...drawing.states, ...states],
    arrows: [...drawing.arrows, ...arrows],
  };
}
