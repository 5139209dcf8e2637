export { assertReplay, type Present, ReplayError } from "./assert-replay.ts";
export type { SettingsChanges } from "./changes.ts";
