import { describe, expect, test } from "vitest";
import type { AnyStateMachine, AnyStateNode } from "xstate";
import { getAdjacencyMap, getStateNodes } from "xstate/graph";
import { RESULT_CODES } from "../../catalog/codes.ts";
import { ANSWERS } from "../../catalog/vocabulary.ts";
import { leafOf, nextState } from "../../machines/call-states.ts";
import {
  callMachine,
  conversationMachine,
  NEW_CONVERSATION,
  vaultMachine,
} from "../../machines/index.ts";

interface Step {
  from: string;
  event: any;
  to: string;
}

const plain = (...types: string[]) => types.map((type) => ({ type }));

/** Walks a chart from its start, and lists the states and transitions that the walk missed. */
function walk(machine: AnyStateMachine, options: any) {
  const nodes: AnyStateNode[] = [machine.root, ...getStateNodes(machine)];
  const unreached = new Set(nodes);
  const untaken = new Set(
    nodes.flatMap((node) => [...node.transitions.values(), node.always ?? []].flat()),
  );
  const steps: Step[] = [];
  for (const { state, transitions } of Object.values<any>(getAdjacencyMap(machine, options))) {
    for (const node of state._nodes) unreached.delete(node);
    for (const { event, state: next } of Object.values<any>(transitions)) {
      if (state.status !== "active" || !state.can(event)) continue;
      steps.push({ from: leafOf(state.value), event, to: leafOf(next.value) });
      for (const taken of machine.getTransitionData(state, event)) untaken.delete(taken);
      // An eventless transition was taken if the step went from its source to its target.
      for (const node of state._nodes) {
        for (const always of node.always ?? [])
          if (next._nodes.includes(always.target[0])) untaken.delete(always);
      }
    }
  }
  const missed = [
    ...[...unreached].map(({ id }) => id),
    ...[...untaken].map(({ source, eventType }) => `${source.id} on ${eventType}`),
  ];
  return { missed, steps, nodes };
}

/** The states that can be reached from `start` by the steps that `allowed` keeps. */
function reachable(steps: Step[], start: string, allowed = (_: Step) => true): string[] {
  const found = new Set<string>();
  const visit = (state: string) => {
    for (const step of steps) {
      if (step.from !== state || !allowed(step) || found.has(step.to)) continue;
      found.add(step.to);
      visit(step.to);
    }
  };
  visit(start);
  return [...found];
}

describe("the call chart", () => {
  const events = [
    ...plain("call.passed", "call.asked", "call.permitted", "call.started"),
    ...plain("call.stopped", "call.verified", "call.flagged"),
    ...ANSWERS.map((answer) => ({ type: "call.answered", answer })),
    ...RESULT_CODES.map((code) => ({ type: "call.refused", code })),
    ...[null, ...RESULT_CODES].map((code) => ({ type: "call.finished", code })),
  ];
  const { missed, steps, nodes } = walk(callMachine, { events });
  const finals = nodes.filter(({ type }) => type === "final").map(({ key }) => key);

  test("has no state or transition that cannot be reached", () => {
    expect(missed).toEqual([]);
  });

  test("a walk that lacks an event does miss some", () => {
    const fewer = events.filter(({ type }) => type !== "call.flagged");
    expect(walk(callMachine, { events: fewer }).missed).toContain("call.result.review");
  });

  test("can end from every state, with one final state for each outcome", () => {
    for (const { from } of steps)
      expect(reachable(steps, from).some((state) => finals.includes(state))).toBe(true);
    const endings = steps.filter(({ event }) => "code" in event);
    const pairs = new Set(endings.map(({ event, to }) => `${event.code} ${to}`));
    // Success, and every code but the two that mean that the log cannot be written.
    expect([pairs.size, finals.length]).toEqual([RESULT_CODES.length - 1, RESULT_CODES.length - 1]);
  });

  test("starts a tool only once permitted, after a card only once allowed, and never twice", () => {
    const unpermitted = ({ event }: Step) => event.type !== "call.permitted";
    const unallowed = ({ event }: Step) => !["allow", "always"].includes(event.answer);
    expect(reachable(steps, "validation", unpermitted)).not.toContain("executing");
    expect(reachable(steps, "waiting", unallowed).sort()).toEqual([
      "cancelled",
      "declined",
      "pending",
    ]);
    expect(reachable(steps, "waiting")).toContain("executing");
    expect(reachable(steps, "executing")).not.toContain("executing");
  });

  test("is what the fold follows, for every state and event", () => {
    const states = nodes.filter((node) => Object.keys(node.states).length === 0);
    for (const { key } of states) {
      for (const event of events) {
        const step = steps.find((it) => it.from === key && it.event === event);
        expect(nextState(key as any, event as any)).toBe(step?.to);
      }
    }
  });
});

describe("the vault chart", () => {
  const { missed, steps } = walk(vaultMachine, {});

  test("has no state or transition that cannot be reached", () => {
    expect(missed).toEqual([]);
  });

  test.each(["locked", "locking"])("opens from %s only with a key", (state) => {
    const keyless = reachable(steps, state, ({ event }) => event.type !== "vault.opened");
    expect(keyless.sort()).toEqual(["locked", "unlocking"]);
  });
});

describe("the conversation chart", () => {
  const appended = (...events: object[]) => ({ type: "log.appended", events });
  const marked = (mark: string) =>
    appended({ type: "marks.added", marks: [mark], source: { id: "a" } });

  /** One call at a time goes to a card, which is left for later or declined. */
  function events({ context: { calls, callCount } }: any) {
    const [open] = calls;
    const answered = (answer: string) =>
      appended({ type: "call.answered", call: open.number, answer });
    const call = callCount + 1;
    const asked = appended(
      { type: "call.proposed", call },
      ...Array.from({ length: 4 }, () => ({ type: "call.passed", call })),
      { type: "call.asked", call, observed: {} },
    );
    return [
      marked("privateData"),
      marked("untrustedContent"),
      appended({ type: "log.damaged", row: 1, cause: "it is missing" }),
      open ? answered("deny") : asked,
      ...(open?.state === "waiting" ? [answered("later")] : []),
    ];
  }

  const options = {
    input: NEW_CONVERSATION,
    events,
    serializeState: ({ value, context }: any) => JSON.stringify([value, context.calls.length]),
  };

  test("has no state or transition that cannot be reached", () => {
    expect(walk(conversationMachine, options).missed).toEqual([]);
  });

  test("never forgets a mark or damage, and damage brings both marks", () => {
    const map = getAdjacencyMap(conversationMachine, options as any);
    for (const { state, transitions } of Object.values<any>(map)) {
      if (state.matches({ log: "damaged" }))
        expect(state.value).toMatchObject({ privateData: "seen", untrustedContent: "seen" });
      for (const { state: next } of Object.values<any>(transitions)) {
        for (const kept of [
          { privateData: "seen" },
          { untrustedContent: "seen" },
          { log: "damaged" },
        ])
          if (state.matches(kept)) expect(next.value).toMatchObject(kept);
      }
    }
  });
});
