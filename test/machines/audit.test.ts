import { describe, expect, test } from "vitest";
import { audit, type WhatIf } from "../../machines/index.ts";
import { recordedLog } from "../support/recorded.ts";

const log = await recordedLog();
const [CONTACTS, PAGE, SEND] = [1, 2, 3];

function edited(type: string, call: number, changes: object) {
  const index = log.findIndex((event) => event.type === type && event.call === call);
  return { position: index + 1, events: log.with(index, { ...log[index], ...changes }) };
}

test("a sound log has no difference", () => {
  expect(audit(log)).toEqual([]);
});

describe("an audit names the first place where the log and the rules part", () => {
  test.each([
    [
      "a card that was skipped",
      "call.asked",
      SEND,
      { type: "call.permitted" },
      /says run.*say ask/,
    ],
    ["a reason that was dropped", "call.asked", SEND, { reasons: [] }, /trifecta/],
    [
      "a finding that was ignored",
      "call.permitted",
      PAGE,
      { observed: { premise: "absent" } },
      /PREMISE_ABSENT/,
    ],
    ["a grant from a forced card", "call.answered", SEND, { answer: "always" }, /not offered/],
    ["a mark that was lost", "call.finished", PAGE, { marks: [] }, /untrustedContent/],
    [
      "an outcome that was changed",
      "call.finished",
      CONTACTS,
      { code: "TALOS_TOOL_FAILED" },
      /say success/,
    ],
  ])("%s", (_, type, call, changes, message) => {
    const { position, events } = edited(type, call, changes);
    expect(audit(events)[0]).toMatchObject({
      position,
      call: { number: call },
      message: expect.stringMatching(message),
    });
  });

  test("a start without an answer", () => {
    const { position, events } = edited("call.answered", SEND, { type: "call.started" });
    expect(audit(events)).toEqual([{ position, message: expect.stringContaining("call.started") }]);
  });

  test("a start that comes twice", () => {
    const index = log.findIndex(({ type }) => type === "call.started");
    expect(audit(log.toSpliced(index, 0, log[index]))).toMatchObject([{ position: index + 2 }]);
  });
});

describe("a what-if lists the calls that would have gone otherwise", () => {
  const changes = (whatIf: WhatIf) =>
    audit(log, whatIf).map(
      ({ call, recorded, expected }) => `${call?.id}: ${recorded?.verdict} → ${expected?.verdict}`,
    );
  const withPowers = (powers: object): WhatIf => ({
    settings: (settings) => ({ ...settings, powers: { ...settings.powers, ...powers } }),
  });

  test("none, when nothing that matters changes", () => {
    expect(changes({ settings: (same) => same, record: (_, same) => same })).toEqual([]);
    expect(changes({ settings: (it) => ({ ...it, protection: "trifecta-only" }) })).toEqual([]);
  });

  test("with other powers, once for each call", () => {
    expect(changes(withPowers({ write: "deny" }))).toEqual([
      "send: ask → refuse",
      "note: ask → refuse",
    ]);
    expect(changes(withPowers({ write: "allow", outbound: "allow" }))).toEqual(["note: ask → run"]);
  });

  test("with other records, whose marks reach later calls", () => {
    const record: WhatIf["record"] = (name, recorded) =>
      name === "page" ? { ...recorded!, readsUntrustedContent: false } : recorded;
    expect(changes({ ...withPowers({ write: "allow", outbound: "allow" }), record })).toEqual([
      "send: ask → run",
      "note: ask → run",
    ]);
  });

  test("without a tool", () => {
    const record: WhatIf["record"] = (name, recorded) => (name === "send" ? undefined : recorded);
    expect(changes({ record })).toEqual(["send: ask → refuse"]);
  });
});
