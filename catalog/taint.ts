import * as z from "zod/mini";
import type { ToolRecord } from "./record.ts";
import { MARKS, type Mark } from "./vocabulary.ts";

export const sourceSchema = z.object({
  /** The call's id, or for content that no call brought in, a label such as `"attachment"`. */
  id: z.string(),
  tool: z.optional(z.string()),
  /** The call's number in this conversation, which stays unique when a provider reuses ids. */
  call: z.optional(z.number()),
});

/** Where a mark came from. */
export type Source = z.infer<typeof sourceSchema>;

/** What a conversation has seen. A mark with no sources has not come in. */
export type Seen = Readonly<Record<Mark, readonly Source[]>>;

/** Each mark with the ids of the calls that brought it in, or false. */
export type Taint = Record<Mark, string[] | false>;

export const NOTHING_SEEN: Seen = { privateData: [], untrustedContent: [] };

export const MOST_SOURCES = 32;

/** The earliest and the latest `most` sources, so that state does not grow with calls. */
export function fewSources<Item>(sources: readonly Item[], most: number): Item[] {
  return sources.toSpliced(most >> 1, Math.max(0, sources.length - most));
}

/** Marks only ever come in: nothing removes one. */
export function withMarks(seen: Seen, marks: readonly Mark[], source: Source): Seen {
  if (marks.length === 0) return seen;
  const next = { ...seen };
  for (const mark of marks) next[mark] = fewSources([...seen[mark], source], MOST_SOURCES);
  return next;
}

export function marksSeen(seen: Seen): Mark[] {
  return MARKS.filter((mark) => seen[mark].length > 0);
}

export function brings(record: ToolRecord, mark: Mark): boolean {
  return mark === "privateData" ? record.readsPrivateData : record.readsUntrustedContent;
}

/** The marks that a result brings in: its record's, as the result itself amends them. */
export function marksOf(
  record: ToolRecord,
  declared: { added?: readonly Mark[]; own?: boolean } = {},
): Mark[] {
  const waived = declared.own && record.mayDeclareOwn ? "untrustedContent" : undefined;
  return MARKS.filter(
    (mark) => (brings(record, mark) && mark !== waived) || declared.added?.includes(mark),
  );
}

export function taintOf(seen: Seen): Taint {
  const ids = (mark: Mark): string[] | false =>
    seen[mark].length > 0 && seen[mark].map(({ id }) => id);
  return { privateData: ids("privateData"), untrustedContent: ids("untrustedContent") };
}
