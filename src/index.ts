export { type CallResult, MESSAGES, type ResultCode } from "../catalog/codes.ts";
export type { Decision, NoAlways } from "../catalog/decide.ts";
export { GateError, type GateErrorCode } from "../catalog/errors.ts";
export {
  type Explanation,
  explain,
  explainNoAlways,
  explainOrigin,
  explainRisk,
} from "../catalog/explain.ts";
export { LIMITS } from "../catalog/limits.ts";
export type { Origin, Reason, Rule, Scan } from "../catalog/reasons.ts";
export type { ToolRecord } from "../catalog/record.ts";
export type { EffectiveRisk } from "../catalog/risk.ts";
export type { Settings } from "../catalog/settings.ts";
export type { Seen, Source, Taint } from "../catalog/taint.ts";
export type * from "../catalog/vocabulary.ts";
export { audit, type Difference, type WhatIf } from "../machines/audit.ts";
export type { Call } from "../machines/call.ts";
export type { CallState } from "../machines/call-states.ts";
export type { Card } from "../machines/cards.ts";
export type { LogEvent } from "../machines/events.ts";
export { type ExportedLog, readLogs } from "../machines/log-file.ts";
export { type CallSummary, type Replayed, rebuild, replay } from "../machines/replay.ts";
export type { VaultState } from "../machines/vault-machine.ts";
export type * from "./api.ts";
export { createGate } from "./gate.ts";
export { indexedDbStore } from "./log/indexed-db-store.ts";
export { memoryStore } from "./log/memory-store.ts";
export type * from "./log/store.ts";
export { scannedText } from "./runtime/screening.ts";
export type * from "./scanner-port.ts";
export {
  type CheckContext,
  defineTool,
  type JsonSchema,
  NothingChangedError,
  type Tool,
  type ToolContext,
} from "./tool.ts";
