import { expect, test } from "vitest";
import { NOTHING_SEEN, planSteps, type Seen, type ToolRecord } from "../../catalog/index.ts";
import { approvalReach } from "../../catalog/plans.ts";
import { RECORDS } from "../support/records.ts";
import { decision, everyPower, PRIVATE, UNTRUSTED } from "./situations.ts";

const { clock, note, rename, remove, speak } = RECORDS;

function planOf(turn: (ToolRecord | undefined)[], seen: Seen = NOTHING_SEEN) {
  const powers = { ...everyPower("ask"), read: "allow" } as const;
  const steps = turn.map((record) => ({
    record,
    decision: decision(record, {}, seen, { powers }),
  }));
  return planSteps(steps).map(({ record }) => record);
}

test("two steps that ask are a plan once one reaches R2 or cannot be undone", () => {
  const lasting = { ...note, reversibility: "irreversible" } as const;
  expect(planOf([note, note])).toEqual([]);
  expect(planOf([note, rename])).toEqual([note, rename]);
  expect(planOf([lasting, note])).toEqual([lasting, note]);
});

test("it is the effective risk that counts", () => {
  expect(planOf([note, speak])).toEqual([]);
  expect(planOf([note, speak], PRIVATE)).toEqual([note, speak]);
});

test("steps that run, are refused or keep their own card neither join nor make a plan", () => {
  const apart = [
    clock,
    undefined,
    { ...remove, risk: "R4" },
    { ...remove, alwaysAsks: true },
  ] as const;
  expect(planOf([...apart, rename])).toEqual([]);
  expect(planOf([...apart, note, note])).toEqual([]);
  expect(planOf([note, ...apart, rename])).toEqual([note, rename]);
  expect(planOf([rename, remove], UNTRUSTED)).toEqual([]);
});

test.each([
  ["rename", "message", NOTHING_SEEN, "message"],
  ["remove", "message", NOTHING_SEEN, undefined],
  ["remove", "conversation", PRIVATE, "conversation"],
  ["rename", "conversation", UNTRUSTED, "message"],
  ["remove", "conversation", UNTRUSTED, undefined],
] as const)("an approval of %s for the %s, case %#", (tool, duration, seen, reach) => {
  expect(approvalReach(RECORDS[tool], duration, seen)).toBe(reach);
});
