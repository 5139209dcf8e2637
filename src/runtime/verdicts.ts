import type { Decision } from "../../catalog/decide.ts";
import type { Call } from "../../machines/call.ts";
import type { Observed } from "../../machines/events.ts";
import type { Draft } from "./draft.ts";
import type { Session, Start } from "./session.ts";

export interface Judged<Verdict extends Decision["verdict"] = Decision["verdict"]> {
  call: Call;
  decision: Extract<Decision, { verdict: Verdict }>;
  observed: Observed;
  settingsVersion: number;
}

export function recordRefusal(
  draft: Draft,
  { call, decision, ...facts }: Judged<"refuse">,
  late = false,
): void {
  const { code, reasons } = decision;
  draft.emit({
    type: "call.refused",
    call: call.number,
    ...facts,
    reasons,
    code,
    ...(late && { late }),
  });
}

export function recordQuestion(
  session: Session,
  draft: Draft,
  { call, decision, ...facts }: Judged<"ask">,
  plan?: string,
): void {
  const { reasons, risk, noAlways } = decision;
  draft.emit({
    type: "call.asked",
    call: call.number,
    ...facts,
    reasons,
    risk,
    card: plan ?? crypto.randomUUID(),
    expiresAt: draft.tx.now + session.host.cardLifetimeMs,
    ...(plan && { plan: true }),
    ...(noAlways && { noAlways }),
  });
}

/** The only place that licenses a tool to run, and only once this commit is durable. */
export function recordStart(
  session: Session,
  draft: Draft,
  { call, decision, ...facts }: Judged<"run">,
  start: Start,
): void {
  const { reasons, risk } = decision;
  draft.emit({ type: "call.permitted", call: call.number, ...facts, reasons, risk });
  draft.emit({ type: "call.started", call: call.number });
  draft.tx.whenDurable.push(() => session.starts.set(call.number, start));
}

/** Whether a conversation that this one was forked from has declined the same call. */
export function declinedInParent({ parent }: Draft, digest: string): boolean {
  return (
    parent !== undefined &&
    (parent.state.declined.includes(digest) || declinedInParent(parent, digest))
  );
}
