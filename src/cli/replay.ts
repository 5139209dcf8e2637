import { parseArgs } from "node:util";
import { messageOf } from "../../catalog/errors.ts";
import { explain } from "../../catalog/explain.ts";
import { audit, type Difference, type Verdict } from "../../machines/audit.ts";
import { type ExportedLog, readLogsInSteps } from "../../machines/log-file.ts";
import { replay } from "../../machines/replay.ts";
import { withChanges } from "../testing/changes.ts";
import { someFiles } from "./arguments.ts";
import { fileError, readText } from "./files.ts";
import { progress } from "./progress.ts";
import { readSettings } from "./settings-file.ts";
import { Tally } from "./tally.ts";
import { paint, print, printJson, type Style, warn } from "./terminal.ts";
import { timeline } from "./timeline.ts";
import { count, hang, pageWidth } from "./words.ts";

const FLAGS = { settings: { type: "string" }, json: { type: "boolean" } } as const;
const FUTURE = "After the first difference, the recorded future may not have happened.";

/** Each conversation as soon as it is read, so that only one is held at a time. */
function* finishedLogs(text: string): Generator<ExportedLog> {
  let reading: ExportedLog | undefined;
  for (const log of readLogsInSteps(text)) {
    if (reading && reading !== log) yield reading;
    reading = log;
  }
  if (reading) yield reading;
}

/** The sound part of each file, then its fault. */
async function* logsOf(files: string[]): AsyncGenerator<ExportedLog | Error> {
  for (const file of files) {
    let text: string | undefined;
    try {
      text = await readText(file);
      for (const log of finishedLogs(text)) {
        yield log;
        if (log.problem) throw log.problem;
      }
    } catch (error) {
      yield text === undefined ? (error as Error) : fileError(file, error);
    }
  }
}

function placeOf({ call, position }: Difference): string {
  return call ? `Call ${call.number} (${call.name})` : `Event ${position}`;
}

const auditLine = (difference: Difference): string =>
  `${placeOf(difference)}: ${difference.message}`;

function verdictWords({ verdict, code }: Verdict): string {
  return { run: "run unasked", ask: "ask", refuse: `be refused with ${code}` }[verdict];
}

function whatIfLine(difference: Difference): string {
  const { recorded, expected } = difference;
  if (!recorded || !expected) return auditLine(difference);
  const before = { run: "ran unasked", ask: "asked", refuse: "was refused" }[recorded.verdict];
  const why = explain(expected).map(({ text }) => text);
  return [`${placeOf(difference)} ${before}; it would ${verdictWords(expected)}.`, ...why].join(
    " ",
  );
}

function section(style: Style, title: string, lines: readonly string[]): string {
  if (lines.length === 0) return "";
  const body = lines
    .flatMap((line) => hang(line, pageWidth() - 4))
    .map(
      (line) => `    ${line}
`,
    );
  return `\n  ${paint(style, title)}\n${body.join("")}`;
}

export async function replayCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const files = someFiles(positionals, "an exported log");
  const changes = values.settings === undefined ? undefined : await readSettings(values.settings);

  const [tally, meter] = [new Tally(), progress("conversations")];
  const found = { faults: 0, differences: 0, changed: 0 };
  for await (const log of logsOf(files)) {
    if (log instanceof Error) {
      found.faults++;
      warn(`toolgate: ${messageOf(log)}`);
      continue;
    }
    const { id, events } = log;
    const replayed = replay(events);
    const differences = audit(events);
    const changed = changes
      ? audit(events, { settings: (recorded, call) => withChanges(recorded, changes, call) })
      : [];
    found.differences += differences.length;
    found.changed += changed.length;
    if (values.json) {
      await printJson({
        id,
        ...replayed,
        ...(log.problem && { problem: log.problem.message }),
        ...(differences.length > 0 && { differences }),
        ...(changes && { whatIf: changed }),
      });
      if (differences[0]) warn(`toolgate: ${id}: ${auditLine(differences[0])}`);
    } else {
      await print(
        timeline(id, events) +
          section(
            "bold",
            "Always allowed",
            replayed.grants.length > 0 ? [replayed.grants.join(", ")] : [],
          ) +
          section(["bold", "red"], "The log and the rules differ", differences.map(auditLine)) +
          section(["bold", "yellow"], "With the other settings", changed.map(whatIfLine)),
      );
    }
    tally.add(replayed.calls);
    meter.tick();
  }
  meter.end();

  const audited = found.differences > 0 ? count(found.differences, "difference") : "no difference";
  const notes = [
    `Audit: ${audited}${found.faults > 0 ? " in the part that could be read. The rest is not checked" : ""}.`,
  ];
  const whatIfNote =
    found.changed > 0
      ? `${count(found.changed, "decision")} would differ. ${FUTURE}`
      : "no decision would differ.";
  if (changes) notes.push(`With the other settings, ${whatIfNote}`);
  if (!values.json && !tally.isEmpty) await print(tally.summary(notes));
  else if (found.changed > 0) warn(whatIfNote);
  return found.faults + found.differences + found.changed > 0 ? 1 : 0;
}
