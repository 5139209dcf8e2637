import { expect, test } from "vitest";
import { failure } from "../../catalog/codes.ts";
import { effectCode, MESSAGES, RESULT_CODES } from "../../catalog/index.ts";
import { RECORDS } from "../support/records.ts";

const FAILED = "TALOS_TOOL_FAILED";
const UNKNOWN = "TALOS_TOOL_EFFECT_UNKNOWN";
const NOT_HELD = "TALOS_TOOL_POSTCONDITION_FAILED";

test.each([
  // The ending; then the code for a read, for a write, and for a postcondition that failed.
  ["returned", null, null, NOT_HELD],
  ["threw", FAILED, UNKNOWN, NOT_HELD],
  ["changed-nothing", FAILED, FAILED, NOT_HELD],
  ["crashed", FAILED, UNKNOWN, NOT_HELD],
  // The tool may still be running, so the change may yet happen.
  ["abandoned", FAILED, UNKNOWN, UNKNOWN],
] as const)("the code of a tool that %s", (ending, read, write, notHeld) => {
  expect(effectCode(RECORDS.clock, ending, undefined)).toBe(read);
  expect(effectCode(RECORDS.note, ending, undefined)).toBe(write);
  expect(effectCode(RECORDS.note, ending, "failed")).toBe(notHeld);
  expect(effectCode(RECORDS.note, ending, "held")).toBe(null);
  expect(effectCode(RECORDS.note, ending, "unknown")).toBe(UNKNOWN);
});

test("each code has its own message, which starts with whether the tool ran", () => {
  const ran = [FAILED, UNKNOWN, NOT_HELD, "TALOS_TOOL_RESULT_WITHHELD"];
  expect(new Set(Object.values(MESSAGES)).size).toBe(17);
  for (const code of RESULT_CODES) {
    const start = ran.includes(code) ? /^The tool (ran|did run)/ : /^The tool (did|has) not run/;
    expect(MESSAGES[code]).toMatch(start);
  }
});

test.each(["DECLINED", "DENIED_BY_POLICY", "DISABLED"] as const)(
  "%s forbids any detour",
  (code) => {
    expect(MESSAGES[`TALOS_TOOL_${code}`]).toMatch(/Do not retry.*same end another way/);
  },
);

test("details follow the fixed message", () => {
  const message = MESSAGES[FAILED];
  expect(failure("a", FAILED)).toEqual({ callId: "a", ok: false, code: FAILED, message });
  expect(failure("a", FAILED, "no disk")).toMatchObject({ message: `${message} Details: no disk` });
});
