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

function list(items: readonly string[]): string {
  const unique = [...new Set(items)];
  return unique.length < 2
    ? unique.join("")
    : `${unique.slice(0, -1).join(", ")} and ${unique.at(-1)}`;
}

function names(sources: readonly Source[]): string {
  return list(sources.map((source) => source.tool ?? source.id));
}

function wordsFor(reason: Reason): string {
  const afterUntrusted =
    "untrustedContent" in reason
      ? `Untrusted content has come in (${names(reason.untrustedContent)})`
      : "";
  switch (reason.rule) {
    case "unknown-tool":
      return "No tool has this name.";
    case "mode-off":
      return "This tool is switched off.";
    case "invalid-arguments":
      return "The arguments do not match the tool's parameters.";
    case "power-denied":
      return `Your settings never allow tools to ${list(reason.powers.map((power) => POWER_WORDS[power]))}.`;
    case "declined":
      return "You declined the same call since your last message.";
    case "premise-absent":
      return "What the tool acts on is not there.";
    case "premise-unknown":
      return "The tool must be sure of its target, which could not be checked.";
    case "tool-changed":
      return "The tool changed after its card appeared.";
    case "earlier-step-failed":
      return "An earlier step of the plan did not succeed.";
    case "already-pending":
      return "The same call is already on the pending list.";
    case "unattended":
      return "It needs an answer, and no one is there to ask.";
    case "busy":
      return "It needs an answer while another card is waiting.";
    case "power-asks":
      return `Your settings ask before tools ${list(reason.powers.map((power) => POWER_WORDS[power]))}.`;
    case "mode-ask":
      return "This tool is set to ask.";
    case "default-mode":
      return "This tool asks until you change its mode.";
    case "grant-lapsed":
      return `You always allowed this tool, but its ${list(reason.changed.map((part) => PART_WORDS[part]))} changed since.`;
    case "always-asks":
      return "This tool asks every time.";
    case "damaged-log":
      return "Part of this conversation's log is unreadable, so this call may have run before.";
    case "trifecta":
      return `${afterUntrusted}, so has private data (${names(reason.privateData)}), and this tool can send it out.`;
    case "own-read":
      return `${afterUntrusted}, and this tool both reads private data and sends data out.`;
    case "heavy-write":
      return `${afterUntrusted}, and this tool makes a serious or lasting change.`;
    case "unnamed-destination":
      return reason.destinations.length === 0
        ? `${afterUntrusted}, and this call does not name where its data goes.`
        : `${afterUntrusted}, and you never wrote ${list(reason.destinations.map(({ value }) => value))}.`;
    case "injection":
      return "unavailable" in reason.scan
        ? `The injection check of the ${reason.in} could not run: ${reason.scan.unavailable}.`
        : `Text in the ${reason.in} looks like a prompt injection (score ${reason.scan.score.toFixed(2)}).`;
    case "powers-allowed":
      return "Your settings allow every power that it needs.";
    case "grant":
      return "You always allow this tool.";
    case "grant-holds":
      return "For this tool, that holds even after untrusted content.";
    case "known-destinations":
      return "Every destination and address in it came from you or from a trusted result.";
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
    nowhere: "The assistant wrote this; you never did.",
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
