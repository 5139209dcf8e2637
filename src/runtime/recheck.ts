import { reachesPremise } from "../../catalog/check-order.ts";
import type { Call } from "../../machines/call.ts";
import type { ConversationState } from "../../machines/conversation-state.ts";
import type { Observed } from "../../machines/events.ts";
import { judge } from "../../machines/judge.ts";
import { revalidate } from "./arguments.ts";
import { checkPremise } from "./checks.ts";
import type { Draft } from "./draft.ts";
import type { Session, Start } from "./session.ts";
import { declinedInParent, recordRefusal, recordStart } from "./verdicts.ts";

/** What was found on looking at an allowed call again. */
export interface Recheck {
  observed: Observed;
  start?: Start;
}

/** A plan's steps run one at a time, in order. */
export function isNextStep(state: ConversationState, call: Call): boolean {
  if (!call.plan || call.earlierStepFailed) return true;
  return state.calls.find((step) => step.plan === call.plan)?.number === call.number;
}

/** The settings, the tool and the world may all have changed while the card waited. */
export async function lookAgain(session: Session, call: Call): Promise<Recheck> {
  const { host } = session;
  const tool = host.tools.get(call.name);
  if (!tool) return { observed: { toolMissing: true } };
  const attachment = session.attachments.get(call.number);
  const args = await revalidate(tool.tool, call, host.checkTimeoutMs, attachment?.richArguments);
  const observed: Observed = {
    ...(args.invalid !== undefined && { invalid: args.invalid }),
    ...(tool.fingerprint !== call.fingerprint && { toolChanged: true }),
  };
  if (
    tool.tool.premise &&
    reachesPremise(judge(session.log.state, call, observed, session.settings.state.settings))
  ) {
    observed.premise = await checkPremise(host, tool.tool, call.id, args, attachment?.signal);
  }
  return { observed, start: { tool, args } };
}

/** Starts or refuses an allowed call. False when it has to be looked at once more. */
export function resumeAllowed(
  session: Session,
  draft: Draft,
  number: number,
  { start, ...found }: Recheck,
): boolean {
  const call = draft.call(number);
  if (call?.state !== "recheck" || call.owner !== session.owner || !isNextStep(draft.state, call))
    return true;
  const late = session.isUnawaited(number);
  if (session.ending || session.attachments.get(number)?.signal?.aborted) {
    draft.end(call, late);
    return true;
  }
  if (start?.tool !== session.host.tools.get(call.name)) return false;

  const observed = {
    ...found.observed,
    ...(declinedInParent(draft, call.digest) && { declinedInParent: true }),
  };
  const facts = { call, observed, settingsVersion: draft.observeSettings() };
  const decision = judge(draft.state, call, observed);
  if (reachesPremise(decision) && start?.tool.tool.premise && !observed.premise) return false;
  if (decision.verdict === "refuse") recordRefusal(draft, { ...facts, decision }, late);
  else if (decision.verdict === "run" && start)
    recordStart(session, draft, { ...facts, decision }, start);
  return true;
}
