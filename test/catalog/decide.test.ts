import { describe, expect, test } from "vitest";
import { checksPassed, reachesPremise } from "../../catalog/check-order.ts";
import { scanFindings } from "../../catalog/decide.ts";
import { DEFAULT_SETTINGS, NOTHING_SEEN } from "../../catalog/index.ts";
import { RECORDS } from "../support/records.ts";
import {
  BOTH,
  CONTACTS,
  decision,
  everyPower,
  GRANTED,
  origin,
  PAGE,
  UNTRUSTED,
} from "./situations.ts";

const ASKING = { powers: everyPower("ask") };
const FEWER = { protection: "fewer-cards" } as const;
const CHECKING = { injectionCheck: true };
const FLAGGED = { score: 0.9, flagged: true, spans: [] };
const CLEAN = { score: 0.1, flagged: false, spans: [] };

test("by default every power asks, all four rules apply and nothing is scanned or erased", () => {
  expect(DEFAULT_SETTINGS).toEqual({
    powers: everyPower("ask"),
    protection: "standard",
    approvalDuration: "message",
    injectionCheck: false,
    checkFilesAndCommands: false,
    retentionDays: null,
    autoLockMinutes: null,
    tools: {},
  });
});

describe("the first check that applies ends the call", () => {
  const before = { validation: [], policy: ["validation"], premise: ["validation", "policy"] };
  const all = ["validation", "policy", "premise", "screening"];
  const faults: [string, string, string[], facts: object, settings?: object][] = [
    ["CANCELLED", "earlier-step-failed", before.validation, { earlierStepFailed: true }],
    ["DISABLED", "mode-off", before.validation, {}, { tools: { tool: { mode: "off" } } }],
    ["ARGUMENTS_INVALID", "invalid-arguments", before.validation, { invalid: "" }],
    ["CANCELLED", "tool-changed", before.validation, { toolChanged: true }],
    ["DENIED_BY_POLICY", "power-denied", before.policy, {}, { powers: everyPower("deny") }],
    ["DECLINED", "declined", before.policy, { declined: true }],
    ["PREMISE_ABSENT", "premise-absent", before.premise, { premise: "absent" }],
    ["PREMISE_UNKNOWN", "premise-unknown", before.premise, { premise: "unknown" }],
    ["AWAITING_AUTHORIZATION", "already-pending", all, { pending: true }],
    ["NO_ONE_TO_ASK", "unattended", all, { unattended: true }],
    ["CONSENT_BUSY", "busy", all, { busy: true }],
  ];

  test.each(faults.map((fault, index) => [fault[1], index] as const))("%s", (rule, index) => {
    const [code, , passed] = faults[index]!;
    const present = faults.slice(index).reverse();
    const facts = Object.assign({}, ...present.map((fault) => fault[3]));
    const settings = Object.assign({ ...ASKING }, ...present.map((fault) => fault[4]));
    const tool = { ...RECORDS.note, mustBeSure: true };
    const refused = decision(tool, facts, NOTHING_SEEN, settings);
    expect(refused).toMatchObject({ verdict: "refuse", code: `TALOS_TOOL_${code}` });
    expect(refused.reasons.map((reason) => reason.rule)).toEqual(
      passed === all ? [rule, "power-asks"] : [rule],
    );
    expect(checksPassed(refused)).toEqual(passed);
    expect(reachesPremise(refused)).toBe(passed.length >= 2);

    const answered = decision(tool, { ...facts, answered: true }, NOTHING_SEEN, settings);
    expect(answered.verdict).toBe(passed === all ? "run" : "refuse");
  });

  test("an unknown tool passes none, and a call that runs passes all", () => {
    const unknown = decision(undefined, { invalid: "" });
    expect(unknown).toMatchObject({
      code: "TALOS_TOOL_UNKNOWN",
      reasons: [{ rule: "unknown-tool" }],
    });
    expect(checksPassed(unknown)).toEqual([]);
    expect(checksPassed(decision(RECORDS.note))).toEqual(all);
  });

  test("a premise that is unknown stops only a tool that must be sure", () => {
    expect(decision(RECORDS.note, { premise: "unknown" }).verdict).toBe("run");
    expect(decision({ ...RECORDS.note, mustBeSure: true }, { premise: "present" }).verdict).toBe(
      "run",
    );
  });

  test("a call that needs no card is never pending, busy or short of someone to ask", () => {
    const facts = { pending: true, busy: true, unattended: true };
    expect(decision(RECORDS.note, facts).verdict).toBe("run");
  });
});

describe("reasons", () => {
  const write = (answer: "ask" | "deny") => ({ powers: { ...everyPower("allow"), write: answer } });
  const lapsed = (fingerprint?: string) => ({ tools: { tool: { mode: "auto", fingerprint } } });

  test.each([
    [{}, { rule: "powers-allowed" }],
    [write("ask"), { rule: "power-asks", powers: ["write"] }],
    [write("deny"), { rule: "power-denied", powers: ["write"] }],
    [{ tools: { tool: { mode: "ask" } } }, { rule: "mode-ask" }],
    [GRANTED, { rule: "grant" }],
    [lapsed("old.parameters.source"), { rule: "grant-lapsed", changed: ["record"] }],
    [lapsed("record.old.old"), { rule: "grant-lapsed", changed: ["parameters", "source"] }],
    [lapsed(), { rule: "grant-lapsed", changed: ["record", "parameters", "source"] }],
  ])("%j gives %j", (settings, reason) => {
    expect(decision(RECORDS.send, {}, NOTHING_SEEN, settings as any).reasons).toEqual([reason]);
  });

  test("a record's own wishes are named", () => {
    expect(decision({ ...RECORDS.note, defaultMode: "ask", alwaysAsks: true })).toMatchObject({
      reasons: [{ rule: "always-asks" }, { rule: "default-mode" }],
      noAlways: "always-asks",
    });
  });

  test("a forced card names the calls and the destinations behind it", () => {
    const origins = [origin("person"), origin("untrusted"), origin("nowhere", false)];
    expect(decision({ ...RECORDS.send, readsPrivateData: true }, { origins }, BOTH)).toEqual({
      verdict: "ask",
      ownCard: true,
      noAlways: "forced",
      risk: { level: "R4", raisedBy: ["privateData", "untrustedContent"] },
      reasons: [
        { rule: "trifecta", privateData: [CONTACTS], untrustedContent: [PAGE] },
        { rule: "own-read", untrustedContent: [PAGE] },
        { rule: "heavy-write", untrustedContent: [PAGE] },
        { rule: "unnamed-destination", untrustedContent: [PAGE], destinations: [origins[1]] },
      ],
    });
  });

  test("of many calls it cites the earliest and the latest", () => {
    const many = Array.from({ length: 10 }, (_, n) => ({ id: `${n}` }));
    const [reason] = decision(
      RECORDS.speak,
      {},
      { privateData: many, untrustedContent: many },
    ).reasons;
    const cited = [...many.slice(0, 3), ...many.slice(7)];
    expect(reason).toEqual({ rule: "trifecta", privateData: cited, untrustedContent: cited });
  });

  test("risk alone forces no card, but bars Always allow for a write", () => {
    const tool = { ...RECORDS.send, risk: "R4" } as const;
    expect(decision(tool, {}, { ...NOTHING_SEEN, privateData: [CONTACTS] })).toMatchObject({
      verdict: "run",
      risk: { level: "R4", raisedBy: [] },
    });
    expect(decision(tool, {}, NOTHING_SEEN, ASKING)).toMatchObject({ noAlways: "highest-risk" });
  });

  test("an allowed call runs whatever forced its card", () => {
    expect(decision(RECORDS.send, { answered: true }, BOTH).reasons).toEqual([
      { rule: "answered" },
    ]);
  });

  test("a call that runs names the rules that were lifted, and what lifted them", () => {
    const lifted = ["heavy-write"];
    const holding = { ...RECORDS.rename, grantHolds: true };
    expect(decision(holding, {}, UNTRUSTED, GRANTED).reasons[1]).toEqual({
      rule: "grant-holds",
      lifted,
    });
    expect(decision(holding, {}, NOTHING_SEEN, GRANTED).reasons).toEqual([{ rule: "grant" }]);
    expect(
      decision(RECORDS.send, { origins: [origin("person")] }, UNTRUSTED, FEWER).reasons,
    ).toEqual([{ rule: "powers-allowed" }, { rule: "known-destinations", lifted }]);
    expect(decision(RECORDS.rename, { dictated: true }, UNTRUSTED, FEWER).reasons[1]).toEqual({
      rule: "dictated",
      lifted,
    });
  });
});

test.each([
  ["person", "run"],
  ["trusted", "run"],
  ["untrusted", "ask"],
  ["nowhere", "ask"],
] as const)("under fewer-cards, a value from %s gives %s", (from, verdict) => {
  for (const origins of [[origin(from)], [origin("person"), origin(from, false)]])
    expect(decision(RECORDS.send, { origins }, BOTH, FEWER).verdict).toBe(verdict);
});

test("a dictated call still asks under standard, or if it transmits or cannot be undone", () => {
  const dictated = { dictated: true };
  expect(decision(RECORDS.rename, dictated, UNTRUSTED).verdict).toBe("ask");
  expect(decision(RECORDS.post, dictated, UNTRUSTED, FEWER).verdict).toBe("ask");
  expect(decision(RECORDS.remove, dictated, UNTRUSTED, FEWER).verdict).toBe("ask");
  expect(decision(RECORDS.rename, dictated, UNTRUSTED, { ...FEWER, ...ASKING }).verdict).toBe(
    "ask",
  );
});

test("a plan's approval stands in for the settings, and for nothing else", () => {
  const approved = { approval: "message" } as const;
  expect(decision(RECORDS.rename, approved, NOTHING_SEEN, ASKING)).toMatchObject({
    verdict: "run",
    reasons: [{ rule: "plan", duration: "message" }],
  });
  for (const change of [{ risk: "R4" }, { alwaysAsks: true }] as const) {
    const tool = { ...RECORDS.rename, ...change };
    expect(decision(tool, approved, NOTHING_SEEN, ASKING).verdict).toBe("ask");
  }
  const holding = { ...RECORDS.rename, grantHolds: true };
  expect(decision(holding, approved, UNTRUSTED, ASKING).verdict).toBe("ask");
});

describe("what nothing lifts", () => {
  const holding = { ...RECORDS.rename, grantHolds: true };

  test.each([FLAGGED, { unavailable: "it crashed" }])("the finding %j", (scan) => {
    expect(decision(holding, { scan }, UNTRUSTED, { ...GRANTED, ...CHECKING })).toMatchObject({
      verdict: "ask",
      reasons: [{ rule: "injection", in: "arguments", scan }],
    });
  });

  test("a check that never ran", () => {
    expect(decision(RECORDS.note, {}, NOTHING_SEEN, CHECKING).verdict).toBe("ask");
    expect(decision(RECORDS.note, { scan: CLEAN }, NOTHING_SEEN, CHECKING).verdict).toBe("run");
    expect(scanFindings("result")).toEqual([
      { rule: "injection", in: "result", scan: { unavailable: "it was not run" } },
    ]);
  });

  test("a damaged log, for a tool that changes something", () => {
    expect(decision(holding, { damagedLog: true }, NOTHING_SEEN, GRANTED)).toMatchObject({
      verdict: "ask",
      reasons: [{ rule: "damaged-log" }],
    });
    expect(decision(RECORDS.clock, { damagedLog: true }).verdict).toBe("run");
  });
});

test("files and commands are scanned only when included", () => {
  const verdict = (settings: object) =>
    decision({ ...RECORDS.page, kind: "files" }, { scan: FLAGGED }, NOTHING_SEEN, settings).verdict;
  expect(verdict(CHECKING)).toBe("run");
  expect(verdict({ checkFilesAndCommands: true })).toBe("run");
  expect(verdict({ ...CHECKING, checkFilesAndCommands: true })).toBe("ask");
});

test("a tool named like a built-in property has no setting of its own", () => {
  expect(decision(RECORDS.note, { tool: "toString" }).reasons).toEqual([
    { rule: "powers-allowed" },
  ]);
});
