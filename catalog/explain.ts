import type { NoAlways } from "./decide.ts";
import type { Origin, Reason, Rule } from "./reasons.ts";
import type { EffectiveRisk } from "./risk.ts";
import type { Source } from "./taint.ts";
import type { Mark, Power } from "./vocabulary.ts";

/** One reason in plain words, with the earlier calls behind it. The text is never markup. */
export interface Explanation {
  rule: Rule;
  text: string;
  sources: Source[];
}

const POWER_WORDS: Record<Power, string> = {
  read: "read your things",
  write: "create or change things",
  outbound: "send anything off this device",
  execute: "run code",
};

const MARK_WORDS: Record<Mark, string> = {
  privateData: "private data",
  untrustedContent: "untrusted content",
};

const PART_WORDS = {
  record: "security record",
  parameters: "parameters",
  source: "server or description",
};

const MOST_LISTED = 6;

function list(items: readonly string[], last = "and"): string {
  const unique = [...new Set(items)];
  if (unique.length > MOST_LISTED) unique.push(`${unique.splice(MOST_LISTED - 1).length} more`);
  return unique.length < 2
    ? unique.join("")
    : `${unique.slice(0, -1).join(", ")} ${last} ${unique.at(-1)}`;
}

function powerWords(powers: readonly Power[]): string {
  return list(
    powers.map((power) => POWER_WORDS[power]),
    "or",
  );
}

function names(sources: readonly Source[]): string {
  return list(sources.map((source) => source.tool ?? source.id));
}

function wordsFor(reason: Reason): string {
  const afterUntrusted =
    "untrustedContent" in reason
      ? `This conversation has seen untrusted content (${names(reason.untrustedContent)})`
      : "";
  switch (reason.rule) {
    case "unknown-tool":
      return "No tool has this name.";
    case "mode-off":
      return "This tool is switched off.";
    case "invalid-arguments":
      return "The arguments do not match the tool's parameters.";
    case "power-denied":
      return `Your settings never allow tools to ${powerWords(reason.powers)}.`;
    case "declined":
      return "You have already declined this call since your last message.";
    case "premise-absent":
      return "What the tool acts on is not there.";
    case "premise-unknown":
      return "This tool must be sure of what it acts on, and that could not be checked.";
    case "tool-changed":
      return "The tool changed after its card appeared.";
    case "earlier-step-failed":
      return "An earlier step of the plan did not succeed.";
    case "already-pending":
      return "The same call is already on the pending list.";
    case "unattended":
      return "This call needs an answer, and no one is there to ask.";
    case "busy":
      return "This call needs an answer, and another card is already waiting.";
    case "power-asks":
      return `Your settings say to ask before tools ${powerWords(reason.powers)}.`;
    case "mode-ask":
      return "This tool is set to ask.";
    case "default-mode":
      return "This tool asks until you change its mode.";
    case "grant-lapsed":
      return `You chose “Always allow”, but since then this tool's ${list(reason.changed.map((part) => PART_WORDS[part]))} changed.`;
    case "always-asks":
      return "This tool asks every time.";
    case "damaged-log":
      return "Part of this conversation's log is unreadable, so this call may have run before.";
    case "trifecta":
      return `${afterUntrusted} and private data (${names(reason.privateData)}), and this tool can send data out.`;
    case "own-read":
      return `${afterUntrusted}, and this tool both reads private data and sends data out.`;
    case "heavy-write":
      return `${afterUntrusted}, and this tool makes a change that is serious or cannot be undone.`;
    case "unnamed-destination":
      return reason.destinations.length === 0
        ? `${afterUntrusted}, and this call does not name where its data goes.`
        : `${afterUntrusted}, and this call goes to ${list(reason.destinations.map(({ value }) => `“${value}”`))}, which you never wrote.`;
    case "injection":
      return "unavailable" in reason.scan
        ? `The injection check of the ${reason.in} could not run: ${reason.scan.unavailable}.`
        : `Text in the ${reason.in} looks like a prompt injection (score ${reason.scan.score.toFixed(2)}).`;
    case "powers-allowed":
      return "Your settings allow everything that this tool needs.";
    case "grant":
      return "You always allow this tool.";
    case "grant-holds":
      return "For this tool, “Always allow” holds even after untrusted content.";
    case "known-destinations":
      return "Every destination and address in this call came from you or from a trusted result.";
    case "dictated":
      return "Your message spells out this very call, and it can be undone.";
    case "plan":
      return reason.duration === "message"
        ? "You approved the same step in a plan for this message."
        : "You approved this tool in a plan, and no untrusted content has come in.";
    case "answered":
      return "You allowed this call.";
  }
}

/** Puts the reasons of a decision, a call or a card into plain words. */
export function explain(
  subject: { reasons: readonly Reason[] } | readonly Reason[],
): Explanation[] {
  return ("reasons" in subject ? subject.reasons : subject).map((reason) => ({
    rule: reason.rule,
    text: wordsFor(reason),
    sources: [
      ...("privateData" in reason ? reason.privateData : []),
      ...("untrustedContent" in reason ? reason.untrustedContent : []),
      ...("destinations" in reason
        ? reason.destinations.slice(0, MOST_LISTED).flatMap(({ source }) => source ?? [])
        : []),
    ].filter(
      (source, index, all) =>
        all.findIndex(({ id, call }) => id === source.id && call === source.call) === index,
    ),
  }));
}

export function explainOrigin({ from, source }: Origin): string {
  const where = source ? ` (${names([source])})` : "";
  return {
    person: "You wrote this.",
    trusted: `From a trusted result${where}.`,
    untrusted: `First seen in untrusted content${where}.`,
    nowhere: "You never wrote this, and no trusted result gave it.",
  }[from];
}

/** Undefined when the risk did not climb. */
export function explainRisk({ level, raisedBy }: EffectiveRisk): string | undefined {
  if (raisedBy.length === 0) return undefined;
  return `Raised to ${level}: it can send data out, and this conversation has seen ${list(raisedBy.map((mark) => MARK_WORDS[mark]))}.`;
}

export function explainNoAlways(cause: NoAlways): string {
  const why = {
    forced: "a safety rule asks for this card whatever you allow",
    "always-asks": "this tool asks every time",
    "highest-risk": "this call changes things at the highest risk",
  }[cause];
  return `“Always allow” is not offered: ${why}.`;
}
