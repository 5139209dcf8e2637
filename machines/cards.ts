import type { NoAlways } from "../catalog/decide.ts";
import type { Reason } from "../catalog/reasons.ts";
import type { Answer } from "../catalog/vocabulary.ts";
import { type Call, isOnScreen, isPending } from "./call.ts";
import type { ConversationState } from "./conversation-state.ts";

/** A question for the person. */
export interface Card {
  id: string;
  /** May a call run, may a plan's steps run, or may the model have a flagged result? */
  kind: "call" | "plan" | "result";
  calls: Call[];
  reasons: Reason[];
  choices: Answer[];
  /** Why "always" is not among the choices of a call's card. */
  noAlways?: NoAlways;
  /** It is on the pending list, not in the line. */
  pending: boolean;
  expiresAt: number;
}

function cardOf(calls: [Call, ...Call[]]): Card {
  const [first] = calls;
  const kind = first.held ? "result" : first.plan ? "plan" : "call";
  const pending = isPending(first);
  const reasons = calls
    .flatMap((call) => call.reasons)
    .filter(
      (reason) => kind !== "result" || (reason.rule === "injection" && reason.in === "result"),
    );
  const choices: Answer[] = ["allow", "deny"];
  if (kind === "call" && !first.noAlways) choices.splice(1, 0, "always");
  if (!pending) choices.push("later");
  return {
    id: first.card as string,
    kind,
    calls,
    reasons: [...new Map(reasons.map((reason) => [JSON.stringify(reason), reason])).values()],
    choices,
    ...(kind === "call" && first.noAlways && { noAlways: first.noAlways }),
    pending,
    expiresAt: first.expiresAt as number,
  };
}

function cardsOf(calls: readonly Call[]): Card[] {
  const groups = new Map<string | undefined, [Call, ...Call[]]>();
  for (const call of calls) {
    if (!groups.get(call.card)?.push(call)) groups.set(call.card, [call]);
  }
  return [...groups.values()].map(cardOf);
}

/** The cards that wait in line, the one to show first. A plan comes before any single card. */
export function lineOf(state: ConversationState): Card[] {
  return cardsOf(state.calls.filter(isOnScreen)).sort(
    (a, b) => Number(b.kind === "plan") - Number(a.kind === "plan"),
  );
}

/** The cards left for later. */
export function pendingOf(state: ConversationState): Card[] {
  return cardsOf(state.calls.filter(isPending));
}

export function findCard(state: ConversationState, id: string): Card | undefined {
  return cardsOf(
    state.calls.filter((call) => call.card === id && (isOnScreen(call) || isPending(call))),
  )[0];
}
