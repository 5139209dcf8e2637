import type { Source } from "../../../catalog/taint.ts";
import type { Mark } from "../../../catalog/vocabulary.ts";
import type { Call } from "../../../machines/call.ts";
import { type CallState, isFinal, snapshotAt } from "../../../machines/call-states.ts";
import type { LogEvent } from "../../../machines/events.ts";

export const MARK_NAMES: Record<Mark, string> = {
  privateData: "Private data",
  untrustedContent: "Untrusted content",
};

/** Characters that hide text or turn it round. Line breaks and tabs are not among them. */
const HIDDEN = /[^\P{Cc}\n\r\t]|\p{Bidi_Control}|[\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;

/** Log text as it is shown: cut to a length, and with hidden characters spelled out. */
export function shown(text: string, most = 200): string {
  const cut = text.length > most ? `${text.slice(0, most - 1)}…` : text;
  return cut.replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function callName({ number, name }: Pick<Call, "number" | "name">): string {
  return `#${number} ${shown(name, 80)}`;
}

export function sourceName({ id, tool, call }: Source): string {
  return shown(call === undefined ? (tool ?? id) : `#${call} ${tool ?? id}`, 80);
}

/** The colour of a state: its top-level state, or how the call ended. */
export function toneOf(state: CallState): string {
  if (isFinal(state)) return state === "succeeded" ? "good" : "bad";
  return Object.keys(snapshotAt(state).value)[0] as string;
}

/** The one detail that tells an event from others of its type. */
export function detailOf(event: LogEvent): string {
  if ("code" in event) return event.code ?? "success";
  if ("reasons" in event) return event.reasons.map(({ rule }) => rule).join(", ");
  if ("check" in event) return event.check;
  if ("answer" in event) return event.answer;
  if ("ending" in event) return event.ending;
  if ("postcondition" in event) return event.postcondition ?? "";
  if (event.type === "message.received") return event.text;
  if (event.type === "marks.added")
    return `${event.marks.map((mark) => MARK_NAMES[mark]).join(", ")}: ${event.source.id}`;
  if (event.type === "log.damaged") return `Row ${event.row} is damaged: ${event.cause}`;
  return "";
}
