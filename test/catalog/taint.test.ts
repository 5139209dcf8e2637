import { expect, test } from "vitest";
import { marksOf, NOTHING_SEEN, taintOf, withMarks } from "../../catalog/taint.ts";
import { RECORDS } from "../support/records.ts";
import { BOTH, CONTACTS, PAGE, PRIVATE } from "./situations.ts";

test("marks come in with their source, and leave the earlier state as it was", () => {
  expect(withMarks(PRIVATE, ["untrustedContent"], PAGE)).toEqual(BOTH);
  expect(withMarks(PRIVATE, [], PAGE)).toBe(PRIVATE);
  expect(taintOf(PRIVATE)).toEqual({ privateData: [CONTACTS.id], untrustedContent: false });
  expect(taintOf(BOTH).untrustedContent).toEqual([PAGE.id]);
});

test("a long conversation keeps its earliest and latest sources", () => {
  const ids = Array.from({ length: 100 }, (_, n) => `${n}`);
  const seen = ids.reduce((so, id) => withMarks(so, ["privateData"], { id }), NOTHING_SEEN);
  expect(taintOf(seen).privateData).toEqual([...ids.slice(0, 16), ...ids.slice(-16)]);
});

test("a result can add marks, and waive only untrusted content, only where its record permits", () => {
  const both = ["privateData", "untrustedContent"];
  const declaring = { ...RECORDS.inbox, mayDeclareOwn: true };
  expect(marksOf(RECORDS.contacts)).toEqual(["privateData"]);
  expect(marksOf(RECORDS.contacts, { added: ["untrustedContent"] })).toEqual(both);
  expect(marksOf(RECORDS.inbox, { own: true })).toEqual(both);
  expect(marksOf(declaring)).toEqual(both);
  expect(marksOf(declaring, { own: true })).toEqual(["privateData"]);
  expect(marksOf(declaring, { own: true, added: ["untrustedContent"] })).toEqual(both);
});
