import type { ToolRecord } from "../../catalog/record.ts";

export interface Situation {
  powers: Record<string, string>;
  mode: string | undefined;
  protection: string;
  privateData: boolean;
  untrusted: boolean;
  /** Where each of the call's destinations first appeared, and each other address in it. */
  destinations: string[];
  addresses: string[];
}

/** The rules as prose states them, one sentence at a time. It shares no code with `decide`. */
export function naiveDecision(tool: ToolRecord, now: Situation): string {
  const mode = now.mode ?? tool.defaultMode;
  const answers = tool.powers.map((power) => now.powers[power]);
  if (mode === "off") return "refuse TALOS_TOOL_DISABLED";
  if (answers.includes("deny")) return "refuse TALOS_TOOL_DENIED_BY_POLICY";

  const writes = tool.powers.includes("write") || tool.powers.includes("execute");
  const ownRisk = Number(tool.risk[1]);
  let risk = ownRisk;
  if (tool.canTransmit && now.untrusted) risk++;
  if (tool.canTransmit && now.privateData) risk++;
  if (risk > 4) risk = 4;

  let forced: string[] = [];
  if (now.privateData && now.untrusted && tool.canTransmit) forced.push("trifecta");
  if (now.untrusted && now.protection !== "trifecta-only") {
    if (tool.readsPrivateData && tool.canTransmit) forced.push("own-read");
    if ((writes && ownRisk >= 2) || tool.reversibility === "irreversible")
      forced.push("heavy-write");
    const named = now.destinations.length > 0 && now.destinations.every((at) => at === "person");
    if (tool.canTransmit && !named) forced.push("unnamed-destination");
  }
  if (now.protection === "fewer-cards" && now.destinations.length > 0) {
    const all = [...now.destinations, ...now.addresses];
    if (!all.includes("untrusted") && !all.includes("nowhere")) forced = [];
  }

  if (mode === "auto" && tool.grantHolds) return `run R${risk}`;
  const settingsAsk = mode === "ask" || (mode !== "auto" && answers.includes("ask"));
  if (!settingsAsk && !tool.alwaysAsks && forced.length === 0) return `run R${risk}`;

  const barred = forced.length > 0 || tool.alwaysAsks || (risk === 4 && writes);
  const always = tool.grantHolds || !barred;
  const ownCard = forced.length > 0 || tool.alwaysAsks === true || risk === 4;
  return `ask R${risk} forced=${forced} always=${always} ownCard=${ownCard}`;
}
