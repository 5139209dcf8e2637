import { MESSAGES, type ResultCode } from "../../catalog/codes.ts";
import { explain, explainOrigin } from "../../catalog/explain.ts";
import { MARKS, type Mark } from "../../catalog/vocabulary.ts";
import { type Call, isOnScreen, isPending } from "../../machines/call.ts";
import { evolve, NEW_CONVERSATION } from "../../machines/conversation-state.ts";
import type { EventOf, LogEvent } from "../../machines/events.ts";
import { scannedText } from "../runtime/screening.ts";
import { paint, type Style } from "./terminal.ts";
import { excerpt, pageWidth, wrap } from "./words.ts";

/** A call with what only its events tell. */
interface Story {
  type: "call";
  call: Call;
  marks: readonly Mark[];
  started?: boolean;
  /** The text of a result that the injection check held back. */
  held?: string;
}

type Item = Story | EventOf<"message.received" | "marks.added" | "log.damaged">;
type Note = [style: Style, text: string];

const MARK_WORDS: Record<Mark, string> = {
  privateData: "private data",
  untrustedContent: "untrusted content",
};
const SPEAKERS = { person: "person", assistant: "agent", outside: "outside" };
const ANSWER_WORDS = {
  allow: "Allow",
  always: "Always allow",
  deny: "Don't allow",
  later: "Decide later",
};
const MOST_ORIGINS = 5;
const INDENT = " ".repeat(18);

export const LEGEND = "Taint so far: P private data, U untrusted content.";

/** The log in reading order: each call stands where it was proposed, as it ended. */
function itemsOf(events: readonly LogEvent[]): Item[] {
  const items: Item[] = [];
  const stories = new Map<number, Story>();
  let state = NEW_CONVERSATION;
  for (const event of events) {
    state = evolve(state, event, (call) => {
      const story: Story = stories.get(call.number) ?? { type: "call", call, marks: [] };
      if (!stories.has(call.number)) items.push(story);
      stories.set(call.number, story);
      story.call = call;
      if (call.held) story.held = scannedText(call, "result");
      if (event.type === "call.started") story.started = true;
      if (event.type === "call.finished") story.marks = event.marks;
    });
    if (
      event.type === "message.received" ||
      event.type === "marks.added" ||
      event.type === "log.damaged"
    )
      items.push(event);
  }
  return items;
}

function decisionOf({ call, started }: Story): Note {
  if (call.asked) return [["bold", "yellow"], "asked"];
  if (started) return ["green", "ran"];
  return call.result ? [["bold", "red"], "refused"] : ["dim", "open"];
}

function endingOf({ call, started }: Story): Note[] {
  const { result, answer } = call;
  const answered = answer
    ? `Answered “${ANSWER_WORDS[answer]}”${call.plan ? " in a plan" : ""}. `
    : "";
  if (!result) {
    const waits = isOnScreen(call) || isPending(call);
    return [
      ["yellow", `→ ${answered}${waits ? "Its card is still waiting." : "It has not finished."}`],
    ];
  }
  if (result.ok) return call.asked ? [["green", `→ ${answered}It ran.`]] : [];
  const detail = result.message.slice(MESSAGES[result.code].length).replace(/^ Details:/, "");
  const notes: Note[] = [
    ["red", `→ ${answered}${outcomeWords(result.code, call, started)}: ${result.code}`],
  ];
  return detail ? [...notes, ["dim", excerpt(detail, 160)]] : notes;
}

function outcomeWords(code: ResultCode, call: Call, started = false): string {
  if (code === "TALOS_TOOL_RESULT_WITHHELD") return "It ran, but its result was withheld";
  if (started) return "It ran and did not succeed";
  return call.earlierStepFailed ? "An earlier step failed, so it did not run" : "It did not run";
}

function evidenceOf({ call, held }: Story): Note[] {
  const origins = call.origins
    .filter(({ destination, from }) => destination || from === "untrusted")
    .slice(0, MOST_ORIGINS)
    .map(
      (origin): Note => [
        origin.from === "untrusted" ? "magenta" : "dim",
        `${excerpt(origin.value, 80)}: ${explainOrigin(origin)}`,
      ],
    );
  const suspects = call.reasons.flatMap((reason): Note[] => {
    const span = reason.rule === "injection" && "spans" in reason.scan && reason.scan.spans[0];
    if (!span) return [];
    const text = reason.in === "result" ? held : scannedText(call, "arguments");
    return text ? [["magenta", `Suspect: “${excerpt(text.slice(...span), 160)}”`]] : [];
  });
  return [...origins, ...suspects];
}

/** One conversation for a person to read: each call, the decision, why, and the taint so far. */
export function timeline(id: string, events: readonly LogEvent[]): string {
  const room = pageWidth() - INDENT.length;
  const lines = [paint("bold", excerpt(id, 200))];
  const seen = new Set<Mark>();

  function row(
    number: string,
    [style, label]: Note,
    text: string,
    notes: Note[],
    marks: readonly Mark[],
  ): void {
    const fresh = marks.filter((mark) => !seen.has(mark));
    for (const mark of fresh) seen.add(mark);
    const taint =
      (seen.has("privateData") ? paint("blue", "P") : "·") +
      (seen.has("untrustedContent") ? paint("magenta", "U") : "·");
    lines.push(`${number.padStart(4)}  ${taint}  ${paint(style, label.padEnd(8))}${text}`);
    if (fresh.length > 0)
      notes.push(["cyan", `+ ${fresh.map((mark) => MARK_WORDS[mark]).join(", ")}`]);
    for (const [noteStyle, note] of notes)
      for (const line of wrap(note, room)) lines.push(INDENT + paint(noteStyle, line));
  }

  for (const item of itemsOf(events)) {
    if (item.type === "message.received") {
      row("", ["bold", SPEAKERS[item.from]], `“${excerpt(item.text, room - 2)}”`, [], []);
    } else if (item.type === "marks.added") {
      row(
        "",
        ["dim", "came in"],
        excerpt(item.source.tool ?? item.source.id, room),
        [],
        item.marks,
      );
    } else if (item.type === "log.damaged") {
      row("", ["red", "damage"], excerpt(`Row ${item.row}: ${item.cause}`, room), [], MARKS);
    } else {
      const { call } = item;
      const name = excerpt(call.name, room - 10);
      const args = excerpt(JSON.stringify(call.arguments), room - name.length - 1);
      const quiet = item.started && !call.asked;
      const why = explain(call).map(({ text }): Note => [quiet ? "dim" : "reset", text]);
      const notes = [...why, ...evidenceOf(item), ...endingOf(item)];
      row(
        String(call.number),
        decisionOf(item),
        `${paint("bold", name)} ${paint("dim", args)}`,
        notes,
        item.marks,
      );
    }
  }
  return `${lines.join("\n")}\n`;
}
