import { assign, setup } from "xstate";
import { isOnScreen, isPending } from "./call.ts";
import { type ConversationState, fold } from "./conversation-state.ts";
import type { LogEvent } from "./events.ts";

/** The events of one commit, once they are durable. */
export interface Appended {
  type: "log.appended";
  events: readonly LogEvent[];
}

/** One conversation. Its context is the fold of its log, and its states follow from that. */
export const conversationMachine = setup({
  types: {
    context: {} as ConversationState,
    input: {} as ConversationState,
    events: {} as Appended,
  },
  actions: {
    foldEvents: assign(({ context, event }) => fold(context, event.events)),
  },
  guards: {
    callsOpen: ({ context }) => !context.calls.every(isPending),
    callsSettled: ({ context }) => context.calls.every(isPending),
    cardWaits: ({ context }) => context.calls.some(isOnScreen),
    lineEmpty: ({ context }) => !context.calls.some(isOnScreen),
    privateDataCameIn: ({ context }) => context.seen.privateData.length > 0,
    untrustedContentCameIn: ({ context }) => context.seen.untrustedContent.length > 0,
    damageFound: ({ context }) => context.damage !== undefined,
  },
}).createMachine({
  id: "conversation",
  type: "parallel",
  context: ({ input }) => input,
  on: { "log.appended": { actions: "foldEvents" } },
  states: {
    turn: {
      initial: "idle",
      states: {
        idle: { always: { guard: "callsOpen", target: "working" } },
        working: { always: { guard: "callsSettled", target: "idle" } },
      },
    },
    line: {
      initial: "empty",
      states: {
        empty: { always: { guard: "cardWaits", target: "showing" } },
        showing: { always: { guard: "lineEmpty", target: "empty" } },
      },
    },
    privateData: {
      initial: "unseen",
      states: { unseen: { always: { guard: "privateDataCameIn", target: "seen" } }, seen: {} },
    },
    untrustedContent: {
      initial: "unseen",
      states: { unseen: { always: { guard: "untrustedContentCameIn", target: "seen" } }, seen: {} },
    },
    log: {
      initial: "sound",
      states: { sound: { always: { guard: "damageFound", target: "damaged" } }, damaged: {} },
    },
  },
});
