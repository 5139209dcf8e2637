import * as z from "zod/mini";
import type { ToolRecord } from "./record.ts";
import { marksSeen, type Seen } from "./taint.ts";
import { MARKS, RISKS } from "./vocabulary.ts";

export const effectiveRiskSchema = z.object({
  level: z.enum(RISKS),
  /** The marks that lifted it above the record's level. */
  raisedBy: z.array(z.enum(MARKS)),
});

export type EffectiveRisk = z.infer<typeof effectiveRiskSchema>;

/** A tool that can transmit climbs one level for each mark that has come in, up to R4. */
export function effectiveRisk(record: ToolRecord, seen: Seen): EffectiveRisk {
  const raisedBy = record.canTransmit && record.risk !== "R4" ? marksSeen(seen) : [];
  return { level: RISKS[RISKS.indexOf(record.risk) + raisedBy.length] ?? "R4", raisedBy };
}
