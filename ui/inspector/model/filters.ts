import type { Lane, Row } from "./recording.ts";
import type { View } from "./view.ts";

export const FILTERS = ["tool", "code", "rule"] as const;
export type Filter = (typeof FILTERS)[number];

const VALUES: Record<Filter, (lane: Lane) => readonly string[]> = {
  tool: ({ call }) => [call.name],
  code: ({ call: { result } }) => [result ? (result.ok ? "success" : result.code) : "unfinished"],
  rule: ({ rules }) => rules,
};

/** With any filter set, only the calls that match them all. */
export function filterRows(rows: readonly Row[], view: Pick<View, Filter>): readonly Row[] {
  const chosen = FILTERS.filter((filter) => view[filter] !== undefined);
  if (chosen.length === 0) return rows;
  return rows.filter(
    (row) =>
      row.kind === "call" &&
      chosen.every((filter) => VALUES[filter](row).includes(view[filter] as string)),
  );
}

/** The values that occur, in order, each with its number of calls. */
export function choicesOf(lanes: Iterable<Lane>, filter: Filter): [string, number][] {
  const counts = new Map<string, number>();
  for (const lane of lanes)
    for (const value of VALUES[filter](lane)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => (a < b ? -1 : 1));
}
