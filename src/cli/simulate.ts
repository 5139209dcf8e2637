import { parseArgs } from "node:util";
import { messageOf } from "../../catalog/errors.ts";
import { POWER_ANSWERS, POWERS, PROTECTIONS } from "../../catalog/vocabulary.ts";
import type { LocalScanner } from "../scanner/index.ts";
import type { SettingsChanges } from "../testing/changes.ts";
import { oneOf, someFiles, UsageError } from "./arguments.ts";
import { fileError } from "./files.ts";
import { inOrder } from "./in-order.ts";
import { logWriter } from "./log-writer.ts";
import { progress } from "./progress.ts";
import { type Entry, type Recording, readEntries, recordingOf } from "./recordings.ts";
import { isToolName, type Records, readRecords, recordFor } from "./records-file.ts";
import { readSettings } from "./settings-file.ts";
import { CONCURRENCY, type Simulation, type SimulationOptions, simulate } from "./simulation.ts";
import { Counter, labelled, Tally } from "./tally.ts";
import { outputClosed, print, printJson, warn } from "./terminal.ts";
import { timeline } from "./timeline.ts";
import { count } from "./words.ts";

const FLAGS = {
  tools: { type: "string" },
  powers: { type: "string" },
  protection: { type: "string" },
  settings: { type: "string" },
  answer: { type: "string", default: "allow" },
  scan: { type: "boolean" },
  model: { type: "string" },
  log: { type: "string" },
  json: { type: "boolean" },
} as const;

const TRIES = 5;

type Outcome = (Simulation & Pick<Recording, "id">) | Error;

/** `allow` for all four, or a list such as `allow,outbound=ask`, in which the later part wins. */
function parsePowers(text: string): SettingsChanges["powers"] {
  const powers: SettingsChanges["powers"] = {};
  for (const part of text.split(",")) {
    const at = part.indexOf("=");
    const answer = oneOf("--powers", part.slice(at + 1), POWER_ANSWERS);
    const named = at === -1 ? POWERS : [oneOf("A power", part.slice(0, at), POWERS)];
    for (const power of named) powers[power] = answer;
  }
  return powers;
}

/** Fails at once when the detector cannot run: the gate would put every call on a card. */
async function loadScanner(model: string | undefined): Promise<LocalScanner> {
  const scanner = (await import("../scanner/index.ts")).createScanner({ model });
  await scanner.scan("ready");
  return scanner;
}

async function attempt(file: string, entry: Entry, options: SimulationOptions): Promise<Outcome> {
  let recording: Recording | undefined;
  try {
    recording = recordingOf(file, entry);
    return { id: recording.id, ...(await simulate(recording, options)) };
  } catch (error) {
    if (!recording) return error as Error;
    return fileError(file, `conversation ${entry.number}: ${messageOf(error)}`, entry.line);
  }
}

/** A fault costs only its conversation or, where the JSON is broken, the rest of its file. */
async function* outcomesOf(files: string[], options: SimulationOptions): AsyncGenerator<Outcome> {
  // The detector keeps the processor busy, and a scan's time limit runs while it waits.
  const most = options.scanner ? 1 : CONCURRENCY;
  for (const file of files) {
    try {
      let [tried, sound] = [0, false];
      for await (const outcome of inOrder(readEntries(file), most, (entry) =>
        attempt(file, entry, options),
      )) {
        yield outcome;
        sound ||= !(outcome instanceof Error);
        if (++tried === TRIES && !sound)
          throw fileError(
            file,
            `none of its first ${TRIES} values is a conversation, so the rest is not read.`,
          );
      }
    } catch (error) {
      yield error as Error;
    }
  }
}

/** What the reader must know to trust the result. */
function caveats(records: Records): { add(simulation: Simulation): void; lines(): string[] } {
  const guessed = { cautious: new Counter(), catalog: new Counter() };
  const provider = new Counter();
  let stopped = 0;
  let unanswered = 0;
  return {
    add(simulation) {
      for (const { tool } of simulation.calls) {
        const { basis } = recordFor(tool, records);
        if (basis !== "file" && isToolName(tool)) guessed[basis].add(tool);
      }
      for (const tool of simulation.providerCalls) provider.add(tool);
      stopped += simulation.stopped.length;
      unanswered += simulation.unanswered;
    },
    lines: () =>
      [
        labelled(
          "No record, so the cautious default (draft some with toolgate records)",
          guessed.cautious,
        ),
        labelled("No record, so the catalog's of the same name", guessed.catalog),
        labelled(
          "Run by the provider, where no gate can stop them; only their marks count",
          provider,
        ),
        unanswered > 0 && `${count(unanswered, "call")} had no recorded result; null stood in.`,
        stopped > 0 &&
          `The gate stopped ${count(stopped, "call")} that succeeded in the recording. What was recorded after such a call may not have happened.`,
      ].filter((line): line is string => Boolean(line)),
  };
}

export async function simulateCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const files = someFiles(positionals, "a file of recorded conversations");
  const answer = oneOf("--answer", values.answer, ["allow", "deny"]);
  const powers = values.powers === undefined ? {} : parsePowers(values.powers);
  const protection =
    values.protection === undefined
      ? undefined
      : oneOf("--protection", values.protection, PROTECTIONS);
  const inputs = [...files, values.tools ?? [], values.settings ?? []].flat();
  const log = values.log === undefined ? undefined : await logWriter(values.log, inputs);

  const records: Records = values.tools === undefined ? new Map() : await readRecords(values.tools);
  const chosen = values.settings === undefined ? {} : await readSettings(values.settings);
  const settings: SettingsChanges = {
    ...chosen,
    powers: { ...chosen.powers, ...powers },
    protection: protection ?? chosen.protection,
    injectionCheck: values.scan ?? chosen.injectionCheck,
  };
  if (values.model !== undefined && !settings.injectionCheck)
    throw new UsageError("--model needs --scan.");
  const scanner = settings.injectionCheck ? await loadScanner(values.model) : undefined;
  const options = {
    records,
    settings,
    answer,
    scanner,
    withEvents: !values.json || log !== undefined,
  };

  const [tally, notes, meter] = [new Tally(), caveats(records), progress("conversations")];
  let faults = 0;
  try {
    for await (const outcome of outcomesOf(files, options)) {
      if (outcome instanceof Error) {
        faults++;
        warn(`toolgate: ${outcome.message}`);
        continue;
      }
      const { id, calls, events } = outcome;
      await log?.write({ id: String(id), redacted: false, events });
      await (values.json ? printJson({ id, calls }) : print(timeline(String(id), events)));
      tally.add(calls);
      notes.add(outcome);
      meter.tick();
      if (outputClosed() && !log) return faults > 0 ? 1 : 0;
    }
  } finally {
    meter.end();
    scanner?.close();
    await log?.close();
  }
  if (values.json) for (const line of notes.lines()) warn(line);
  else if (!tally.isEmpty) await print(tally.summary(notes.lines()));
  return faults > 0 ? 1 : 0;
}
