import { setup } from "xstate";
import type { ResultCode } from "../catalog/codes.ts";
import type { CallEvent } from "./events.ts";

type Guard = (args: { event: CallEvent }) => boolean;

function hasCode(code: ResultCode | null): Guard {
  return ({ event }) => "code" in event && event.code === code;
}

function hasAnswer(...answers: string[]): Guard {
  return ({ event }) => "answer" in event && answers.includes(event.answer);
}

/**
 * One tool call. The chart performs no effects and has no context: the runtime watches it, does
 * what its state calls for, and reports back with an event that is already in the log.
 */
export const callMachine = setup({
  types: { events: {} as CallEvent },
  guards: {
    success: hasCode(null),
    unknownTool: hasCode("TALOS_TOOL_UNKNOWN"),
    disabled: hasCode("TALOS_TOOL_DISABLED"),
    invalid: hasCode("TALOS_TOOL_ARGUMENTS_INVALID"),
    denied: hasCode("TALOS_TOOL_DENIED_BY_POLICY"),
    declined: hasCode("TALOS_TOOL_DECLINED"),
    premiseAbsent: hasCode("TALOS_TOOL_PREMISE_ABSENT"),
    premiseUnknown: hasCode("TALOS_TOOL_PREMISE_UNKNOWN"),
    busy: hasCode("TALOS_TOOL_CONSENT_BUSY"),
    alreadyPending: hasCode("TALOS_TOOL_AWAITING_AUTHORIZATION"),
    noOneToAsk: hasCode("TALOS_TOOL_NO_ONE_TO_ASK"),
    cancelled: hasCode("TALOS_TOOL_CANCELLED"),
    failed: hasCode("TALOS_TOOL_FAILED"),
    postconditionFailed: hasCode("TALOS_TOOL_POSTCONDITION_FAILED"),
    effectUnknown: hasCode("TALOS_TOOL_EFFECT_UNKNOWN"),
    withheld: hasCode("TALOS_TOOL_RESULT_WITHHELD"),
    allow: hasAnswer("allow", "always"),
    later: hasAnswer("later"),
    deny: hasAnswer("deny"),
  },
}).createMachine({
  id: "call",
  initial: "checks",
  states: {
    checks: {
      initial: "validation",
      states: {
        validation: { on: { "call.passed": "policy" } },
        policy: { on: { "call.passed": "premise" } },
        premise: { on: { "call.passed": "screening" } },
        screening: { on: { "call.passed": "#call.consent" } },
        recheck: {
          description: "Allowed by the person. Checked again when its turn comes.",
          on: {
            "call.permitted": "#call.execution",
            "call.refused": { guard: "cancelled", target: "#call.cancelled" },
            "call.finished": { guard: "cancelled", target: "#call.cancelled" },
          },
        },
      },
      on: {
        "call.refused": [
          { guard: "unknownTool", target: "unknownTool" },
          { guard: "disabled", target: "disabled" },
          { guard: "invalid", target: "invalid" },
          { guard: "denied", target: "denied" },
          { guard: "declined", target: "declined" },
          { guard: "premiseAbsent", target: "premiseAbsent" },
          { guard: "premiseUnknown", target: "premiseUnknown" },
        ],
      },
    },
    consent: {
      initial: "deciding",
      states: {
        deciding: {
          on: {
            "call.permitted": "#call.execution",
            "call.asked": "asking",
            "call.refused": [
              { guard: "busy", target: "#call.busy" },
              { guard: "alreadyPending", target: "#call.alreadyPending" },
              { guard: "noOneToAsk", target: "#call.noOneToAsk" },
            ],
          },
        },
        asking: {
          initial: "waiting",
          states: {
            waiting: { on: { "call.answered": { guard: "later", target: "pending" } } },
            pending: {},
          },
          on: {
            "call.answered": [
              { guard: "allow", target: "#call.checks.recheck" },
              { guard: "deny", target: "#call.declined" },
            ],
          },
        },
      },
      on: { "call.finished": { guard: "cancelled", target: "cancelled" } },
    },
    execution: {
      initial: "permitted",
      states: {
        permitted: { on: { "call.started": "executing" } },
        executing: {
          on: {
            "call.stopped": "postcondition",
            // Aborted while its start was being stored, so the tool was never called.
            "call.finished": { guard: "cancelled", target: "#call.cancelled" },
          },
        },
        postcondition: { on: { "call.verified": "#call.result" } },
      },
    },
    result: {
      initial: "resultScreening",
      states: {
        resultScreening: { on: { "call.flagged": "review" } },
        review: { on: { "call.answered": { guard: "later", target: "reviewPending" } } },
        reviewPending: {},
      },
      on: {
        "call.finished": [
          { guard: "success", target: "succeeded" },
          { guard: "failed", target: "failed" },
          { guard: "postconditionFailed", target: "postconditionFailed" },
          { guard: "effectUnknown", target: "effectUnknown" },
          { guard: "withheld", target: "withheld" },
        ],
      },
    },

    unknownTool: { type: "final" },
    disabled: { type: "final" },
    invalid: { type: "final" },
    denied: { type: "final" },
    declined: { type: "final" },
    premiseAbsent: { type: "final" },
    premiseUnknown: { type: "final" },
    busy: { type: "final" },
    alreadyPending: { type: "final" },
    noOneToAsk: { type: "final" },
    cancelled: { type: "final" },
    succeeded: { type: "final" },
    failed: { type: "final" },
    postconditionFailed: { type: "final" },
    effectUnknown: { type: "final" },
    withheld: { type: "final" },
  },
});
