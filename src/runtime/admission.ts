import { CHECKS, checksPassed, reachesPremise } from "../../catalog/check-order.ts";
import { isDictated } from "../../catalog/dictation.ts";
import { planSteps } from "../../catalog/plans.ts";
import { originsOf } from "../../catalog/provenance.ts";
import type { Call } from "../../machines/call.ts";
import type { Observed } from "../../machines/events.ts";
import { judge } from "../../machines/judge.ts";
import type { RunOptions } from "../api.ts";
import type { Draft } from "./draft.ts";
import type { Proposal } from "./proposal.ts";
import type { Session } from "./session.ts";
import {
  declinedInParent,
  type Judged,
  recordQuestion,
  recordRefusal,
  recordStart,
} from "./verdicts.ts";

/** The settings changed while the turn was prepared, and a premise now has to run after all. */
export class NotInvestigated extends Error {}

function observe(
  session: Session,
  draft: Draft,
  { call, tool, args, digest, findings }: Proposal,
  unattended: boolean | undefined,
): Observed {
  if (args.invalid !== undefined) return { invalid: args.invalid };
  const origins = tool ? originsOf(tool.record, args.json, (key) => session.sighting(key)) : [];
  return {
    ...findings,
    ...(origins.length > 0 && { origins }),
    ...(isDictated(call.name, args.json, draft.state.dictations) && { dictated: true }),
    ...(unattended && { unattended }),
    ...(declinedInParent(draft, digest) && { declinedInParent: true }),
  };
}

function recordProposal(
  session: Session,
  draft: Draft,
  { call, tool, args, input, digest, sent }: Proposal,
  turn: string,
): Call {
  const number = draft.state.callCount + 1;
  draft.emit({
    type: "call.proposed",
    call: number,
    id: call.id,
    name: call.name,
    turn,
    owner: session.owner,
    arguments: args.json,
    ...(input !== undefined && { input }),
    digest,
    sent,
    ...(tool && { record: tool.record }),
    fingerprint: tool?.fingerprint ?? "",
  });
  return draft.call(number) as Call;
}

/** Judges a turn's new calls in order, and records what each does next. Returns their numbers. */
export function admit(
  session: Session,
  draft: Draft,
  proposals: readonly Proposal[],
  { turn, signal, unattended }: RunOptions & { turn: string },
): number[] {
  const settingsVersion = draft.observeSettings();
  draft.followParent();
  const questions: (Judged<"ask"> & Pick<Call, "record">)[] = [];

  const numbers = proposals.map((proposal) => {
    const { tool, args } = proposal;
    const call = recordProposal(session, draft, proposal, turn);
    const observed = observe(session, draft, proposal, unattended);
    const decision = judge(draft.state, call, observed);
    if (reachesPremise(decision) && !proposal.findings) throw new NotInvestigated();
    // An abort also cuts the premise and the scan short, so what they found means nothing.
    const aborted = signal?.aborted && reachesPremise(decision);
    for (const check of aborted ? CHECKS : checksPassed(decision))
      draft.emit({ type: "call.passed", call: call.number, check });

    const facts = { call, observed, settingsVersion };
    if (aborted) draft.end(call, false);
    else if (decision.verdict === "refuse") recordRefusal(draft, { ...facts, decision });
    else if (decision.verdict === "ask")
      questions.push({ ...facts, decision, record: call.record });
    else if (tool) recordStart(session, draft, { ...facts, decision }, { tool, args });

    const attachment = {
      context: proposal.call.context,
      signal,
      unattended,
      richArguments: args.rich,
    };
    draft.tx.whenDurable.push(() => session.attachments.set(call.number, attachment));
    return call.number;
  });

  const steps = new Set(planSteps(questions));
  const plan = steps.size > 0 ? crypto.randomUUID() : undefined;
  for (const question of questions) {
    const { record: _, ...judged } = question;
    recordQuestion(session, draft, judged, steps.has(question) ? plan : undefined);
  }
  return numbers;
}
