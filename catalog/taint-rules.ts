import type { Origin, Reason, TaintRule } from "./reasons.ts";
import { type ToolRecord, writes } from "./record.ts";
import { fewSources, type Seen } from "./taint.ts";
import type { Protection } from "./vocabulary.ts";

export type TaintReason = Reason & { rule: TaintRule };

const MOST_CITED = 6;

/** The rules that force a card because of what the conversation has seen. */
export function taintRules(
  record: ToolRecord,
  protection: Protection,
  seen: Seen,
  origins: readonly Origin[],
): TaintReason[] {
  if (seen.untrustedContent.length === 0) return [];
  const untrustedContent = fewSources(seen.untrustedContent, MOST_CITED);
  const reasons: TaintReason[] = [];

  if (record.canTransmit && seen.privateData.length > 0) {
    const privateData = fewSources(seen.privateData, MOST_CITED);
    reasons.push({ rule: "trifecta", privateData, untrustedContent });
  }
  if (protection === "trifecta-only") return reasons;

  if (record.canTransmit && record.readsPrivateData) {
    reasons.push({ rule: "own-read", untrustedContent });
  }
  if (record.reversibility === "irreversible" || (writes(record) && record.risk >= "R2")) {
    reasons.push({ rule: "heavy-write", untrustedContent });
  }
  const named = origins.filter((origin) => origin.destination);
  const destinations = named.filter((origin) => origin.from !== "person");
  if (record.canTransmit && (named.length === 0 || destinations.length > 0)) {
    reasons.push({ rule: "unnamed-destination", untrustedContent, destinations });
  }
  return reasons;
}

/** Why `fewer-cards` lifts those rules for a call, if it does. */
export function exemption(
  record: ToolRecord,
  origins: readonly Origin[],
  dictated: boolean | undefined,
): "known-destinations" | "dictated" | undefined {
  if (!record.canTransmit) {
    return dictated && record.reversibility !== "irreversible" ? "dictated" : undefined;
  }
  const named = origins.some((origin) => origin.destination);
  const known = origins.every(({ from }) => from === "person" || from === "trusted");
  return named && known ? "known-destinations" : undefined;
}
