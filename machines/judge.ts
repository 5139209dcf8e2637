import { type Decision, decide } from "../catalog/decide.ts";
import type { Settings } from "../catalog/settings.ts";
import { brings, fewSources, MOST_SOURCES, type Seen, type Source } from "../catalog/taint.ts";
import type { ApprovalDuration, Mark } from "../catalog/vocabulary.ts";
import { type Call, isOnScreen, isPending, sourceOf } from "./call.ts";
import type { ConversationState } from "./conversation-state.ts";
import type { Observed } from "./events.ts";

/** As much of a call as a decision reads. */
export type Subject = Pick<Call, "number" | "name" | "turn" | "record" | "fingerprint" | "digest"> &
  Partial<Pick<Call, "state" | "earlierStepFailed">>;

/**
 * What has come in, plus what the turn's earlier calls and the running tools are about to bring,
 * so that no decision depends on which tool finishes first.
 */
export function seenBy(state: ConversationState, call?: Subject): Seen {
  const coming = state.calls.filter(
    (other) =>
      other.number < (call?.number ?? Infinity) &&
      (other.turn === call?.turn || other.state === "executing"),
  );
  if (coming.length === 0) return state.seen;
  const sources = (mark: Mark): Source[] => [
    ...state.seen[mark],
    ...fewSources(
      coming.filter(({ record }) => record && brings(record, mark)),
      MOST_SOURCES,
    ).map(sourceOf),
  ];
  return { privateData: sources("privateData"), untrustedContent: sources("untrustedContent") };
}

function approvalFor(
  state: ConversationState,
  call: Subject,
  settings: Settings,
  seen: Seen,
): ApprovalDuration | undefined {
  const trusted =
    settings.approvalDuration === "conversation" && seen.untrustedContent.length === 0;
  for (const { name, fingerprint, digest } of state.approvals) {
    if (name !== call.name || fingerprint !== call.fingerprint) continue;
    if (digest === call.digest) return "message";
    if (!digest && trusted) return "conversation";
  }
  return undefined;
}

/** Gathers a call's facts from the log and hands them to `decide`. Live gate and audit share it. */
export function judge(
  state: ConversationState,
  call: Subject,
  observed: Observed,
  settings: Settings = state.settings,
): Decision {
  const seen = seenBy(state, call);
  return decide(observed.toolMissing ? undefined : call.record, settings, seen, {
    ...observed,
    tool: call.name,
    fingerprint: call.fingerprint,
    declined: observed.declinedInParent || state.declined.includes(call.digest),
    approval: approvalFor(state, call, settings, seen),
    answered: call.state === "recheck",
    earlierStepFailed: call.earlierStepFailed,
    damagedLog: state.freshDamage,
    pending: state.calls.some((other) => isPending(other) && other.digest === call.digest),
    busy: state.calls.some((other) => isOnScreen(other) && other.turn !== call.turn),
  });
}
