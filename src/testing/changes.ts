import * as z from "zod/mini";
import { describeIssues } from "../../catalog/errors.ts";
import { type Preferences, preferencesSchema, type Settings } from "../../catalog/settings.ts";
import { MODES, type Mode, POWER_ANSWERS, POWERS } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import { withToolChanges } from "../../machines/settings-state.ts";
import { expect } from "../input.ts";

/** Settings to suppose. What is left out stays as it is. */
export interface SettingsChanges extends Partial<Omit<Preferences, "powers">> {
  powers?: Partial<Preferences["powers"]>;
  /** Modes by tool name. Null makes a tool follow its powers. */
  tools?: Readonly<Record<string, Mode | null>>;
}

const changesSchema = z.partial(
  z.strictObject({
    ...preferencesSchema.shape,
    powers: z.partialRecord(z.enum(POWERS), z.optional(z.enum(POWER_ANSWERS))),
    tools: z.record(z.string(), z.unknown()),
  }),
);

/** Also takes a tool's entry as `settings.get()` gives it: `{ mode: "ask" }`. */
export function parseChanges(value: unknown): SettingsChanges {
  const { data, error } = changesSchema.safeParse(value);
  expect(!error, `these are not valid settings: ${error && describeIssues(error.issues)}.`);
  // From the raw value, because zod drops a tool named `__proto__`.
  const modes = Object.entries(Object(value).tools ?? {}).map(([name, entry]) => {
    const mode = Object(entry).mode ?? entry;
    expect(
      mode === null || MODES.includes(mode),
      `the mode of "${name}" must be one of ${MODES.join(", ")}, or null.`,
    );
    return [name, mode];
  });
  return { ...data, tools: Object.fromEntries(modes) };
}

/** The settings to decide one call by. `auto` grants the tool in the version that was called. */
export function withChanges(
  settings: Settings,
  { powers, tools = {}, ...preferences }: SettingsChanges,
  { name, fingerprint }: Call,
): Settings {
  const mode = Object.hasOwn(tools, name) ? tools[name] : undefined;
  return {
    ...settings,
    ...defined(preferences),
    powers: { ...settings.powers, ...defined(powers) },
    tools: withToolChanges(
      settings.tools,
      mode === undefined ? [] : [[name, mode && { mode, fingerprint }]],
    ),
  };
}

function defined(fields: object = {}): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
