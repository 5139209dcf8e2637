import type { ResultCode } from "./codes.ts";
import type { Decision } from "./decide.ts";

export const CHECKS = ["validation", "policy", "premise", "screening"] as const;
export type Check = (typeof CHECKS)[number];

const FAILED_CHECK: Partial<Record<ResultCode, Check>> = {
  TALOS_TOOL_UNKNOWN: "validation",
  TALOS_TOOL_DISABLED: "validation",
  TALOS_TOOL_ARGUMENTS_INVALID: "validation",
  TALOS_TOOL_CANCELLED: "validation",
  TALOS_TOOL_DENIED_BY_POLICY: "policy",
  TALOS_TOOL_DECLINED: "policy",
  TALOS_TOOL_PREMISE_ABSENT: "premise",
  TALOS_TOOL_PREMISE_UNKNOWN: "premise",
};

/** The checks that a call passed on its way to this decision, in order. */
export function checksPassed(decision: Decision): readonly Check[] {
  const failed = decision.verdict === "refuse" && FAILED_CHECK[decision.code];
  return failed ? CHECKS.slice(0, CHECKS.indexOf(failed)) : CHECKS;
}

export function reachesPremise(decision: Decision): boolean {
  return checksPassed(decision).includes("policy");
}
