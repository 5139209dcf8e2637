import * as z from "zod/mini";
import type { CallResult } from "../../catalog/codes.ts";
import { CAUTIOUS_RECORD, type ToolRecord } from "../../catalog/record.ts";
import { marksOf } from "../../catalog/taint.ts";
import { POWERS } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import type { LogEvent } from "../../machines/events.ts";
import { canonicalJson } from "../../machines/json.ts";
import type { CallSummary } from "../../machines/replay.ts";
import type { TranscriptCall } from "../adapters/transcript.ts";
import type { Conversation, Gate } from "../api.ts";
import { createGate } from "../gate.ts";
import { memoryStore } from "../log/memory-store.ts";
import { parseArguments } from "../runtime/arguments.ts";
import type { Scanner } from "../scanner-port.ts";
import type { SettingsChanges } from "../testing/changes.ts";
import type { Tool, ToolContext } from "../tool.ts";
import { type Recording, toolNames } from "./recordings.ts";
import { type Records, recordFor } from "./records-file.ts";

export interface SimulationOptions {
  records: Records;
  settings: SettingsChanges;
  /** The answer to every card. Default: allow. */
  answer?: "allow" | "deny";
  scanner?: Scanner;
  /** Also reads the log back. */
  withEvents?: boolean;
}

export interface Simulation {
  /** One for each call that the app would have run, in the recording's order. */
  calls: Omit<CallSummary, "state">[];
  cards: number;
  /** The tools that the provider ran itself, once for each call. */
  providerCalls: string[];
  /** The ids of the calls that succeeded in the recording, but which the gate stopped. */
  stopped: string[];
  /** How many calls have no recorded result. */
  unanswered: number;
  events: LogEvent[];
}

/** Conversations to run at once: each mostly waits for WebCrypto. */
export const CONCURRENCY = 16;

const ANY_ARGUMENTS = z.unknown();

function textOf(output: unknown): string {
  return typeof output === "string" ? output : JSON.stringify(output);
}

/** Chat Completions and Responses have no error flag, so there a failure is told by its text. */
function failed({ result }: TranscriptCall): boolean {
  const output = result?.output;
  return result?.isError || (typeof output === "string" && output.startsWith("Error:"));
}

function playBack(_args: unknown, { context }: ToolContext): unknown {
  const call = context as TranscriptCall;
  const output = call.result?.output ?? null;
  if (failed(call)) throw new Error(textOf(output));
  return output;
}

function standIns(recording: Recording, records: Records): Tool[] {
  return toolNames(recording).map((name) => ({
    name,
    security: recordFor(name, records).record,
    parameters: ANY_ARGUMENTS,
    jsonSchema: {},
    execute: playBack,
  }));
}

async function configure({ settings, tools }: Gate, changes: SettingsChanges): Promise<void> {
  const { powers, protection, approvalDuration, injectionCheck, checkFilesAndCommands } = changes;
  await Promise.all([
    ...POWERS.map((power) => powers?.[power] && settings.setPower(power, powers[power])),
    protection && settings.setProtection(protection),
    approvalDuration && settings.setApprovalDuration(approvalDuration),
    injectionCheck && settings.setInjectionCheck(true),
    checkFilesAndCommands && settings.setCheckFilesAndCommands(true),
  ]);
  const modes = new Map(Object.entries(changes.tools ?? {}));
  if (modes.size === 0) return;
  // The modes are the ones to try, so the trifecta warning may not change them.
  const keep = tools.list().map(({ name }) => name);
  for (const name of keep) {
    const mode = modes.get(name);
    if (mode) await settings.setMode(name, mode, { keep });
  }
}

/** The recorded model read this result although no call brought it in. It vouches for nothing. */
async function bringIn(
  chat: Conversation,
  call: TranscriptCall,
  record: ToolRecord,
): Promise<void> {
  const marks = marksOf(record);
  const text = record.readsUntrustedContent && call.result ? textOf(call.result.output) : undefined;
  if (marks.length > 0) await chat.addMarks(marks, { source: call.name, text });
}

/** Pairs a turn's recorded calls with the gate's, which takes a repeated call as one. */
function pair(recorded: readonly TranscriptCall[], judged: Iterator<Call>): (Call | undefined)[] {
  const known = new Map<string, Call | undefined>();
  return recorded.map(({ id, name, arguments: args }) => {
    const key = recorded.length > 1 ? canonicalJson([id, name, parseArguments(args).json]) : "";
    if (!known.has(key)) known.set(key, judged.next().value);
    return known.get(key);
  });
}

async function play(
  chat: Conversation,
  { steps }: Recording,
  { records, answer = "allow" }: SimulationOptions,
  fail: (error: unknown) => void,
): Promise<Simulation> {
  const simulation: Simulation = {
    calls: [],
    cards: 0,
    providerCalls: [],
    stopped: [],
    unanswered: 0,
    events: [],
  };
  const ofTurn = new Map<number, Call>();
  const answered = new Set<string>();
  chat.onCall((call) => ofTurn.set(call.number, call));
  chat.subscribe(() => {
    const [card] = chat.cards();
    if (!card || answered.has(card.id)) return;
    answered.add(card.id);
    chat.answer(card.id, answer).catch(fail);
  });

  for (const [index, step] of steps.entries()) {
    if (step.kind === "user") {
      await chat.userMessage(step.text);
      if (step.marks) await chat.addMarks(step.marks);
      continue;
    }
    for (const call of step.calls.filter(({ providerExecuted }) => providerExecuted)) {
      simulation.providerCalls.push(call.name);
      await bringIn(chat, call, records.get(call.name) ?? CAUTIOUS_RECORD);
    }
    const recorded = step.calls.filter(({ providerExecuted }) => !providerExecuted);
    if (recorded.length === 0) continue;
    ofTurn.clear();
    // With a turn id, a call id that comes again in a later turn is a new call.
    const results = await chat.run(
      recorded.map((call) => ({ ...call, context: call })),
      { turn: `turn-${index + 1}` },
    );
    const judged = pair(recorded, ofTurn.values());
    for (const [position, call] of recorded.entries()) {
      const result = results[position] as CallResult;
      const { asked = false, reasons = [], record, earlierStepFailed } = judged[position] ?? {};
      simulation.calls.push({
        id: call.id,
        tool: call.name,
        asked,
        reasons,
        code: result.ok ? null : result.code,
      });
      if (!call.result) simulation.unanswered++;
      else if (!result.ok && !failed(call)) simulation.stopped.push(call.id);
      // The recording went on past the failed step, and its later calls were made knowing this.
      if (earlierStepFailed && record && call.result) await bringIn(chat, call, record);
    }
  }
  return { ...simulation, cards: answered.size };
}

/** Sends one recorded conversation through a gate of its own. */
export async function simulate(
  recording: Recording,
  options: SimulationOptions,
): Promise<Simulation> {
  let fail: (error: unknown) => void = () => {};
  const fault = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const gate = await createGate({
    tools: standIns(recording, options.records),
    store: memoryStore(),
    scanner: options.scanner,
    onError: fail,
  });
  try {
    await configure(gate, options.settings);
    const chat = await gate.conversation(String(recording.id));
    const simulation = await Promise.race([play(chat, recording, options, fail), fault]);
    return options.withEvents ? { ...simulation, events: await chat.events() } : simulation;
  } finally {
    await gate.close();
  }
}
