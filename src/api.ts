import type { InspectionEvent, Observer } from "xstate";
import type { CallResult } from "../catalog/codes.ts";
import type { Decision } from "../catalog/decide.ts";
import type { GateError } from "../catalog/errors.ts";
import type { ToolRecord } from "../catalog/record.ts";
import type { Settings } from "../catalog/settings.ts";
import type { Seen, Taint } from "../catalog/taint.ts";
import type {
  Answer,
  ApprovalDuration,
  Mark,
  Mode,
  Power,
  PowerAnswer,
  Protection,
} from "../catalog/vocabulary.ts";
import type { Difference } from "../machines/audit.ts";
import type { Call } from "../machines/call.ts";
import type { Card } from "../machines/cards.ts";
import type { Damage } from "../machines/conversation-state.ts";
import type { LogEvent } from "../machines/events.ts";
import type { VaultState } from "../machines/vault-machine.ts";
import type { Store } from "./log/store.ts";
import type { Scanner } from "./scanner-port.ts";
import type { JsonSchema, Tool } from "./tool.ts";

export type Unsubscribe = () => void;

export interface GateOptions {
  tools?: readonly Tool[];
  /** Defaults to IndexedDB. */
  store?: Store;
  /** The detector for the injection check, which stays off until the settings turn it on. */
  scanner?: Scanner;
  /** Any XState inspector. It sees every actor, with arguments and results. */
  inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void);
  /** How long a card waits. Default: 24 hours. */
  cardLifetimeMs?: number;
  /** How long a tool may run, unless it sets its own. Default: no limit. */
  timeoutMs?: number;
  /** How long validation, a premise or a postcondition may take. Default: 10 seconds. */
  checkTimeoutMs?: number;
  /** How long one injection check may take. Default: 60 seconds. */
  scanTimeoutMs?: number;
  /** Told of storage faults and damage. Default: `console.error`. */
  onError?(error: GateError): void;
  now?(): number;
}

export interface Gate {
  readonly tools: ToolRegistry;
  readonly settings: GateSettings;
  readonly vault: Vault;
  readonly scanner: Scanner | undefined;
  /** Opens or resumes a conversation. The same id gives the same object until that is closed. */
  conversation(id: string, options?: ConversationOptions): Promise<Conversation>;
  /** The stored conversations, the latest first. */
  conversations(): Promise<ConversationInfo[]>;
  /** The text of a log file. `redact` removes all payloads, for bug reports. */
  export(id: string, options?: { redact?: boolean }): Promise<string>;
  /** Stores a log file's conversations and returns their ids. It grants and runs nothing. */
  import(text: string, options?: { id?: string }): Promise<string[]>;
  /** Deletes a conversation's key and rows. */
  erase(id: string): Promise<void>;
  /** Aborts running tools and records that. Waiting cards stay in the log. */
  close(): Promise<void>;
}

export interface ConversationInfo {
  id: string;
  /** Undefined when its last row is unreadable. */
  updatedAt: number | undefined;
}

export interface ConversationOptions {
  /** No one can answer: whatever would ask gets `TALOS_TOOL_NO_ONE_TO_ASK`. */
  unattended?: boolean;
}

/** One call as the model proposed it. */
export interface ToolCall {
  id: string;
  name: string;
  /** A value, or its JSON text. Missing or empty means `{}`. */
  arguments?: unknown;
  /** Handed to `execute` as it is, and never stored. */
  context?: unknown;
}

export interface RunOptions extends ConversationOptions {
  signal?: AbortSignal;
  /** Runs with the same id are one turn and share its line of cards. Another id makes new calls. */
  turn?: string;
}

/** The result of a call that no `run` was waiting for: decided later, or after a reload. */
export interface LateResult {
  call: Call;
  result: CallResult;
}

export interface Answered {
  /** False when the card was already settled: the first answer wins. */
  accepted: boolean;
}

/** The synchronous readers return the same object until it changes, and nothing while locked. */
export interface Conversation {
  readonly id: string;
  readonly gate: Gate;
  /**
   * Records what the person wrote, and moves open cards to the pending list. Sending the same
   * `id` as the last message's again does nothing.
   */
  userMessage(text: string, options?: { id?: string; marks?: readonly Mark[] }): Promise<void>;
  /** One model turn in; one result per call, in order. A refusal is a result, never an error. */
  run(calls: readonly ToolCall[], options?: RunOptions): Promise<CallResult[]>;
  /**
   * Answers a card; `without` names the steps to take out of a plan, by `call.number` or call id.
   * Resolves once the answer is stored or, where the result will be late, once that is ready.
   */
  answer(
    cardId: string,
    answer: Answer,
    options?: { without?: readonly (number | string)[] },
  ): Promise<Answered>;
  /** The line of cards, the one to show first. */
  cards(): readonly Card[];
  /** The cards left for later. */
  pending(): readonly Card[];
  /** The calls that have not finished. */
  calls(): readonly Call[];
  taint(): Taint;
  /** The taint with the tool behind each call. */
  seen(): Seen;
  /** False while locked, and once closed or erased. */
  isOpen(): boolean;
  /** Where the log stands, so that an adapter records each message of a history only once. */
  lastMessage(): { id?: string; digest: string } | undefined;
  damage(): Damage | undefined;
  /** They stay, across reloads too, until they are taken. */
  lateResults(): readonly LateResult[];
  /** Hands over the late results, once, to give to the model. */
  takeLateResults(): Promise<LateResult[]>;
  /** Content that no tool brought in, such as an attachment. `text` feeds provenance. */
  addMarks(marks: readonly Mark[], options?: { source?: string; text?: string }): Promise<void>;
  /**
   * Declares the ids of the calls whose results are in the model's history. If the log does not
   * know one, the conversation counts as having seen both marks.
   */
  resume(callIds: readonly string[]): Promise<void>;
  /** A new conversation that starts with this one's marks and hands its own back. */
  fork(id: string, options?: ConversationOptions): Promise<Conversation>;
  /** A fork whose messages are the assistant's, so they vouch for no destination. */
  subAgent(id: string, options?: ConversationOptions): Promise<Conversation>;
  /** Called after every change, from this tab or another. */
  subscribe(listener: () => void): Unsubscribe;
  /** Called with each call that a commit changed, finished ones included. */
  onCall(listener: (call: Call) => void): Unsubscribe;
  /** The log, verified, ending with the present settings. */
  events(): Promise<LogEvent[]>;
  /** Checks every row and audits every decision, without blocking the page. Empty when sound. */
  verify(): Promise<Difference[]>;
  /** Frees its memory. Running tools are aborted; waiting cards stay in the log. */
  close(): Promise<void>;
}

/** A tool as the gate holds it. */
export interface RegisteredTool {
  readonly name: string;
  readonly tool: Tool;
  readonly record: ToolRecord;
  /** The parameters as JSON Schema, if the tool or its schema's library gives that. */
  readonly jsonSchema: JsonSchema | undefined;
  /** Changes with the record, the parameters or the source. */
  readonly fingerprint: string;
}

export interface ToolRegistry {
  get(name: string): RegisteredTool | undefined;
  list(): readonly RegisteredTool[];
  /** The tools to offer the model: all but those that are off. */
  offered(): RegisteredTool[];
  /**
   * Adds tools at run time; they never take a catalog record by name. A name that is taken is an
   * error, unless both tools have the same `source`: then the new one replaces the old.
   */
  add(tools: readonly Tool[]): void;
  remove(names: readonly string[]): void;
  subscribe(listener: () => void): Unsubscribe;
}

export interface TrifectaWarning {
  /** The enabled tools that can send data out. */
  transmitters: string[];
}

export interface ToolStatus {
  /** The person's choice, else the record's default. Undefined follows the powers. */
  mode: Mode | undefined;
  /** The mode is `auto`, but the tool has changed since. */
  lapsed: boolean;
  /** What a call would get in a conversation that has seen nothing. */
  preview: Decision;
}

/** Setters resolve once the change is stored, and hold for the next call in every tab. */
export interface GateSettings {
  /** The same object until it changes. The defaults while locked. */
  get(): Settings;
  subscribe(listener: () => void): Unsubscribe;
  /** The powers to show: `execute` only once some tool declares it. */
  powers(): Power[];
  grants(): string[];
  status(tool: string): ToolStatus;
  /** The warning that turning this tool on would give, if any. */
  warningFor(tool: string): TrifectaWarning | undefined;
  setPower(power: Power, answer: PowerAnswer): Promise<void>;
  /**
   * Null makes the tool follow its powers. If turning it on completes the trifecta, every tool
   * that can transmit goes to ask, except those in `keep`, and the warning is returned.
   */
  setMode(
    tool: string,
    mode: Mode | null,
    options?: { keep?: readonly string[] },
  ): Promise<{ warning?: TrifectaWarning }>;
  revoke(tool: string): Promise<void>;
  setProtection(protection: Protection): Promise<void>;
  setApprovalDuration(duration: ApprovalDuration): Promise<void>;
  setInjectionCheck(enabled: boolean): Promise<void>;
  setCheckFilesAndCommands(enabled: boolean): Promise<void>;
  /** Erases conversations untouched for longer, now and whenever the gate opens. */
  setRetentionDays(days: number | null): Promise<void>;
  /** With a passphrase: locks after this long without a message, an answer or `vault.touch()`. */
  setAutoLockMinutes(minutes: number | null): Promise<void>;
}

export interface Vault {
  /** `deviceKey` means that there is no passphrase, and so no lock. */
  state(): VaultState;
  isLocked(): boolean;
  subscribe(listener: () => void): Unsubscribe;
  /** Sets or changes the passphrase; null removes it. Changing one needs the `current` one. */
  setPassphrase(passphrase: string | null, options?: { current?: string }): Promise<void>;
  /** Locks every tab at once. Running tools still store their outcomes, as late results. */
  lock(): Promise<void>;
  /** Unlocks this tab. */
  unlock(passphrase: string): Promise<void>;
  /** Tells auto-lock that the person is still there. */
  touch(): void;
}
