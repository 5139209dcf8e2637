import { expect, test } from "vitest";
import {
  DEFAULT_SETTINGS,
  grantsOf,
  preferencesSchema,
  toolSettingSchema,
} from "../../catalog/settings.ts";
import { trifectaWarning } from "../../catalog/trifecta-warning.ts";
import { RECORDS } from "../support/records.ts";

function tools(...names: (keyof typeof RECORDS)[]) {
  return names.map((name) => ({ name, record: RECORDS[name] }));
}

test("the grants are the tools on auto, in a fixed order", () => {
  const modes = { b: { mode: "auto" }, c: { mode: "ask" }, a: { mode: "auto" } } as const;
  expect(grantsOf({ ...DEFAULT_SETTINGS, tools: modes })).toEqual(["a", "b"]);
});

test("stored settings are read back whole", () => {
  const { tools: _, ...preferences } = DEFAULT_SETTINGS;
  expect(preferencesSchema.parse(preferences)).toEqual(preferences);
  const grant = { mode: "auto", fingerprint: "a.b.c" };
  expect(toolSettingSchema.parse(grant)).toEqual(grant);
});

test("the warning lists every transmitter when a change covers all three marks", () => {
  const all = tools("contacts", "page", "send", "speak");
  expect(trifectaWarning(tools("contacts", "send", "speak"), all)).toEqual(["send", "speak"]);
  expect(trifectaWarning(tools("inbox"), tools("inbox", "send"))).toEqual(["send"]);
});

test("there is no warning while a mark is missing, or once all were covered before", () => {
  expect(trifectaWarning([], tools("contacts", "send"))).toEqual([]);
  expect(trifectaWarning([], tools("page", "send"))).toEqual([]);
  expect(trifectaWarning([], tools("inbox", "remove"))).toEqual([]);
  expect(trifectaWarning(tools("inbox", "send"), tools("inbox", "send", "speak"))).toEqual([]);
});
