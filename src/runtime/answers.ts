import { failure } from "../../catalog/codes.ts";
import { GateError } from "../../catalog/errors.ts";
import { explainNoAlways } from "../../catalog/explain.ts";
import { modeOf } from "../../catalog/settings.ts";
import type { Answer } from "../../catalog/vocabulary.ts";
import { type Call, isOnScreen, isPending } from "../../machines/call.ts";
import { type Card, findCard } from "../../machines/cards.ts";
import { expect } from "../input.ts";
import { type Draft, endingCode } from "./draft.ts";
import { lookAgain, resumeAllowed } from "./recheck.ts";
import type { Session } from "./session.ts";

/** An answer that was stored, and the calls whose results will be late. */
export type Accepted = { late: number[] } | undefined;

function stepsTakenOut(card: Card, without: readonly (number | string)[]): Set<number> {
  const steps = without.flatMap((name) => {
    const named = card.calls.filter(
      (call) => (typeof name === "number" ? call.number : call.id) === name,
    );
    expect(named.length > 0, `The card has no step ${JSON.stringify(name)} to take out.`);
    return named.map((call) => call.number);
  });
  return new Set(steps);
}

function answerResult(draft: Draft, call: Call, answer: Answer, late: boolean): void {
  if (answer !== "allow" || !call.held) draft.end(call, late);
  else
    draft.emit({ type: "call.finished", call: call.number, ...call.held, ...(late && { late }) });
}

function record(
  session: Session,
  draft: Draft,
  card: Card,
  answer: Answer,
  takenOut: ReadonlySet<number>,
  orphaned: boolean,
): void {
  const [first] = card.calls as [Call];
  // The tab that proposed a call runs it. When that is gone, the one that answers takes over.
  const takeOver = orphaned && answer !== "later" ? { owner: session.owner } : {};
  const reply = (call: Call, given: Answer): void => {
    if (card.kind === "result" && given !== "later") answerResult(draft, call, given, orphaned);
    else draft.emit({ type: "call.answered", call: call.number, answer: given, ...takeOver });
  };

  // An old card must not turn a tool back on, which is for the settings and their warning to do.
  const { settings } = draft.tx.stateOf(session.settings);
  if (answer === "always" && first.record && modeOf(settings, first.name, first.record) !== "off") {
    const grant = { mode: "auto", fingerprint: first.fingerprint } as const;
    draft.tx.emit(session.settings, { type: "modes.chosen", tools: [[first.name, grant]] });
  }
  draft.observeSettings();
  for (const call of card.calls) if (!takenOut.has(call.number)) reply(call, answer);
  for (const call of card.calls) if (takenOut.has(call.number)) reply(call, "deny");

  // The same call under another id gets no card of its own after a no.
  for (const twin of draft.state.calls) {
    const declined =
      card.calls.some(({ digest }) => digest === twin.digest) &&
      draft.state.declined.includes(twin.digest);
    if (declined && !twin.held && (isOnScreen(twin) || isPending(twin))) reply(twin, "deny");
  }
}

/** Stores an answer. Undefined when the card was settled first, here or in another tab. */
export async function answerCard(
  session: Session,
  cardId: string,
  answer: Answer,
  without: readonly (number | string)[],
): Promise<Accepted> {
  const shown = findCard(session.log.state, cardId);
  if (!shown || session.answering.has(cardId) || (shown.pending && answer === "later"))
    return undefined;
  if (!shown.choices.includes(answer)) {
    const why = shown.noAlways
      ? explainNoAlways(shown.noAlways)
      : `A ${shown.kind} card does not offer "${answer}".`;
    throw new GateError("CHOICE_NOT_OFFERED", why);
  }
  const takenOut = stepsTakenOut(shown, without);
  const next = shown.calls.find((call) => !takenOut.has(call.number));
  expect(next || answer !== "always", "“Always allow” cannot take its call out.");

  session.answering.add(cardId);
  try {
    // Without a premise to wait for, the start can share the answer's commit.
    const starts = next && shown.kind !== "result" && (answer === "allow" || answer === "always");
    const quick = starts && !session.host.tools.get(next.name)?.tool.premise;
    const [orphaned, recheck] = await Promise.all([
      session.isOrphan(shown.calls[0] as Call),
      quick && lookAgain(session, next),
    ]);
    return await session.commit((draft) => {
      const card = findCard(draft.state, cardId);
      if (!card || session.ending || (card.pending && answer === "later")) return undefined;
      const late = orphaned || card.pending;
      if (card.expiresAt <= draft.tx.now) {
        for (const call of card.calls) draft.end(call, late);
        return undefined;
      }
      record(session, draft, card, answer, takenOut, late);
      if (recheck && next) resumeAllowed(session, draft, next.number, recheck);
      return { late: late ? card.calls.map((call) => call.number) : [] };
    });
  } finally {
    session.answering.delete(cardId);
  }
}

/** Ends the calls whose cards have waited too long. */
export async function expireCards(session: Session): Promise<void> {
  const isExpired = (call: Call, now: number): boolean =>
    (isOnScreen(call) || isPending(call)) && (call.expiresAt as number) <= now;
  const expiredNow = (): Call[] =>
    session.log.state.calls.filter((call) => isExpired(call, session.host.now()));
  const expired = expiredNow();
  if (expired.length === 0) return;
  const orphaned = await Promise.all(expired.map((call) => session.isOrphan(call)));
  try {
    await session.commit((draft) => {
      for (const [index, { number }] of expired.entries()) {
        const call = draft.call(number);
        if (call && isExpired(call, draft.tx.now)) draft.end(call, orphaned[index] === true);
      }
    });
  } catch (error) {
    // No answer counts any more, so the callers need not wait for the log.
    for (const call of expiredNow()) session.release(call, failure(call.id, endingCode(call)));
    throw error;
  }
}
