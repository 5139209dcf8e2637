import type { Decision } from "./decide.ts";
import type { ToolRecord } from "./record.ts";
import type { Seen } from "./taint.ts";
import type { ApprovalDuration } from "./vocabulary.ts";

export interface Step {
  record?: ToolRecord;
  decision: Decision;
}

/** The steps of a turn that share one plan card, in order. Empty when no plan forms. */
export function planSteps<S extends Step>(turn: readonly S[]): S[] {
  const steps = turn.filter(({ decision }) => decision.verdict === "ask" && !decision.ownCard);
  const heavy = steps.some(
    ({ record, decision }) =>
      record?.reversibility === "irreversible" ||
      ("risk" in decision && decision.risk.level >= "R2"),
  );
  return steps.length >= 2 && heavy ? steps : [];
}

/** How far the approval of a plan's step reaches beyond the step itself, if at all. */
export function approvalReach(
  record: ToolRecord,
  duration: ApprovalDuration,
  seen: Seen,
): ApprovalDuration | undefined {
  if (duration === "conversation" && seen.untrustedContent.length === 0) return "conversation";
  return record.reversibility === "irreversible" ? undefined : "message";
}
