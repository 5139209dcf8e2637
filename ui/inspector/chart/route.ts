import { groupBy } from "./drawing.ts";
import { type Box, clamp, contains, type Point } from "./geometry.ts";

/** How near to a state's corner an arrow may touch it. */
const INSET = 10;
const SIDE_GAP = 10;

/** Where a vertical line at `x` leaves the box through `edge`, or else turns out of its side. */
function exit(box: Box, x: number, edge: number): Point[] {
  const [left, right] = [box.x, box.x + box.width];
  if (x > left - INSET && x < right + INSET)
    return [{ x: clamp(x, left + INSET, right - INSET), y: edge }];
  const y = box.y + box.height / 2;
  return [
    { x: x < left ? left : right, y },
    { x, y },
  ];
}

/** Turns the points that dagre gives between two states into lines that meet at right angles. */
export function routeOf(upper: Box, via: readonly Point[], lower: Box): Point[] {
  const between = via.filter((point) => !contains(upper, point) && !contains(lower, point));
  const centre = lower.x + lower.width / 2;
  const points = [
    ...exit(upper, between[0]?.x ?? centre, upper.y + upper.height),
    ...between,
    ...exit(lower, between.at(-1)?.x ?? centre, lower.y).reverse(),
  ].flatMap((point, index, all) => {
    const before = all[index - 1];
    if (!before || before.x === point.x || before.y === point.y) return point;
    const y = (before.y + point.y) / 2;
    return [{ x: before.x, y }, { x: point.x, y }, point];
  });
  return points.filter(
    (point, index) => points[index - 1]?.x !== point.x || points[index + 1]?.x !== point.x,
  );
}

/** Moves apart, in place, the lines that meet a state's side at one point, so that none cross. */
export function spreadEnds(routes: readonly Point[][]): void {
  const ends = routes
    .flatMap(
      (points) => [points.slice(0, 3), points.slice(-3).reverse()] as [Point, Point, Point?][],
    )
    .flatMap(([end, corner, next]) =>
      next && end.y === corner.y
        ? { end, corner, order: Math.sign(next.y - end.y) / Math.abs(corner.x - end.x) }
        : [],
    );
  for (const group of groupBy(ends, ({ end }) => `${end.x} ${end.y}`)) {
    for (const [index, { end, corner }] of group.sort((a, b) => a.order - b.order).entries()) {
      end.y += (index - (group.length - 1) / 2) * SIDE_GAP;
      corner.y = end.y;
    }
  }
}
