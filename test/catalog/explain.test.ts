import { expect, test } from "vitest";
import {
  explain,
  explainNoAlways,
  explainOrigin,
  explainRisk,
  type Reason,
} from "../../catalog/index.ts";
import { reasonSchema } from "../../catalog/reasons.ts";
import { RECORDS } from "../support/records.ts";
import { BOTH, CONTACTS, decision, origin, PAGE } from "./situations.ts";

const untrustedContent = [PAGE];
const lifted = ["trifecta", "own-read", "heavy-write", "unnamed-destination"];
const SEEN = "This conversation has seen untrusted content (page)";

// biome-ignore format: a table, one reason a row
const WORDS: [rule: string, text: string, evidence?: object][] = [
  ["unknown-tool", "No tool has this name."],
  ["mode-off", "This tool is switched off."],
  ["invalid-arguments", "The arguments do not match the tool's parameters."],
  ["power-denied", "Your settings never allow tools to run code.", { powers: ["execute"] }],
  ["declined", "You have already declined this call since your last message."],
  ["premise-absent", "What the tool acts on is not there."],
  ["premise-unknown", "This tool must be sure of what it acts on, and that could not be checked."],
  ["tool-changed", "The tool changed after its card appeared."],
  ["earlier-step-failed", "An earlier step of the plan did not succeed."],
  ["already-pending", "The same call is already on the pending list."],
  ["unattended", "This call needs an answer, and no one is there to ask."],
  ["busy", "This call needs an answer, and another card is already waiting."],
  ["power-asks", "Your settings say to ask before tools read your things, create or change things or send anything off this device.", { powers: ["read", "write", "outbound"] }],
  ["mode-ask", "This tool is set to ask."],
  ["default-mode", "This tool asks until you change its mode."],
  ["grant-lapsed", "You chose “Always allow”, but since then this tool's security record and parameters changed.", { changed: ["record", "parameters"] }],
  ["grant-lapsed", "You chose “Always allow”, but since then this tool's server or description changed.", { changed: ["source"] }],
  ["always-asks", "This tool asks every time."],
  ["damaged-log", "Part of this conversation's log is unreadable, so this call may have run before."],
  ["trifecta", `${SEEN} and private data (contacts), and this tool can send data out.`, { untrustedContent, privateData: [CONTACTS] }],
  ["own-read", `${SEEN}, and this tool both reads private data and sends data out.`, { untrustedContent }],
  ["heavy-write", `${SEEN}, and this tool makes a change that is serious or cannot be undone.`, { untrustedContent }],
  ["unnamed-destination", `${SEEN}, and this call does not name where its data goes.`, { untrustedContent, destinations: [] }],
  ["unnamed-destination", `${SEEN}, and this call goes to “nowhere@example.com”, which you never wrote.`, { untrustedContent, destinations: [origin("nowhere")] }],
  ["injection", "Text in the result looks like a prompt injection (score 0.97).", { in: "result", scan: { score: 0.971, flagged: true, spans: [[0, 4]] } }],
  ["injection", "The injection check of the arguments could not run: no model is loaded.", { in: "arguments", scan: { unavailable: "no model is loaded" } }],
  ["powers-allowed", "Your settings allow everything that this tool needs."],
  ["grant", "You always allow this tool."],
  ["grant-holds", "For this tool, “Always allow” holds even after untrusted content.", { lifted }],
  ["known-destinations", "Every destination and address in this call came from you or from a trusted result.", { lifted }],
  ["dictated", "Your message spells out this very call, and it can be undone.", { lifted }],
  ["plan", "You approved the same step in a plan for this message.", { duration: "message" }],
  ["plan", "You approved this tool in a plan, and no untrusted content has come in.", { duration: "conversation" }],
  ["answered", "You allowed this call."],
];

test.each(WORDS)("%s: %s", (rule, text, evidence) => {
  const reason = { rule, ...evidence } as Reason;
  expect(reasonSchema.parse(reason)).toEqual(reason);
  expect(explain([reason])).toMatchObject([{ rule, text }]);
});

test("no rule is left out above", () => {
  const rules = reasonSchema._zod.propValues.rule;
  expect(new Set(WORDS.map(([rule]) => rule))).toEqual(rules);
});

test("each explanation lists the calls behind it, once each", () => {
  const reused = { ...PAGE, call: 9 };
  const attachment = { id: "attachment" };
  const paste = { id: "paste" };
  const untrustedContent = [PAGE, reused, attachment, paste];
  const [trifecta, plain] = explain([
    { rule: "trifecta", privateData: [PAGE], untrustedContent },
    { rule: "mode-ask" },
  ]);
  expect(trifecta?.sources).toEqual(untrustedContent);
  expect(trifecta?.text).toContain("(page, attachment and paste)");
  expect(plain?.sources).toEqual([]);
});

test("the trifecta lists the calls behind both marks", () => {
  expect(explain(decision(RECORDS.speak, {}, BOTH))[0]?.sources).toEqual([CONTACTS, PAGE]);
});

test("the call that first showed a destination is among them", () => {
  const origins = [{ ...origin("trusted"), source: CONTACTS }, origin("nowhere")];
  const explained = explain(decision(RECORDS.post, { origins }, BOTH));
  expect(explained.at(-1)?.sources).toEqual([PAGE, CONTACTS]);
});

test.each([
  [6, "“0”, “1”, “2”, “3”, “4” and “5”,"],
  [1_000, "“0”, “1”, “2”, “3”, “4” and 995 more,"],
])("a list of %i destinations stays readable", (length, listed) => {
  const origins = Array.from({ length }, (_, n) => ({
    ...origin("untrusted"),
    value: `${n}`,
    source: { id: `${n}` },
  }));
  const { text, sources } = explain(decision(RECORDS.post, { origins }, BOTH)).at(-1)!;
  expect(text).toContain(listed);
  expect(sources).toHaveLength(7);
});

test("origins, raised risk and a missing Always allow have words too", () => {
  expect(explainOrigin(origin("person"))).toBe("You wrote this.");
  expect(explainOrigin(origin("trusted"))).toBe("From a trusted result.");
  expect(explainOrigin({ ...origin("untrusted"), source: PAGE })).toBe(
    "First seen in untrusted content (page).",
  );
  expect(explainOrigin(origin("nowhere"))).toMatch(/^You never wrote this/);

  expect(explainRisk({ level: "R1", raisedBy: [] })).toBeUndefined();
  expect(explainRisk({ level: "R4", raisedBy: ["privateData", "untrustedContent"] })).toMatch(
    /^Raised to R4: .* private data and untrusted content\.$/,
  );
  expect(explainNoAlways("forced")).toMatch(/not offered: a safety rule/);
  expect(explainNoAlways("always-asks")).toMatch(/every time/);
  expect(explainNoAlways("highest-risk")).toMatch(/highest risk/);
});
