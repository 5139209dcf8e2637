import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from "xstate";

/** One transition of a machine definition, in the words that a chart shows. */
export interface Step {
  definition: AnyTransitionDefinition;
  source: AnyStateNode;
  target: AnyStateNode;
  /** Without the machine's prefix: `refused` for `call.refused`. */
  event: string;
  guard: string | undefined;
}

export function childrenOf(state: AnyStateNode): AnyStateNode[] {
  return Object.values(state.states);
}

/** Every state below this one, each before its children. */
export function descendantsOf(state: AnyStateNode): AnyStateNode[] {
  return childrenOf(state).flatMap((child) => [child, ...descendantsOf(child)]);
}

export function initialOf(state: AnyStateNode): AnyStateNode | undefined {
  return state.type === "compound" ? state.initial.target[0] : undefined;
}

/** The transitions that change state, in the order of the definition. */
export function stepsOf(machine: AnyStateMachine): Step[] {
  return descendantsOf(machine.root).flatMap((source) =>
    [...[...source.transitions.values()].flat(), ...(source.always ?? [])].flatMap((definition) =>
      (definition.target ?? []).map((target: AnyStateNode) => ({
        definition,
        source,
        target,
        event: definition.eventType.replace(`${machine.id}.`, ""),
        guard: typeof definition.guard === "string" ? definition.guard : undefined,
      })),
    ),
  );
}

export function labelOf({ event, guard }: Pick<Step, "event" | "guard">): string {
  return [event, guard && `[${guard}]`].filter(Boolean).join(" ");
}
