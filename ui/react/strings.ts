import { explain, explainNoAlways, explainOrigin, explainRisk } from "../../catalog/explain.ts";
import type { Reason } from "../../catalog/reasons.ts";
import type { Mark } from "../../catalog/vocabulary.ts";
import type { CallState } from "../../machines/call-states.ts";

function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

const states: Record<CallState, string> = {
  validation: "Checking",
  policy: "Checking",
  premise: "Checking",
  screening: "Checking",
  deciding: "Checking",
  waiting: "Waiting for you",
  pending: "Left for later",
  recheck: "Allowed",
  permitted: "Starting",
  executing: "Running",
  postcondition: "Verifying",
  resultScreening: "Checking the result",
  review: "Result held for you",
  reviewPending: "Result left for later",
  succeeded: "Done",
  unknownTool: "No such tool",
  disabled: "Tool is off",
  invalid: "Invalid arguments",
  denied: "Never allowed",
  declined: "Declined",
  premiseAbsent: "Nothing to act on",
  premiseUnknown: "Target not confirmed",
  busy: "Another card was open",
  alreadyPending: "Already pending",
  noOneToAsk: "No one to ask",
  cancelled: "Cancelled",
  failed: "Failed",
  postconditionFailed: "Did not take effect",
  effectUnknown: "Effect unknown",
  withheld: "Result withheld",
};

/** Every word that the components show, in groups. */
export const DEFAULT_STRINGS = {
  answers: {
    allow: "Allow",
    always: "Always allow",
    deny: "Don’t allow",
    later: "Decide later",
  },
  explain: {
    reason: (reason: Reason): string => explain([reason])[0]?.text ?? "",
    origin: explainOrigin,
    risk: explainRisk,
    noAlways: explainNoAlways,
  },
  card: {
    call: "Approval needed",
    plan: "Plan to approve",
    result: "Result held back",
    position: (waiting: number) => `1 of ${waiting}`,
    toolTitle: (tool: string) => `Use ${tool}`,
    planTitle: (steps: number) => `${count(steps, "step")}, in this order`,
    planHint: "Untick a step to take it out.",
    resultTitle: (tool: string) => `Give the result of ${tool} to the assistant?`,
    allowSteps: (steps: number) => `Allow ${count(steps, "step")}`,
    why: "Why it asks",
    moreReasons: (left: number) => count(left, "more reason"),
    arguments: "Arguments",
    noArguments: "No arguments",
    wholeResult: "The whole result",
    origins: "Where it goes",
    mentioned: "Also mentions",
    finding: "Possible prompt injection",
    score: (score: number) => `Score ${score.toFixed(2)}`,
    pending: (cards: number) => `${count(cards, "request")} left for later`,
    keepPending: "Keep for later",
  },
  text: {
    empty: "(empty)",
    moreCharacters: (left: number) => `Show more (${count(left, "character")} folded)`,
    moreItems: (left: number) => `Show more (${left.toLocaleString("en")} folded)`,
    invisible: (found: number) =>
      `Holds ${count(found, "invisible or direction-changing character")}, shown here by code.`,
    hiddenText: (text: string) => `hidden: ${text}`,
    lookalike: (shown: string, real: string) =>
      shown === real
        ? `${real} encodes letters that may imitate another address.`
        : `${shown} may imitate another address. It really leads to ${real}.`,
  },
  risks: {
    R0: "Minimal risk",
    R1: "Low risk",
    R2: "Moderate risk",
    R3: "High risk",
    R4: "Highest risk",
  },
  reversibility: {
    "read-only": "Changes nothing",
    reversible: "Can be undone",
    compensable: "Cannot be undone, only made up for",
    irreversible: "Cannot be undone",
  },
  marks: {
    privateData: "Private data",
    untrustedContent: "Untrusted content",
    canTransmit: "Leaves the device",
  },
  states,
  calls: { list: "Tool calls", result: "Result", told: "The assistant was told" },
  seen: {
    title: "This conversation has seen",
    nothing: "Nothing sensitive seen",
    notYet: "Not so far",
    from: (sources: string[]) => `From ${sources.join(", ")}`,
    consequence: (marks: Mark[]): string =>
      marks.length === 2
        ? "With both in, tools that can send data out ask you first."
        : "Each one raises the risk of tools that can send data out.",
    damaged: "Part of the log is unreadable, so both count as seen.",
  },
  settings: {
    title: "Settings",
    agentTools: "Agent Tools",
    aiControls: "AI Controls",
    cancel: "Cancel",
  },
  powers: {
    title: "Powers",
    hint: "Every tool declares the powers it needs. The strictest answer wins.",
    read: "Read your things",
    write: "Create or change things",
    outbound: "Send anything off this device",
    execute: "Run code",
    tools: (tools: number) => count(tools, "tool"),
  },
  powerAnswers: { allow: "Always allow", ask: "Ask me every time", deny: "Never allow" },
  tools: {
    title: "Tools",
    hint: "Off hides a tool from the assistant. Ask shows a card. Auto is “Always allow”.",
    search: "Search tools",
    found: (found: number) => (found === 0 ? "No tool matches" : count(found, "tool")),
    modeOf: (tool: string) => `Mode of ${tool}`,
    followPowers: "Follow powers",
    lapsed: "Changed since you allowed it, so it asks again",
  },
  modes: { off: "Off", ask: "Ask", auto: "Auto" },
  verdicts: { run: "Runs without asking", ask: "Asks first", refuse: "Never runs" },
  trifecta: {
    title: "These tools together can leak your data",
    body: (tool: string) =>
      `With ${tool} on, the assistant can read your private data, read text that is not trusted, and send data out: the “lethal trifecta”. A page or a message could tell it to send your data away.`,
    transmitters: "Set these tools, which can send data out, to Ask",
    confirm: "Turn on",
    applied: (tools: string[]) =>
      `These tools can send data out, and now ask: ${tools.join(", ")}.`,
  },
  grants: {
    title: "Always allowed",
    hint: "These tools run without asking, unless a safety rule steps in.",
    none: "No tool is always allowed.",
    revoke: "Revoke",
    revokeTool: (tool: string) => `Revoke ${tool}`,
  },
  duration: {
    title: "Approval duration",
    hint: "How long the approval of a plan holds.",
    message: "This message",
    messageHint: "Covers the same steps until you write again.",
    conversation: "The conversation, while trusted",
    conversationHint: "Ends as soon as pages or documents from outside come in.",
  },
  protection: {
    title: "Protection level",
    hint: "What brings up a card after untrusted content, whatever you allow.",
    standard: "Standard",
    standardHint: "Sending private data, serious changes, and destinations that you never wrote.",
    "fewer-cards": "Fewer cards",
    "fewer-cardsHint": "The same, unless every address came from you or from a trusted result.",
    "trifecta-only": "Trifecta only",
    "trifecta-onlyHint": "Only sending data out after private data has come in too.",
  },
  lock: {
    title: "Lock",
    hint: "With a passphrase, the log of messages, calls and answers can be locked.",
    passphrase: "Passphrase",
    isSet: "Asked for whenever the app opens.",
    notSet: "None. The log’s key stays in this browser.",
    set: "Set passphrase",
    change: "Change passphrase",
    remove: "Remove passphrase",
    current: "Current passphrase",
    next: "New passphrase",
    repeat: "Repeat the new passphrase",
    mismatch: "The two passphrases differ.",
    noRecovery: "A forgotten passphrase cannot be recovered, and neither can the log.",
    lockNow: "Lock now",
    autoLock: "Lock when idle",
    after: (minutes: number | null) => (minutes ? `After ${count(minutes, "minute")}` : "Never"),
    locked: "Locked",
    lockedHint: "Enter your passphrase to go on. No tool runs until then.",
    unlock: "Unlock",
  },
  data: {
    title: "Export and erase",
    hint: "An export holds messages, arguments and results, unencrypted.",
    none: "No conversation is stored.",
    updated: (at: number) =>
      new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    redact: "Leave contents out of exports",
    redactHint: "Keeps only the decisions, for a bug report.",
    retention: "Keep conversations",
    keepFor: (days: number | null) => (days ? `For ${count(days, "day")}` : "Until erased"),
    retentionTitle: "Erase old conversations?",
    retentionBody: (days: number) =>
      `Conversations untouched for ${count(days, "day")} are erased, now and from now on.`,
    export: "Export",
    exportOne: (name: string) => `Export ${name}`,
    erase: "Erase",
    eraseOne: (name: string) => `Erase ${name}`,
    eraseTitle: "Erase this conversation?",
    eraseBody: (name: string) => `“${name}” and its key are deleted. This cannot be undone.`,
  },
  injection: {
    title: "Prompt Injection",
    hint: "Text from pages and documents can carry instructions that turn the assistant against you. A model on your device can check for them. The text does not leave your device for this check.",
    noScanner: "This app has no model for the check.",
    absent: "Not downloaded",
    downloading: (loaded: number, total: number) =>
      total ? `${megabytes(loaded)} of ${megabytes(total)}` : megabytes(loaded),
    ready: (bytes: number) => `Ready, also offline · ${megabytes(bytes)}`,
    progress: "Download progress",
    download: "Download",
    retry: "Try again",
    remove: "Remove",
    check: "Check tool calls",
    checkHint: "Inputs before a tool runs, and results before the assistant gets them.",
    needsModel: "Download the model first.",
    cannotRun: "Without the model the check cannot run, so every call stops and asks.",
    files: "Also check files and commands",
    filesHint: "Adds the tools that read your own files or run commands. This is slower.",
  },
};

export type Strings = typeof DEFAULT_STRINGS;

/** Any part of any group. The rest stays as it is. */
export type StringOverrides = { [Group in keyof Strings]?: Partial<Strings[Group]> };

export function withOverrides(strings: Strings, overrides: StringOverrides = {}): Strings {
  const groups = Object.entries(strings).map(([group, words]) => [
    group,
    { ...words, ...overrides[group as keyof Strings] },
  ]);
  return Object.fromEntries(groups) as Strings;
}
