import { explain } from "../../catalog/explain.ts";
import { DEFAULT_SETTINGS, type Settings, toolSetting } from "../../catalog/settings.ts";
import { Auditor, type Difference, type Verdict } from "../../machines/audit.ts";
import type { Call } from "../../machines/call.ts";
import { type ExportedLog, readLogs } from "../../machines/log-file.ts";
import { withToolChanges } from "../../machines/settings-state.ts";
import type { Gate, ToolRegistry } from "../api.ts";
import { expect } from "../input.ts";
import { createRegistry } from "../registry.ts";
import type { Tool } from "../tool.ts";
import { parseChanges, type SettingsChanges, withChanges } from "./changes.ts";
import { presentEvents } from "./present-events.ts";

const MOST_LISTED = 10;

/** The app as it is today. */
export type Present = (
  | {
      /** Its tools and its settings. Grants that the person gave on a card in the log still count. */
      gate: Gate;
      tools?: never;
    }
  | {
      /** As for `createGate`. The settings are then the recorded ones. */
      tools: readonly Tool[];
      gate?: never;
    }
) & {
  /** Changes on top of the gate's settings, or of the recorded ones. */
  settings?: SettingsChanges;
};

type Located = Difference & { conversation: string };

function verdictLines(when: string, { verdict, code, reasons }: Verdict): string[] {
  const what = { run: "runs unasked", ask: "asks", refuse: `is refused with ${code}` }[verdict];
  return [`  ${when} ${what}`, ...explain(reasons).map(({ rule, text }) => `    ${rule}: ${text}`)];
}

function linesOf({ conversation, position, call, recorded, expected, message }: Located): string[] {
  const which = call ? `, call ${call.number} (${call.name}, id ${call.id})` : "";
  return [
    `Conversation "${conversation}", event ${position}${which}`,
    ...(recorded && expected
      ? [...verdictLines("recorded:", recorded), ...verdictLines("today:   ", expected)]
      : [`  ${message}`]),
    "",
  ];
}

/** A saved conversation would go differently today. */
export class ReplayError extends Error {
  override readonly name = "ReplayError";
  readonly differences: readonly Located[];

  constructor(differences: readonly Located[]) {
    const { length } = differences;
    const lines = [
      `The saved log goes differently today, in ${length} ${length === 1 ? "place" : "places"}.`,
      "",
      ...differences.slice(0, MOST_LISTED).flatMap(linesOf),
      ...(length > MOST_LISTED
        ? [`${length - MOST_LISTED} more are in this error's differences.`]
        : []),
      "After a conversation's first difference, its recorded future may not have happened.",
    ];
    // The model chose some of these words, and a test runner prints them to a terminal.
    super(lines.map((line) => line.replace(/[\p{Cc}\p{Cf}]/gu, "\ufffd")).join("\n"));
    this.differences = differences;
  }
}

async function differencesIn(
  log: ExportedLog,
  tools: ToolRegistry,
  { gate, settings = {} }: Present,
): Promise<Difference[]> {
  const grantedOnCard = new Set<string>();
  const baseOf = (recorded: Settings, { name }: Call): Settings => {
    if (!gate) return recorded;
    const today = gate.settings.get();
    const grant =
      grantedOnCard.has(name) && !toolSetting(today, name) && toolSetting(recorded, name);
    return {
      ...today,
      // The log has scores only where the check was on.
      injectionCheck: recorded.injectionCheck && today.injectionCheck,
      checkFilesAndCommands: recorded.checkFilesAndCommands && today.checkFilesAndCommands,
      tools: withToolChanges(today.tools, grant ? [[name, grant]] : []),
    };
  };
  const auditor = new Auditor({
    record: (name) => tools.get(name)?.record,
    settings: (recorded, call) => withChanges(baseOf(recorded, call), settings, call),
  });
  for await (const event of presentEvents(log, tools)) {
    if (event.type === "call.answered" && event.answer === "always") {
      const call = auditor.state.calls.find(({ number }) => number === event.call);
      if (call) grantedOnCard.add(call.name);
    }
    auditor.feed([event]);
  }
  return auditor.differences;
}

/**
 * Decides every call of an exported log again, by today's tools and settings, and rejects with a
 * `ReplayError` if any would run, ask or be refused differently. No tool runs and nothing is stored.
 */
export async function assertReplay(text: string, present: Present): Promise<{ calls: number }> {
  expect(typeof text === "string", "assertReplay() takes the text of an exported log.");
  expect(
    present?.gate ?? Array.isArray(present?.tools),
    "assertReplay() needs a gate or a list of tools.",
  );
  const { gate } = present;
  const settings = parseChanges(present.settings ?? {});
  expect(!gate?.vault.isLocked(), "The gate is locked, so its settings cannot be read.");
  const tools = gate?.tools ?? createRegistry(present.tools ?? [], () => DEFAULT_SETTINGS);
  for (const name of Object.keys(settings.tools ?? {}))
    expect(tools.get(name), `The settings name "${name}", which is not among the tools.`);

  const logs = readLogs(text);
  const problem = logs.at(-1)?.problem;
  if (problem) throw problem;
  const differences: Located[] = [];
  for (const log of logs)
    for (const difference of await differencesIn(log, tools, { ...present, settings }))
      differences.push({ conversation: log.id, ...difference });
  if (differences.length > 0) throw new ReplayError(differences);
  return {
    calls: logs.flatMap(({ events }) => events).filter(({ type }) => type === "call.proposed")
      .length,
  };
}
