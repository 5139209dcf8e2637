import { expect, test } from "vitest";
import * as z from "zod/mini";
import { describeIssues, messageOf } from "../../catalog/errors.ts";

const cycle: any = {};
cycle.self = cycle;

test.each([
  [new Error("no disk"), "no disk"],
  ["no disk", "no disk"],
  [{ status: 500, message: 5 }, '{"status":500,"message":5}'],
  [undefined, "undefined"],
  [null, "null"],
  [cycle, "an error without text"],
])("anything thrown has a text: %#", (thrown, text) => {
  expect(messageOf(thrown)).toBe(text);
});

test("a fault without a field or a kind still gets words", () => {
  const { error } = z.number().check(z.positive()).safeParse(0);
  expect(describeIssues(error!.issues)).toBe("the value is not valid");
  expect(describeIssues([])).toBe("the value is not valid");
});
