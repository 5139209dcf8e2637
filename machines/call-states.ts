import { type SnapshotFrom, type StateValue, transition } from "xstate";
import { callMachine } from "./call-machine.ts";
import type { CallEvent } from "./events.ts";

type Leaves<Value> = Value extends string
  ? Value
  : { [Key in keyof Value]-?: Leaves<Value[Key]> }[keyof Value];

export type CallSnapshot = SnapshotFrom<typeof callMachine>;

/** A leaf state of the call machine. Their names are unique. */
export type CallState = Leaves<CallSnapshot["value"]>;

export const FIRST_STATE: CallState = "validation";

export function leafOf(value: StateValue): CallState {
  return typeof value === "string" ? (value as CallState) : leafOf(Object.values(value)[0] ?? "");
}

const snapshots = new Map<CallState, CallSnapshot>();

/** The call machine's snapshot in that state. */
export function snapshotAt(state: CallState): CallSnapshot {
  if (snapshots.size === 0) {
    const visit = (node: typeof callMachine.root): void => {
      const children = Object.values(node.states);
      children.forEach(visit);
      if (children.length > 0) return;
      const value = node.path.reduceRight<StateValue>(
        (inner, key) => (inner ? { [key]: inner } : key),
        "",
      );
      snapshots.set(node.key as CallState, callMachine.resolveState({ value }));
    };
    visit(callMachine.root);
  }
  return snapshots.get(state) as CallSnapshot;
}

export function isFinal(state: CallState): boolean {
  return snapshotAt(state).status === "done";
}

const steps = new Map<string, CallState | undefined>();

/**
 * Where the call machine goes on an event, or undefined when it cannot take it. Its guards read
 * only `code` and `answer`, so each step is worked out once.
 */
export function nextState(state: CallState, event: CallEvent): CallState | undefined {
  const step = `${state} ${event.type} ${"code" in event ? event.code : "answer" in event && event.answer}`;
  if (!steps.has(step)) {
    const from = snapshotAt(state);
    steps.set(
      step,
      from.can(event) ? leafOf(transition(callMachine, from, event)[0].value) : undefined,
    );
  }
  return steps.get(step);
}
