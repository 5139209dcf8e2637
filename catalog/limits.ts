/** Input past these is refused. Sizes count UTF-16 units of JSON text. */
export const LIMITS = {
  argumentsSize: 2_000_000,
  resultSize: 16_000_000,
  messageSize: 16_000_000,
  /** Levels of arrays and objects, in arguments and in results. */
  nesting: 100,
  callsPerTurn: 1_000,
  /** Tool names, call ids, turn ids and conversation ids. */
  nameSize: 4_000,
  /** Longer text is not scanned, so the gate stops and asks. */
  scanSize: 4_000_000,
  logFileSize: 500_000_000,
} as const;
