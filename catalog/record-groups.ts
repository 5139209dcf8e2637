import type { ToolRecord } from "./record.ts";
import type { Power, Reversibility, Risk } from "./vocabulary.ts";

type Traits = Partial<Omit<ToolRecord, "powers" | "risk" | "reversibility">>;

/** Tools that share a record. A mark that is not named is false. */
export type RecordGroup = [Power[], Risk, Reversibility, Traits, tools: string[]];

export const PRIVATE: Traits = { readsPrivateData: true };
export const UNTRUSTED: Traits = { readsUntrustedContent: true };
export const TRANSMITS: Traits = { canTransmit: true };

export function recordsByName(groups: RecordGroup[]): ReadonlyMap<string, ToolRecord> {
  const unmarked = { readsPrivateData: false, readsUntrustedContent: false, canTransmit: false };
  return new Map(
    groups.flatMap(([powers, risk, reversibility, traits, tools]) =>
      tools.map((tool) => [tool, { powers, risk, reversibility, ...unmarked, ...traits }] as const),
    ),
  );
}
