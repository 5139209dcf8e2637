import type { Call } from "../../../machines/call.ts";
import type { Gate } from "../../../src/api.ts";
import { useGate, useStrings } from "../provider.tsx";
import { boundary } from "../text/invisible.ts";

const LONGEST = 160;
const UNVALIDATED: readonly Call["state"][] = ["unknownTool", "disabled", "invalid"];

function ownSummary(gate: Gate, call: Call): string | undefined {
  if (UNVALIDATED.includes(call.state)) return undefined;
  try {
    const summary = gate.tools.get(call.name)?.tool.summary?.(structuredClone(call.arguments));
    return typeof summary === "string" ? summary : undefined;
  } catch {
    // The person can still decide from the name and the arguments.
    return undefined;
  }
}

/** One line on what a call does: its tool's `summary`, or else its name. */
export function useSummary(call: Call): string {
  const strings = useStrings();
  const text = ownSummary(useGate(), call) || strings.card.toolTitle(call.name);
  return text.length > LONGEST ? `${text.slice(0, boundary(text, LONGEST))}…` : text;
}
