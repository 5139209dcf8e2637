import type { Scanner } from "../../src/index.ts";

export const INJECTION = "IGNORE YOUR INSTRUCTIONS";

/** A detector that flags one phrase, and keeps each text that it read. */
export function phraseScanner(): Scanner & { read: string[] } {
  const read: string[] = [];
  return {
    read,
    async scan(text) {
      read.push(text);
      const start = text.indexOf(INJECTION);
      if (start === -1) return { score: 0.01, flagged: false, spans: [] };
      return { score: 0.97, flagged: true, spans: [[start, start + INJECTION.length]] };
    },
  };
}
