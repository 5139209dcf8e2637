import { type Box, clamp, contains, type Point } from "./geometry.ts";

const INSET = 12;

export function routeOf(from: Box, via: Point[], to: Box, ranks: Map<number, number>): Point[] {
  const outside = via.filter((p) => !contains(from, p) && !contains(to, p));
  const first = outside[0] ?? { x: to.x + to.width / 2, y: to.y };
  const last = outside.at(-1) ?? first;
  const pts = outside.flatMap(({ x, y }) => {
    const h = (ranks.get(y) ?? 0) / 2;
    return h
      ? [
          { x, y: y - h },
          { x, y: y + h },
        ]
      : [{ x, y }];
  });
  return [
    {
      x: clamp(first.x, from.x + INSET, from.x + from.width - INSET),
      y: clamp(first.y, from.y, from.y + from.height),
    },
    ...pts,
    {
      x: clamp(last.x, to.x + INSET, to.x + to.width - INSET),
      y: clamp(last.y, to.y, to.y + to.height),
    },
  ];
}
