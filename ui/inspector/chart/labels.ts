import { type Arrow, type Drawing, isLeaf, type PlacedState } from "./drawing.ts";
import { type Box, edgesOf, overlap, segmentsOf, textWidth } from "./geometry.ts";

const STEP = 2;
const CLEARANCE = 3;

/** The nearest to `wanted` of the places that touch no obstacle. */
function nearestFree(wanted: Box, places: readonly Box[], obstacles: readonly Box[]): Box {
  const distance = ({ x, y }: Box): number => Math.hypot(x - wanted.x, y - wanted.y);
  const free = (place: Box): boolean =>
    !obstacles.some((other) => overlap(place, other, CLEARANCE));
  return [wanted, ...places.toSorted((a, b) => distance(a) - distance(b))].find(free) ?? wanted;
}

function stepsAcross(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, (to - from) / STEP) }, (_, index) => from + index * STEP);
}

function tagOf({ state, x, y, width }: PlacedState, lines: readonly Box[]): Box {
  const tag = { x: x + 8, y: y - 8, width: textWidth(state.key) + 12, height: 16 };
  const places = stepsAcross(tag.x, x + width - tag.width + STEP).map((left) => ({
    ...tag,
    x: left,
  }));
  // Arrowheads are wider than their lines.
  return nearestFree(
    tag,
    places,
    lines.map((line) => ({ ...line, x: line.x - 2, width: line.width + 4 })),
  );
}

function placesAlong({ points, label }: Arrow): Box[] {
  return segmentsOf(points)
    .filter(({ width }) => width === 0)
    .flatMap(({ x, y, height }) =>
      stepsAcross(y, y + height - label.height).map((top) => ({
        ...label,
        x: x - label.width / 2,
        y: top,
      })),
    );
}

/** Slides each name along its state's edge, and each label along its arrow, clear of all else. */
export function withClearLabels(drawing: Drawing): Drawing {
  const lines = drawing.arrows.flatMap(({ points }) => segmentsOf(points));
  const states = drawing.states.map((placed) =>
    isLeaf(placed.state) ? placed : { ...placed, tag: tagOf(placed, lines) },
  );
  const fixed = states.flatMap((placed) =>
    placed.tag ? [placed.tag, ...edgesOf(placed)] : placed,
  );
  const arrows = [...drawing.arrows];
  for (const [index, arrow] of arrows.entries()) {
    const others = arrows
      .toSpliced(index, 1)
      .flatMap(({ label, points }) => [label, ...segmentsOf(points)]);
    arrows[index] = {
      ...arrow,
      label: nearestFree(arrow.label, placesAlong(arrow), [...fixed, ...others]),
    };
  }
  return { ...drawing, states, arrows };
}
