import { assign, setup } from "xstate";

type CardEvent =
  | { type: "disturbed" }
  | { type: "pressed" }
  | { type: "answered" }
  | { type: "settled" }
  | { type: "failed"; error: string };

/**
 * When a card's buttons work. Unlike the gate's charts it is never stored or replayed, so it may
 * use a timer.
 */
export const cardMachine = setup({
  types: {
    input: {} as { armingMs: number },
    context: {} as { armingMs: number; error?: string },
    events: {} as CardEvent,
  },
  delays: { arming: ({ context }) => context.armingMs },
  actions: {
    noteError: assign({ error: ({ event }) => ("error" in event ? event.error : undefined) }),
  },
}).createMachine({
  id: "card",
  context: ({ input }) => input,
  initial: "arming",
  states: {
    arming: {
      description:
        "Just appeared or changed. A press starts the wait again, so a burst never lands.",
      after: { arming: "armed" },
      on: {
        disturbed: { target: "arming", reenter: true },
        pressed: { target: "arming", reenter: true },
      },
    },
    armed: {
      on: { disturbed: "arming", answered: { target: "answering", actions: "noteError" } },
    },
    answering: { on: { settled: "arming", failed: { target: "arming", actions: "noteError" } } },
  },
});
