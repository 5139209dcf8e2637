import { describe, expect, test } from "vitest";
import {
  CAUTIOUS_RECORD,
  OFFICE_RECORDS,
  parseRecord,
  TALOS_RECORDS,
  type ToolRecord,
} from "../../catalog/index.ts";
import { RECORDS } from "../support/records.ts";

function tally(values: (record: ToolRecord) => string | readonly string[]) {
  const counts: Record<string, number> = {};
  for (const value of [...TALOS_RECORDS.values()].flatMap(values))
    counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

function named(records: typeof TALOS_RECORDS, holds: (record: ToolRecord) => unknown) {
  return [...records].flatMap(([name, record]) => (holds(record) ? name : [])).sort();
}

describe("the TALOS records", () => {
  test("have the published totals", () => {
    expect(TALOS_RECORDS.size).toBe(71);
    expect(tally(({ powers }) => powers)).toEqual({ read: 22, write: 51, outbound: 14 });
    expect(tally(({ risk }) => risk)).toEqual({ R0: 4, R1: 36, R2: 26, R3: 4, R4: 1 });
    expect(tally(({ reversibility }) => reversibility)).toEqual({
      "read-only": 14,
      reversible: 42,
      compensable: 2,
      irreversible: 13,
    });
  });

  test("carry the source's marks", () => {
    const marks = ["readsPrivateData", "readsUntrustedContent", "canTransmit"] as const;
    const counts = marks.map((mark) => named(TALOS_RECORDS, (record) => record[mark]).length);
    expect(counts).toEqual([45, 19, 14]);
  });

  test("let a grant hold for exactly three, and make five ask every time", () => {
    expect(named(TALOS_RECORDS, (record) => record.grantHolds)).toEqual([
      "app_azione",
      "device_screen_drive",
      "web_search",
    ]);
    expect(named(TALOS_RECORDS, (record) => record.alwaysAsks)).toEqual([
      "app_azione",
      "device_notification_reply",
      "device_screen_drive",
      "library_context_policy_update",
      "local_model_download",
    ]);
  });
});

describe("the office records", () => {
  test("start in ask exactly when they write, send, share or delete", () => {
    const asking = named(OFFICE_RECORDS, (record) => record.defaultMode === "ask");
    expect(asking).toEqual(named(OFFICE_RECORDS, (record) => record.reversibility !== "read-only"));
    expect(asking).toEqual(expect.arrayContaining(["mail_send", "drive_share", "drive_delete"]));
  });

  test("treat mail, events and files as private and untrusted", () => {
    for (const name of ["mail_read", "mail_search", "calendar_search", "drive_read"]) {
      const marks = { readsPrivateData: true, readsUntrustedContent: true };
      expect(OFFICE_RECORDS.get(name)).toMatchObject(marks);
    }
  });

  test("name every argument that addresses someone", () => {
    const addressed = named(OFFICE_RECORDS, (record) => record.destinations);
    expect(addressed.map((name) => `${name}: ${OFFICE_RECORDS.get(name)?.destinations}`)).toEqual([
      "calendar_create_event: attendees",
      "drive_share: email",
      "mail_forward: to,cc,bcc",
      "mail_send: to,cc,bcc",
    ]);
  });
});

test("every ready record is sound and in normal form", () => {
  for (const [name, record] of [...TALOS_RECORDS, ...OFFICE_RECORDS]) {
    expect(name).toMatch(/^[a-z]+(_[a-z]+)+$/);
    expect(parseRecord(name, record)).toEqual(record);
  }
});

test("the cautious default assumes the worst", () => {
  expect(CAUTIOUS_RECORD).toEqual({
    powers: ["read", "write", "outbound"],
    risk: "R3",
    reversibility: "irreversible",
    readsPrivateData: true,
    readsUntrustedContent: true,
    canTransmit: true,
  });
});

describe("parseRecord", () => {
  test("adds the outbound power to a tool that can transmit, orders powers and drops a name", () => {
    const parsed = parseRecord("a", { ...RECORDS.send, name: "a", powers: ["write", "read"] });
    expect(parsed).toEqual({ ...RECORDS.send, powers: ["read", "write", "outbound"] });
  });

  test.each([
    { defaultMode: "off", kind: "files" },
    { defaultMode: "ask", kind: "commands", mustBeSure: true, mayDeclareOwn: true },
    { destinations: [] },
  ])("keeps %j", (fields) => {
    expect(parseRecord("a", { ...RECORDS.clock, ...fields })).toMatchObject(fields);
  });

  test.each([
    [{ powers: [] }, "contradicts itself: it declares no power"],
    [{ powers: ["write"] }, "contradicts itself: it is read-only but has the write power"],
    [
      { powers: ["outbound"] },
      "contradicts itself: it has the outbound power but canTransmit is false",
    ],
    [{ destinations: ["to"] }, "contradicts itself: it has destinations but canTransmit is false"],
    [{ risk: "R5" }, "is not valid: risk must be one of R0, R1, R2, R3, R4"],
    [{ defaultMode: "auto" }, "is not valid: defaultMode must be one of ask, off"],
    [{ canTransmit: undefined }, "is not valid: canTransmit must be of type boolean"],
    [{ destinations: [1] }, "is not valid: destinations.0 must be of type string"],
    [{ alwaysAsk: true, Kind: 1 }, "is not valid: unknown field alwaysAsk, Kind"],
  ])("refuses %j", (fields, cause) => {
    expect(() => parseRecord("a", { ...RECORDS.clock, ...fields })).toThrow(
      expect.objectContaining({
        name: "GateError",
        code: "INVALID_TOOL",
        message: `The record of "a" ${cause}.`,
      }),
    );
  });

  test.each([null, "R1", 5])("refuses %j", (value) => {
    expect(() => parseRecord("a", value)).toThrow('The record of "a" is not valid');
  });
});
