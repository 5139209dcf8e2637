import type { CallResult } from "../catalog/codes.ts";
import { GateError } from "../catalog/errors.ts";
import { LIMITS } from "../catalog/limits.ts";
import { taintOf } from "../catalog/taint.ts";
import { ANSWERS, MARKS, type Mark } from "../catalog/vocabulary.ts";
import { type Call, isPending } from "../machines/call.ts";
import { type Card, lineOf, pendingOf } from "../machines/cards.ts";
import { type ConversationState, NEW_CONVERSATION } from "../machines/conversation-state.ts";
import type {
  Conversation,
  ConversationOptions,
  Gate,
  LateResult,
  ToolCall,
  Unsubscribe,
} from "./api.ts";
import { Emitter } from "./emitter.ts";
import { expect, expectOneOf, expectText } from "./input.ts";
import { answerCard } from "./runtime/answers.ts";
import { eventsOf, verify } from "./runtime/history.ts";
import { checkHistory, link, recordMessage } from "./runtime/messages.ts";
import type { Session } from "./runtime/session.ts";
import { refuseAll, runTurn } from "./runtime/turn.ts";
import { lockedError } from "./vault.ts";

/** The public conversation, which outlives its session when the log is locked. */
export interface Handle {
  conversation: Conversation;
  options: ConversationOptions;
  session(): Session;
  /** Undefined detaches it, and then it shows nothing. */
  attach(session: Session | undefined): void;
  /** After this, it refuses everything. */
  end(): void;
}

export interface HandleHost {
  gate: Gate;
  open(id: string, options?: ConversationOptions): Promise<Handle>;
  close(id: string): Promise<void>;
}

/** Without a session, a conversation counts as having seen everything. */
const UNREADABLE: ConversationState = {
  ...NEW_CONVERSATION,
  seen: { privateData: [{ id: "unreadable log" }], untrustedContent: [{ id: "unreadable log" }] },
};

function memoised<Input, Output>(compute: (input: Input) => Output): (input: Input) => Output {
  let last: [Input, Output] | undefined;
  return (input) => {
    if (!last || last[0] !== input) last = [input, compute(input)];
    return last[1];
  };
}

/** Keeps each card, and the list, the same object for as long as its calls are. */
function stableCards(
  compute: (state: ConversationState) => Card[],
): (state: ConversationState) => readonly Card[] {
  let previous: Card[] = [];
  return memoised((state) => {
    const known = new Map(previous.map((card) => [card.id, card]));
    const cards = compute(state).map((card) => {
      const old = known.get(card.id);
      return old && sameItems(old.calls, card.calls) ? old : card;
    });
    if (!sameItems(cards, previous)) previous = cards;
    return previous;
  });
}

function sameItems<Item>(a: readonly Item[], b: readonly Item[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

function lateResultsOf(calls: readonly Call[]): LateResult[] {
  return calls.map((call) => ({ call, result: structuredClone(call.result as CallResult) }));
}

function parseMarks(marks: readonly Mark[]): Mark[] {
  expect(Array.isArray(marks), `Marks must be a list, such as ["untrustedContent"].`);
  for (const mark of marks) expectOneOf(mark, MARKS, "A mark");
  return MARKS.filter((mark) => marks.includes(mark));
}

function parseCalls(calls: readonly ToolCall[]): ToolCall[] {
  expect(Array.isArray(calls), "run() takes a list of calls.");
  return calls.map((call) => {
    expectText(call?.id, "A call's id");
    expect(typeof call.name === "string", `Call "${call.id}" has no tool name.`);
    // The model chose the name, so one that is too long is just an unknown tool.
    return { ...call, name: call.name.slice(0, LIMITS.nameSize + 1) };
  });
}

export function createHandle(id: string, { gate, open, close }: HandleHost): Handle {
  const changes = new Emitter();
  const callChanges = new Emitter<Call>();
  let attached: { session: Session; unsubscribe(): void } | undefined;
  let ended = false;

  const state = (): ConversationState => attached?.session.log.state ?? UNREADABLE;
  const cards = stableCards(lineOf);
  const pending = stableCards(pendingOf);
  const taint = memoised(taintOf);
  const lateResults = memoised(lateResultsOf);

  function session(): Session {
    if (attached) return attached.session;
    throw ended
      ? new GateError("CLOSED", `Conversation "${id}" is closed or erased.`)
      : lockedError();
  }

  /** Nothing that was read is handed out if the lock fell meanwhile. */
  async function read<Result>(reader: (session: Session) => Promise<Result>): Promise<Result> {
    const result = await reader(session());
    session();
    return result;
  }

  /** Resolves once these calls have finished, need the person again, or cannot go on. */
  async function settled({ givenUp }: Session, numbers: readonly number[]): Promise<void> {
    const subscriptions: Unsubscribe[] = [];
    await new Promise<void>((resolve) => {
      const check = (): void => {
        const open = state().calls.filter((call) => numbers.includes(call.number));
        if (open.some((call) => call.held) || open.every(isPending)) resolve();
      };
      subscriptions.push(
        changes.subscribe(check),
        givenUp.subscribe((number) => numbers.includes(number) && resolve()),
      );
      check();
    });
    for (const unsubscribe of subscriptions) unsubscribe();
  }

  async function branch(
    childId: string,
    options: ConversationOptions | undefined,
    subAgent: boolean,
  ): Promise<Conversation> {
    const parent = session();
    const child = await open(childId, { ...handle.options, ...options });
    await link(parent, child.session(), subAgent);
    return child.conversation;
  }

  const conversation: Conversation = {
    id,
    gate,
    async userMessage(text, { id: messageId, marks = [] } = {}) {
      expectText(text, "A message", LIMITS.messageSize);
      if (messageId !== undefined) expectText(messageId, "A message's id");
      if (!session().log.state.subAgent) gate.vault.touch();
      await recordMessage(session(), text, messageId, parseMarks(marks));
    },
    async run(calls, options = {}) {
      const parsed = parseCalls(calls);
      if (options.turn !== undefined) expectText(options.turn, "A turn's id");
      if (!attached)
        return refuseAll(parsed, ended ? "TALOS_DB_WRITE_FAILED" : "TALOS_DB_KEY_LOCKED");
      return runTurn(attached.session, parsed, {
        ...options,
        unattended: options.unattended ?? handle.options.unattended,
      });
    },
    async answer(cardId, answer, { without = [] } = {}) {
      expectOneOf(answer, ANSWERS, "An answer");
      gate.vault.touch();
      const answering = session();
      const accepted = await answerCard(answering, cardId, answer, without);
      if (accepted?.late.length) await settled(answering, accepted.late);
      return { accepted: accepted !== undefined };
    },
    cards: () => cards(state()),
    pending: () => pending(state()),
    calls: () => state().calls,
    taint: () => taint(state().seen),
    seen: () => state().seen,
    isOpen: () => attached !== undefined,
    lastMessage: () => state().lastMessage,
    damage: () => state().damage,
    lateResults: () => lateResults(state().late),
    takeLateResults: async () =>
      session().commit((draft) => {
        const { late } = draft.state;
        for (const call of late) draft.emit({ type: "call.delivered", call: call.number });
        return lateResultsOf(late);
      }),
    async addMarks(marks, { source = "attachment", text } = {}) {
      expectText(source, "A source");
      if (text !== undefined) expectText(text, "The text", LIMITS.messageSize);
      const event = {
        type: "marks.added",
        marks: parseMarks(marks),
        source: { id: source },
        ...(text && { text }),
      } as const;
      await session().commit((draft) => draft.emit(event));
    },
    resume: async (callIds) => checkHistory(session(), callIds),
    fork: (childId, options) => branch(childId, options, false),
    subAgent: (childId, options) => branch(childId, options, true),
    subscribe: changes.subscribe,
    onCall: callChanges.subscribe,
    events: () => read(eventsOf),
    verify: () => read(verify),
    close: async () => (ended ? undefined : close(id)),
  };

  const handle: Handle = {
    conversation,
    options: {},
    session,
    attach(next) {
      if (next === attached?.session || (ended && next)) return;
      attached?.unsubscribe();
      attached = next && {
        session: next,
        unsubscribe: next.log.changes.subscribe((calls) => {
          for (const call of calls) callChanges.emit(call);
          changes.emit();
        }),
      };
      // The views remember their last input, which must not outlive a lock.
      for (const view of [conversation.cards, conversation.pending, conversation.lateResults])
        view();
      changes.emit();
    },
    end() {
      ended = true;
      handle.attach(undefined);
    },
  };
  return handle;
}
