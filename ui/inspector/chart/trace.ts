import type { AnyMachineSnapshot, AnyStateNode, AnyTransitionDefinition } from "xstate";
import { callMachine } from "../../../machines/call-machine.ts";
import { type CallState, snapshotAt } from "../../../machines/call-states.ts";
import type { Lane, Recording } from "../model/recording.ts";
import { descendantsOf } from "./chart.ts";

/** How a state or transition stands at the position. `ahead` is the rest of the recorded path. */
export type Standing = "current" | "passed" | "ahead";
export type Trace = Map<AnyStateNode | AnyTransitionDefinition, Standing>;

function statesOf(snapshot: AnyMachineSnapshot): AnyStateNode[] {
  return descendantsOf(snapshot.machine.root).filter(({ path }) =>
    snapshot.matches(path.join(".")),
  );
}

export function traceOfSnapshot(snapshot: AnyMachineSnapshot | undefined): Trace {
  return new Map(snapshot && statesOf(snapshot).map((state) => [state, "current"]));
}

/** The path of a call through its chart, as the machine itself takes the recorded events. */
export function traceOfCall(recording: Recording, lane: Lane | undefined, position: number): Trace {
  const trace: Trace = new Map();
  let before: CallState | undefined;
  let now: Trace = new Map();
  for (const { position: at, state } of lane?.steps ?? []) {
    const event = recording.eventAt(at);
    const transitions =
      before && event && "call" in event
        ? callMachine.getTransitionData(snapshotAt(before), event)
        : [];
    const parts = [...transitions, ...statesOf(snapshotAt(state))];
    for (const part of parts)
      if (!trace.has(part)) trace.set(part, at <= position ? "passed" : "ahead");
    if (at <= position) now = new Map(parts.map((part) => [part, "current"]));
    before = state;
  }
  return new Map([...trace, ...now]);
}
