import type { ResultCode } from "../../catalog/codes.ts";
import { marksSeen } from "../../catalog/taint.ts";
import { MARKS } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import type { ConversationState } from "../../machines/conversation-state.ts";
import type { LogEvent, Unstamped } from "../../machines/events.ts";
import { seenBy } from "../../machines/judge.ts";
import { observation } from "../../machines/settings-state.ts";
import type { Transaction } from "../log/transaction.ts";
import type { Session } from "./session.ts";

/** The code of a call that ends with nothing of the tool's for the model. */
export function endingCode({ held }: Call): ResultCode {
  return held ? "TALOS_TOOL_RESULT_WITHHELD" : "TALOS_TOOL_CANCELLED";
}

/** One conversation inside a transaction: its state so far, and the way to add events. */
export class Draft {
  readonly tx: Transaction;
  readonly #session: Session;

  constructor(tx: Transaction, session: Session) {
    this.tx = tx;
    this.#session = session;
  }

  get state(): ConversationState {
    return this.tx.stateOf(this.#session.log);
  }

  get parent(): Draft | undefined {
    const { parent } = this.#session;
    return parent && !parent.log.erased ? new Draft(this.tx, parent) : undefined;
  }

  call(number: number): Call | undefined {
    return this.state.calls.findLast((call) => call.number === number);
  }

  emit(event: Unstamped<LogEvent>): void {
    if (event.type !== "conversation.started") this.begin();
    this.tx.emit(this.#session.log, event);
    this.#handMarksBack(event);
  }

  begin(): void {
    if (this.state.position === 0)
      this.emit({ type: "conversation.started", id: this.#session.log.id });
  }

  /** Copies the present settings into the conversation, and returns their version. */
  observeSettings(): number {
    const settings = this.tx.stateOf(this.#session.settings);
    const event = observation(this.state.settings, settings);
    if (event) this.emit(event);
    return settings.version;
  }

  /** Takes on the marks that a parent has, or is about to have. */
  inheritMarks(parent: Draft | undefined): void {
    if (!parent) return;
    const seen = seenBy(parent.state);
    for (const mark of MARKS) {
      const [first] = seen[mark];
      if (!first || this.state.seen[mark].length > 0) continue;
      const { call: _, ...source } = first;
      // Straight to the transaction: these marks are not the child's to hand back.
      this.tx.emit(this.#session.log, { type: "marks.added", marks: [mark], source });
    }
  }

  /** A sub-agent keeps being told things by its parent, and so keeps inheriting. */
  followParent(): void {
    if (this.state.subAgent) this.inheritMarks(this.parent);
  }

  /** Ends a call without handing the model anything of the tool's. */
  end(call: Call, late: boolean): void {
    const code = endingCode(call);
    this.emit({ type: "call.finished", call: call.number, code, marks: [], ...(late && { late }) });
  }

  /** In the same commit, so that no crash leaves a parent cleaner than its child. */
  #handMarksBack(event: Unstamped<LogEvent>): void {
    const { parent } = this;
    if (!parent) return;
    const brought = "marks" in event ? event.marks : [];
    const running = parent.state.calls.filter((call) => call.state === "executing");
    const marks = marksSeen(this.state.seen).filter(
      (mark) =>
        parent.state.seen[mark].length === 0 ||
        (brought.includes(mark) && running.some((call) => !call.inherited?.includes(mark))),
    );
    if (marks.length > 0)
      parent.emit({
        type: "marks.added",
        marks,
        source: { id: this.#session.log.id },
        fromChild: true,
      });
  }
}
