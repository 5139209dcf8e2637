import { expect, test } from "vitest";
import { replay } from "../../machines/index.ts";
import { recordedLog } from "../support/recorded.ts";

const log = await recordedLog();

test("replay gives the taint, the grants and each call's code, and leaves the events alone", () => {
  const events = JSON.parse(JSON.stringify(log));
  expect(replay(events)).toMatchObject({
    taint: { privateData: ["contacts"], untrustedContent: ["page"] },
    grants: ["note"],
    calls: [
      { id: "contacts", tool: "contacts", asked: false, code: null },
      { id: "page", asked: false, code: null },
      { id: "send", asked: true, code: "TALOS_TOOL_DECLINED" },
      { id: "note", asked: true, code: null },
    ],
  });
  expect(events).toEqual(log);
});

test("it never decides again, so other rules cannot rewrite history", () => {
  const powers = { read: "deny", write: "deny", outbound: "deny", execute: "deny" };
  const denying = log.map((event) =>
    event.preferences ? { ...event, preferences: { ...event.preferences, powers } } : event,
  );
  expect(replay(denying)).toEqual(replay(log));
});

test.each([
  ["call.asked", "TALOS_TOOL_AWAITING_AUTHORIZATION"],
  ["call.started", "TALOS_TOOL_EFFECT_UNKNOWN"],
])("a log that ends at %s says what is true so far", (last, code) => {
  const cut = log.slice(0, log.findLastIndex(({ type }) => type === last) + 1);
  expect(replay(cut).calls.at(-1)).toMatchObject({ id: "note", code });
});

test.each([
  [{ v: 1, at: 0, type: "grant.revoked" }, "INVALID_LOG"],
  [{ v: 1, at: 0, type: "call.started", call: 3 }, "INVALID_LOG"],
  [{ v: 2, at: 0, type: "log.imported" }, "NEWER_FORMAT"],
  [null, "INVALID_LOG"],
])("the event %j is an error with its position, and is never skipped", (event, code) => {
  const message = expect.stringContaining(`Event ${log.length + 1}`);
  expect(() => replay([...log, event])).toThrow(expect.objectContaining({ code, message }));
});
