import { useMachine } from "@xstate/react";
import { assign, setup } from "xstate";
import { messageOf } from "../../catalog/errors.ts";

type ActionEvent = { type: "started" } | { type: "succeeded" } | { type: "failed"; error: string };

const actionMachine = setup({
  types: { context: {} as { error?: string }, events: {} as ActionEvent },
  actions: {
    noteError: assign({ error: ({ event }) => ("error" in event ? event.error : undefined) }),
  },
}).createMachine({
  id: "action",
  context: {},
  initial: "idle",
  states: { idle: {}, working: { on: { succeeded: "idle" } }, failed: {} },
  on: {
    started: { target: ".working", actions: "noteError" },
    failed: { target: ".failed", actions: "noteError" },
  },
});

export interface Action {
  working: boolean;
  error: string | undefined;
  /** Never rejects: a fault becomes `error`. */
  run(work: () => unknown): Promise<void>;
}

/** Something that the person started, which takes a while and may fail. */
export function useAction(): Action {
  const [snapshot, send] = useMachine(actionMachine);
  return {
    working: snapshot.matches("working"),
    error: snapshot.context.error,
    async run(work) {
      send({ type: "started" });
      try {
        await work();
        send({ type: "succeeded" });
      } catch (error) {
        send({ type: "failed", error: messageOf(error) });
      }
    },
  };
}
