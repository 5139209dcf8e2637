import { MESSAGES, type ResultCode } from "../../catalog/codes.ts";
import { explain, explainOrigin } from "../../catalog/explain.ts";
import { MARKS, type Mark } from "../../catalog/vocabulary.ts";
import { type Call, isOnScreen, isPending } from "../../machines/call.ts";
import { evolve, NEW_CONVERSATION } from "../../machines/conversation-state.ts";
import type { EventOf, LogEvent } from "../../machines/events.ts";
import { scannedText } from "../runtime/screening.ts";
import { paint, type Style } from "./terminal.ts";
import { excerpt, hang, pageWidth, wrap } from "./words.ts";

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
/** The text is not yet safe to print. */
type Note = [style: Style, text: string];

interface Row {
  number?: number;
  label: Note;
  /** Ready to print. */
  text: string;
  notes?: Note[];
  marks?: readonly Mark[];
}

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

function endingOf({ call, started, held }: Story): Note[] {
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
  const ran =
    held === undefined ? "It ran." : "It ran, and the person let the model have the result.";
  if (result.ok) return call.asked ? [["green", `→ ${answered}${ran}`]] : [];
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

/** Reasons that open with the same clause say it once. */
function reasonsOf({ call, started }: Story): Note[] {
  const style = started && !call.asked ? "dim" : "reset";
  return explain(call).map(({ text }, index, all) => {
    const opening = /^.*?\), /.exec(text)?.[0];
    const repeated = opening && all[index - 1]?.text.startsWith(opening);
    return [style, repeated ? `…${text.slice(opening.length)}` : text];
  });
}

function callRow(story: Story, room: number): Row {
  const { call, marks } = story;
  const name = excerpt(call.name, room - 10);
  // What a card would show deserves more room.
  const args = excerpt(
    JSON.stringify(call.arguments),
    call.asked ? room * 3 - 20 : room - name.length - 1,
  );
  const fits = name.length + args.length < room || !call.asked;
  const below: Note[] = fits ? [] : [["dim", args]];
  return {
    number: call.number,
    label: decisionOf(story),
    text: paint("bold", name) + (fits ? ` ${paint("dim", args)}` : ""),
    notes: [...below, ...reasonsOf(story), ...evidenceOf(story), ...endingOf(story)],
    marks,
  };
}

function rowOf(item: Item, room: number): Row {
  switch (item.type) {
    case "call":
      return callRow(item, room);
    case "message.received": {
      const lines = wrap(`“${excerpt(item.text, room * 3 - 20)}”`, room);
      return { label: ["bold", SPEAKERS[item.from]], text: lines.join(`\n${INDENT}`) };
    }
    case "marks.added":
      return {
        label: ["dim", "came in"],
        text: excerpt(item.source.tool ?? item.source.id, room),
        marks: item.marks,
      };
    case "log.damaged":
      return {
        label: ["red", "damage"],
        text: excerpt(`Row ${item.row}: ${item.cause}`, room),
        marks: MARKS,
      };
  }
}

/** One conversation for a person to read: each call, the decision, why, and the taint so far. */
export function timeline(id: string, events: readonly LogEvent[]): string {
  const room = pageWidth() - INDENT.length;
  const lines = [paint("bold", excerpt(id, 200))];
  const seen = new Set<Mark>();
  for (const item of itemsOf(events)) {
    const { number = "", label, text, notes = [], marks = [] } = rowOf(item, room);
    const fresh = marks.filter((mark) => !seen.has(mark));
    for (const mark of fresh) seen.add(mark);
    if (fresh.length > 0)
      notes.push(["cyan", `+ ${fresh.map((mark) => MARK_WORDS[mark]).join(", ")}`]);
    const taint =
      (seen.has("privateData") ? paint("blue", "P") : "·") +
      (seen.has("untrustedContent") ? paint("magenta", "U") : "·");
    lines.push(
      `${String(number).padStart(4)}  ${taint}  ${paint(label[0], label[1].padEnd(8))}${text}`,
    );
    for (const [style, note] of notes)
      for (const line of hang(note, room)) lines.push(INDENT + paint(style, line));
  }
  return `${lines.join("\n")}\n`;
}
