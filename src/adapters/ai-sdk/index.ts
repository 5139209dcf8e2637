export type { HistoryOptions } from "../observe.ts";
export { isRefusal, type Refusal } from "../refusal.ts";
export {
  type ClientCallOptions,
  type FinishedStream,
  gateTransport,
  runClientCalls,
} from "./client.ts";
export { lateMessages, lateUIMessages } from "./late-messages.ts";
export { type Gated, type GatedTools, type WithGateOptions, withGate } from "./with-gate.ts";
