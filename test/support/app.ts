import { expect, onTestFinished } from "vitest";
import * as z from "zod";
import { POWERS } from "../../catalog/vocabulary.ts";
import {
  type Answer,
  type CallResult,
  type Card,
  type Conversation,
  createGate,
  type Gate,
  type GateOptions,
  memoryStore,
  type RunOptions,
  type Tool,
  type ToolCall,
} from "../../src/index.ts";
import { RECORDS } from "./records.ts";

/** Resolves with the first truthy value of `find`, which is tried after every change. */
export function until<Found>(chat: Conversation, find: () => Found): Promise<NonNullable<Found>> {
  return new Promise((resolve) => {
    const check = () => {
      const found = find();
      if (!found) return;
      unsubscribe();
      resolve(found);
    };
    const unsubscribe = chat.subscribe(check);
    check();
  });
}

export function nextCard(chat: Conversation): Promise<Card> {
  return until(chat, () => chat.cards()[0]);
}

/** A promise that the test settles by hand. */
export function latch<Value = void>() {
  let open!: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const forever = () => new Promise<never>(() => {});

/** `"ok"`, or the code without its prefix. */
export function codeOf(result: CallResult): string {
  return result.ok ? "ok" : result.code.replace(/^TALOS_(TOOL_)?/, "");
}

export async function codes(results: CallResult[] | Promise<CallResult[]>): Promise<string[]> {
  return (await results).map(codeOf);
}

export function rulesOf({ reasons }: { reasons: readonly { rule: string }[] }): string[] {
  return reasons.map(({ rule }) => rule);
}

let calls = 0;

export function call(name: string, args: unknown = {}, id = `c${++calls}`): ToolCall {
  return { id, name, arguments: args };
}

export interface AppOptions extends Omit<GateOptions, "tools"> {
  /** Changes to the tools of `RECORDS`, and further tools. */
  tools?: Record<string, Partial<Tool<any, any>>>;
  /** Sets every power to allow. */
  allow?: boolean;
}

/** A gate on a memory store, with one conversation and tools that record their runs. */
export class App {
  gate!: Gate;
  chat!: Conversation;
  readonly runs: { name: string; args: any; callId: string }[] = [];
  readonly options: AppOptions;
  readonly #outputs = new Map<string, unknown>();

  constructor(options: AppOptions) {
    this.options = { store: memoryStore(), ...options };
  }

  /** The names of the tools that have run, in order. */
  get ran(): string[] {
    return this.runs.map(({ name }) => name);
  }

  tool(name: string, changes: Partial<Tool<any, any>> = {}): Tool {
    return {
      name,
      parameters: z.looseObject({}),
      security: Object.hasOwn(RECORDS, name) ? RECORDS[name as keyof typeof RECORDS] : undefined,
      ...changes,
      execute: (args, context) => {
        this.runs.push({ name, args: structuredClone(args), callId: context.callId });
        if (changes.execute) return changes.execute(args, context);
        return this.#outputs.get(context.callId) ?? "done";
      },
    };
  }

  async open(): Promise<this> {
    const changes = new Map(Object.entries(this.options.tools ?? {}));
    const names = new Set([...Object.keys(RECORDS), ...changes.keys()]);
    const tools = [...names].map((name) => this.tool(name, changes.get(name)));
    this.gate = await createGate({ ...this.options, tools });
    this.chat = await this.gate.conversation("chat");
    return this;
  }

  /** As after a reload, optionally of an app whose tools have changed. */
  async reopen(tools: AppOptions["tools"] = {}): Promise<void> {
    await this.gate.close();
    this.options.tools = { ...this.options.tools, ...tools };
    await this.open();
  }

  /** Runs a turn that must put up a card. */
  async ask(turn: ToolCall | ToolCall[], options?: RunOptions) {
    const results = this.chat.run([turn].flat(), options);
    const card = await Promise.race([nextCard(this.chat), results]);
    if (Array.isArray(card)) throw new Error(`No card appeared: ${card.map(codeOf)}`);
    return { card, results };
  }

  /** Runs a turn, answers its first card, and returns the codes. */
  async answer(turn: ToolCall | ToolCall[], answer: Answer, without?: string[]) {
    const { card, results } = await this.ask(turn);
    await this.chat.answer(card.id, answer, { without });
    return codes(results);
  }

  /** The card that a call gets, which is then cancelled; or its code, if it gets none. */
  async attempt(name: string, args: unknown = {}, chat = this.chat): Promise<Card | string> {
    const controller = new AbortController();
    const proposed = call(name, args);
    const results = chat.run([proposed], { signal: controller.signal });
    const mine = () => chat.cards().find((card) => card.calls[0]?.id === proposed.id);
    const first = await Promise.race([until(chat, mine), results]);
    controller.abort();
    await results;
    return Array.isArray(first) ? codeOf(first[0]!) : first;
  }

  /** The rules on a call's card; or its code, if it gets none. */
  async outcome(name: string, args?: unknown, chat?: Conversation): Promise<string[] | string> {
    const card = await this.attempt(name, args, chat);
    return typeof card === "string" ? card : rulesOf(card);
  }

  /** Has a tool run unasked and return `output`. Returns the call's id. */
  async read(name: string, output: unknown = "text", args = {}, chat = this.chat): Promise<string> {
    const proposed = call(name, args);
    this.#outputs.set(proposed.id, output);
    expect(await codes(chat.run([proposed], { unattended: true }))).toEqual(["ok"]);
    return proposed.id;
  }
}

/** Opens an app for one test, and afterwards audits every log that the test wrote. */
export async function openApp(options: AppOptions = {}): Promise<App> {
  const app = await new App(options).open();
  if (options.allow) await Promise.all(POWERS.map((p) => app.gate.settings.setPower(p, "allow")));
  onTestFinished(async () => {
    await app.reopen();
    for (const { id } of await app.gate.conversations())
      expect(await (await app.gate.conversation(id)).verify()).toEqual([]);
    await app.gate.close();
  });
  return app;
}
