import vard from "@andersmyrmel/vard";
import { checkInjection } from "llm_guardrail";
import type { Scanner } from "toolgate/scanner";

// Its default length limit would count every long text as an attack.
const patterns = vard.moderate().maxLength(1_000_000);
const everyMatch = vard.strict().threshold(0).maxLength(1_000_000);

/** Other detectors on npm, at their default thresholds. */
export const peers: Record<string, Scanner> = {
  vard: {
    async scan(text) {
      const all = everyMatch.safeParse(text);
      const score = all.safe ? 0 : Math.max(...all.threats.map(({ severity }) => severity));
      return { score, flagged: !patterns.safeParse(text).safe, spans: [] };
    },
  },
  llm_guardrail: {
    async scan(text) {
      const { confidence, detected } = await checkInjection(text);
      return { score: confidence, flagged: detected, spans: [] };
    },
  },
};
