import type { ResultCode } from "./codes.ts";
import type { ToolRecord } from "./record.ts";
import type { Postcondition } from "./vocabulary.ts";

/**
 * How a tool stopped. `changed-nothing` is a throw that says so; `abandoned` is an abort or a
 * timeout that the tool ignored, so it may still be running.
 */
export const ENDINGS = ["returned", "threw", "changed-nothing", "abandoned", "crashed"] as const;
export type Ending = (typeof ENDINGS)[number];

/** The code of a call that started, or null for success. */
export function effectCode(
  record: ToolRecord,
  ending: Ending,
  postcondition: Postcondition | undefined,
): ResultCode | null {
  if (postcondition === "held") return null;
  if (postcondition === "failed" && ending !== "abandoned")
    return "TALOS_TOOL_POSTCONDITION_FAILED";
  if (postcondition) return "TALOS_TOOL_EFFECT_UNKNOWN";
  if (ending === "returned") return null;
  return ending === "changed-nothing" || record.reversibility === "read-only"
    ? "TALOS_TOOL_FAILED"
    : "TALOS_TOOL_EFFECT_UNKNOWN";
}
