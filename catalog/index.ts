export { type CallResult, MESSAGES, RESULT_CODES, type ResultCode } from "./codes.ts";
export { type CallFacts, type Decision, decide, type NoAlways } from "./decide.ts";
export { type Ending, effectCode } from "./effects.ts";
export { GateError, type GateErrorCode } from "./errors.ts";
export {
  type Explanation,
  explain,
  explainNoAlways,
  explainOrigin,
  explainRisk,
} from "./explain.ts";
export { LIMITS } from "./limits.ts";
export { OFFICE_RECORDS } from "./office-records.ts";
export { planSteps } from "./plans.ts";
export type { Origin, Reason, Rule, Scan } from "./reasons.ts";
export { CAUTIOUS_RECORD, parseRecord, type ToolRecord } from "./record.ts";
export { type EffectiveRisk, effectiveRisk } from "./risk.ts";
export { DEFAULT_SETTINGS, type Preferences, type Settings } from "./settings.ts";
export { NOTHING_SEEN, type Seen, type Source, type Taint } from "./taint.ts";
export { TALOS_RECORDS } from "./talos-records.ts";
export { trifectaTransmitters } from "./trifecta-warning.ts";
export * from "./vocabulary.ts";
