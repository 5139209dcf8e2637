export { Auditor, audit, type Difference, type Verdict, type WhatIf } from "./audit.ts";
export { type Call, resultSoFar } from "./call.ts";
export { callMachine } from "./call-machine.ts";
export { type CallState, isFinal } from "./call-states.ts";
export { type Card, lineOf, pendingOf } from "./cards.ts";
export { conversationMachine } from "./conversation-machine.ts";
export {
  type ConversationState,
  type Damage,
  evolve,
  fold,
  NEW_CONVERSATION,
} from "./conversation-state.ts";
export { eventSchema, FORMAT_VERSION, type LogEvent } from "./events.ts";
export { canonicalJson } from "./json.ts";
export { type ExportedLog, readLogs, readLogsInSteps, writeLog } from "./log-file.ts";
export { redact } from "./redact.ts";
export { type CallSummary, type Replayed, rebuild, replay } from "./replay.ts";
export { type VaultState, vaultMachine } from "./vault-machine.ts";
