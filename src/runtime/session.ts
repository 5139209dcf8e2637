import { type CallResult, failure } from "../../catalog/codes.ts";
import { GateError } from "../../catalog/errors.ts";
import type { Sighting } from "../../catalog/provenance.ts";
import { type Call, isPending, resultSoFar } from "../../machines/call.ts";
import type { Damage } from "../../machines/conversation-state.ts";
import type { Conversation, RegisteredTool } from "../api.ts";
import { Emitter } from "../emitter.ts";
import type { Journal } from "../log/journal.ts";
import type { Arguments } from "./arguments.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { Draft } from "./draft.ts";
import type { Host } from "./host.ts";
import type { SettingsLog } from "./settings-log.ts";

const LEAVING = " leaving";

/** What the caller gave with a call, which the log cannot hold. */
export interface Attachment {
  context?: unknown;
  signal?: AbortSignal;
  unattended?: boolean;
  /** The validated arguments, where JSON cannot carry them. */
  richArguments?: { value: unknown };
}

/** A start that this tab stored, and so the only licence to call a tool. */
export interface Start {
  tool: RegisteredTool;
  args: Arguments;
}

export interface SessionParts {
  host: Host;
  journal: Journal;
  settings: SettingsLog;
  log: ConversationLog;
  parent: Session | undefined;
  /** The session that a conversation has now, if it is open. */
  reopened(id: string): Session | undefined;
  /** The public face, for tools that make nested calls. */
  conversation(): Conversation;
}

/** A conversation that is open in this tab: its log, and the callers that wait on its calls. */
export class Session {
  readonly host: Host;
  readonly journal: Journal;
  readonly settings: SettingsLog;
  readonly log: ConversationLog;
  readonly conversation: () => Conversation;
  /** Names this session in the log. Other tabs can tell whether it is still alive. */
  readonly owner: string = crypto.randomUUID().slice(-12);
  /** Resolves, with the function that ends it, once other tabs can see this session alive. */
  readonly alive: Promise<() => void>;
  readonly attachments = new Map<number, Attachment>();
  readonly starts = new Map<number, Start>();
  /** The number of a call that cannot go on, because the log cannot be written. */
  readonly givenUp = new Emitter<number>();
  /** An open call was sent again, which is a reason to retry what was given up. */
  readonly resent = new Emitter();
  /** Cards whose answer is on its way to the log. */
  readonly answering = new Set<string>();
  /** Set once no new work may begin. Running tools may still store their outcomes. */
  ending: "locked" | "closed" | undefined;

  #isAlive = false;
  #parent: Session | undefined;
  readonly #reopened: SessionParts["reopened"];
  readonly #waiters = new Map<number, ((result: CallResult) => void)[]>();

  constructor(parts: SessionParts) {
    this.host = parts.host;
    this.journal = parts.journal;
    this.settings = parts.settings;
    this.log = parts.log;
    this.#parent = parts.parent;
    this.#reopened = parts.reopened;
    this.conversation = parts.conversation;
    this.alive = this.host.connection.hold(this.owner);
    this.alive.then(() => {
      this.#isAlive = true;
    }, this.host.report);
    this.log.changes.subscribe((calls) => this.#deliver(calls));
  }

  /** A parent that has closed hears nothing more, so its next opening takes its place. */
  get parent(): Session | undefined {
    const parent = this.#parent;
    if (parent?.ending && !parent.log.erased)
      this.#parent = this.#reopened(parent.log.id) ?? parent;
    return this.#parent;
  }

  set parent(parent: Session) {
    this.#parent = parent;
  }

  async commit<Result>(job: (draft: Draft) => Result): Promise<Result> {
    // No event may name an owner that other tabs would take for dead.
    if (!this.#isAlive) await this.alive;
    return this.journal.commit((tx) => {
      if (this.log.erased)
        throw new GateError("CLOSED", `Conversation "${this.log.id}" was erased.`);
      return job(new Draft(tx, this));
    });
  }

  /** Resolves with the call's result, or as soon as it is left for later. */
  wait(number: number, waiter: (result: CallResult) => void): void {
    this.#waiters.set(number, [...(this.#waiters.get(number) ?? []), waiter]);
  }

  /** Whether no one here will take the call's result. Nothing is handed out while locked. */
  isUnawaited(number: number): boolean {
    return this.ending === "locked" || !this.#waiters.has(number);
  }

  /** Whether the caller that proposed the call no longer waits for it, in any tab. */
  async isOrphan(call: Call): Promise<boolean> {
    if (call.deferred) return true;
    if (call.owner === this.owner) return this.isUnawaited(call.number);
    const { connection } = this.host;
    const [alive, leaving] = await Promise.all([
      connection.isHeld(call.owner),
      connection.isHeld(call.owner + LEAVING),
    ]);
    return !alive || leaving;
  }

  /** Tells others that it lives on only for its running tools, until the function is called. */
  leave(): Promise<() => void> {
    return this.host.connection.hold(this.owner + LEAVING);
  }

  release(call: Call, result: CallResult = resultSoFar(call)): void {
    const waiters = this.#waiters.get(call.number) ?? [];
    this.#waiters.delete(call.number);
    this.attachments.delete(call.number);
    // A copy, since the log still reads the original and the app may change what it gets.
    for (const waiter of waiters) waiter(structuredClone(result));
  }

  /** Where a value first appeared, here or in the conversations that this one was forked from. */
  sighting(key: string): Sighting | undefined {
    const own = this.log.recall.sighting(key);
    // Anyone can write a log file, so what was imported vouches for nothing.
    if (own && own.position < this.log.state.importedUpTo && own.from !== "untrusted") {
      return { from: "nowhere", position: own.position };
    }
    if (own?.from === "person") return own;
    const steered = own?.from === "trusted" && this.#ancestorSteered();
    return (
      this.parent?.sighting(key) ?? (steered ? { from: "nowhere", position: own.position } : own)
    );
  }

  async loadRecall(): Promise<void> {
    await this.log.loadRecall();
    if (this.log.unrecordedDamage) await this.recordDamage(this.log.unrecordedDamage);
    if (this.parent) await this.parent.loadRecall();
  }

  /** For damage behind the snapshot, which opening would not come across again. */
  async recordDamage({ row, cause }: Damage): Promise<void> {
    await this.commit((draft) => {
      if (!draft.state.damage) draft.emit({ type: "log.damaged", row, cause });
    });
    this.log.unrecordedDamage = undefined;
  }

  #ancestorSteered(): boolean {
    const { parent } = this;
    return parent !== undefined && (parent.log.state.steered === true || parent.#ancestorSteered());
  }

  #deliver(calls: readonly Call[]): void {
    for (const call of calls) {
      if (!call.result && !isPending(call)) continue;
      const ran =
        call.result?.ok ||
        call.state === "failed" ||
        call.state === "postconditionFailed" ||
        call.state === "effectUnknown";
      if (call.late && this.ending === "locked" && ran) {
        this.release(
          call,
          failure(
            call.id,
            "TALOS_TOOL_RESULT_WITHHELD",
            "the app was locked; the result follows once it is unlocked.",
          ),
        );
        continue;
      }
      if (call.late && this.#waiters.has(call.number)) {
        this.commit((draft) => draft.emit({ type: "call.delivered", call: call.number })).catch(
          this.host.report,
        );
      }
      this.release(call);
    }
  }
}
