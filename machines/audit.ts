import type { Decision } from "../catalog/decide.ts";
import { type Ending, effectCode } from "../catalog/effects.ts";
import type { Reason } from "../catalog/reasons.ts";
import type { ToolRecord } from "../catalog/record.ts";
import type { Settings } from "../catalog/settings.ts";
import { brings, marksOf } from "../catalog/taint.ts";
import type { Postcondition } from "../catalog/vocabulary.ts";
import type { Call } from "./call.ts";
import { type ConversationState, evolve, NEW_CONVERSATION } from "./conversation-state.ts";
import type { EventOf, LogEvent, Outcome } from "./events.ts";
import { judge } from "./judge.ts";

/** A place where the log and the rules disagree. */
export interface Difference {
  /** The event's position, from 1. */
  position: number;
  message: string;
  call?: { id: string; name: string; number: number };
  recorded?: Verdict;
  expected?: Verdict;
}

export type Verdict = Pick<Decision, "verdict" | "reasons"> & { code?: string };

/** Other settings or records to decide by. With either, only a changed verdict or code differs. */
export interface WhatIf {
  settings?: (recorded: Settings, call: Call) => Settings;
  /** Undefined means that the tool does not exist. */
  record?: (name: string, recorded: ToolRecord | undefined) => ToolRecord | undefined;
}

type Judged = EventOf<"call.refused" | "call.asked" | "call.permitted">;

const VERDICTS = {
  "call.refused": "refuse",
  "call.asked": "ask",
  "call.permitted": "run",
} as const;

function isJudged(event: LogEvent): event is Judged {
  return event.type in VERDICTS;
}

function inWords({ verdict, code, reasons }: Verdict, withRules: boolean): string {
  const rules = withRules ? ` (${reasons.map((reason: Reason) => reason.rule).join(", ")})` : "";
  return `${verdict}${code ? ` ${code}` : ""}${rules}`;
}

/** Feeds events through the call chart and `decide`, a batch at a time. */
export class Auditor {
  readonly differences: Difference[] = [];
  state: ConversationState = NEW_CONVERSATION;
  readonly #whatIf: WhatIf;
  readonly #effects = new Map<number, { ending: Ending; postcondition?: Postcondition }>();
  readonly #differing = new Set<number>();
  readonly #recordedRecords = new Map<number, ToolRecord | undefined>();
  #stopped = false;

  constructor(whatIf: WhatIf = {}) {
    this.#whatIf = whatIf;
  }

  feed(events: Iterable<LogEvent>): this {
    for (const recorded of events) {
      if (this.#stopped) break;
      const event = this.#amended(recorded);
      this.#check(event);
      try {
        this.state = evolve(this.state, event);
      } catch (error) {
        this.#differ((error as Error).message);
        this.#stopped = true;
      }
    }
    return this;
  }

  #open(number: number): Call | undefined {
    return this.state.calls.findLast((call) => call.number === number);
  }

  /** With other records, results bring in those records' marks too. */
  #amended(event: LogEvent): LogEvent {
    const { record } = this.#whatIf;
    if (!record) return event;
    if (event.type === "call.proposed") {
      this.#recordedRecords.set(event.call, event.record);
      return { ...event, record: record(event.name, event.record) };
    }
    if (event.type !== "call.finished" || !this.#effects.has(event.call)) return event;
    const recorded = this.#recordedRecords.get(event.call);
    const present = this.#open(event.call)?.record;
    if (!recorded || !present || event.code === "TALOS_TOOL_RESULT_WITHHELD") return event;
    // What the result itself declared still holds.
    const added = event.marks.filter((mark) => !brings(recorded, mark));
    const own = recorded.readsUntrustedContent && !event.marks.includes("untrustedContent");
    return { ...event, marks: marksOf(present, { added, own }) };
  }

  #check(event: LogEvent): void {
    if (event.type === "log.damaged") this.#differ(`Row ${event.row} is damaged: ${event.cause}.`);
    else if (isJudged(event)) this.#checkDecision(event);
    else if (event.type === "call.stopped") this.#effects.set(event.call, { ending: event.ending });
    else if (event.type === "call.verified") {
      const effect = this.#effects.get(event.call);
      if (effect) effect.postcondition = event.postcondition;
    } else if (event.type === "call.answered" && event.answer === "always") {
      const call = this.#open(event.call);
      if (call?.noAlways)
        this.#differ("“Always allow” was taken although it was not offered.", call);
    } else if (event.type === "call.finished") {
      this.#checkOutcome(event.call, event);
      this.#effects.delete(event.call);
    }
  }

  #checkDecision(event: Judged): void {
    const call = this.#open(event.call);
    if (!call) return;
    const exact = !this.#whatIf.settings && !this.#whatIf.record;
    const settings = this.#whatIf.settings?.(this.state.settings, call);
    const expected: Verdict = judge(this.state, call, event.observed, settings);
    // A re-check that differs follows from the first decision's difference.
    if (!exact && this.#differing.has(call.number)) return;
    const recorded: Verdict = { verdict: VERDICTS[event.type], reasons: event.reasons };
    if (event.type === "call.refused") recorded.code = event.code;
    if (inWords(recorded, exact) === inWords(expected, exact)) return;
    const message = `The log says ${inWords(recorded, true)}; the rules say ${inWords(expected, true)}.`;
    this.#differ(message, call, { recorded, expected });
  }

  #checkOutcome(number: number, { code, marks }: Outcome): void {
    const call = this.#open(number);
    const effect = this.#effects.get(number);
    if (!call?.record || !effect || code === "TALOS_TOOL_RESULT_WITHHELD") return;
    const expected = effectCode(call.record, effect.ending, effect.postcondition);
    if (code !== expected) {
      this.#differ(
        `The log says ${code ?? "success"}; the rules say ${expected ?? "success"}.`,
        call,
      );
    }
    const missing = marksOf(call.record, { own: true }).find((mark) => !marks.includes(mark));
    if (missing) this.#differ(`The result lacks its record's mark ${missing}.`, call);
  }

  #differ(
    message: string,
    call?: Call,
    verdicts?: Pick<Difference, "recorded" | "expected">,
  ): void {
    if (call) this.#differing.add(call.number);
    this.differences.push({
      position: this.state.position + 1,
      message,
      ...(call && { call: { id: call.id, name: call.name, number: call.number } }),
      ...verdicts,
    });
  }
}

/**
 * Decides every recorded call again and lists the differences, the first one first. Empty for a
 * sound log. After a what-if's first difference, the recorded future may not have happened.
 */
export function audit(events: Iterable<LogEvent>, whatIf?: WhatIf): Difference[] {
  return new Auditor(whatIf).feed(events).differences;
}
