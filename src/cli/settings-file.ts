import * as z from "zod/mini";
import { describeIssues } from "../../catalog/errors.ts";
import { type Preferences, preferencesSchema, type Settings } from "../../catalog/settings.ts";
import { MODES, type Mode, POWER_ANSWERS, POWERS } from "../../catalog/vocabulary.ts";
import { audit, type Difference } from "../../machines/audit.ts";
import type { LogEvent } from "../../machines/events.ts";
import { withToolChanges } from "../../machines/settings-state.ts";
import { fileError, readDocument } from "./files.ts";

/** Some of the settings. What is left out stays as it is. */
export interface SettingsChanges extends Partial<Omit<Preferences, "powers">> {
  powers?: Partial<Preferences["powers"]>;
  /** By tool name. Null makes the tool follow its powers. */
  modes?: ReadonlyMap<string, Mode | null>;
}

const fileSchema = z.partial(
  z.strictObject({
    ...preferencesSchema.shape,
    powers: z.partialRecord(z.enum(POWERS), z.enum(POWER_ANSWERS)),
    tools: z.record(z.string(), z.unknown()),
  }),
);

/** Reads a partial `Settings`. A tool's entry is `"ask"`, `{ "mode": "ask" }` or null. */
export async function readSettings(file: string): Promise<SettingsChanges> {
  const { value } = await readDocument(file);
  const parsed = fileSchema.safeParse(value);
  if (!parsed.success)
    throw fileError(file, `these are not valid settings: ${describeIssues(parsed.error.issues)}.`);
  const { tools: _, ...preferences } = parsed.data;
  const modes = new Map<string, Mode | null>();
  // From the raw value, because zod drops a tool named `__proto__`.
  for (const [name, entry] of Object.entries(Object(value).tools ?? {})) {
    const mode = Object(entry).mode ?? entry;
    if (mode !== null && !MODES.includes(mode))
      throw fileError(file, `the mode of "${name}" must be one of ${MODES.join(", ")}, or null.`);
    modes.set(name, mode);
  }
  return { ...preferences, modes };
}

/** The decisions that would differ. `auto` grants each tool in the version that was called. */
export function whatIf(events: readonly LogEvent[], changes: SettingsChanges): Difference[] {
  const { powers, modes = new Map<string, Mode | null>(), ...preferences } = changes;
  const fingerprints = new Map<string, string>();
  function* watched(): Generator<LogEvent> {
    for (const event of events) {
      if (event.type === "call.proposed") fingerprints.set(event.name, event.fingerprint);
      yield event;
    }
  }
  const settings = (recorded: Settings): Settings => ({
    ...recorded,
    ...preferences,
    powers: { ...recorded.powers, ...powers },
    tools: withToolChanges(
      recorded.tools,
      [...modes].map(([name, mode]) => [
        name,
        mode && { mode, fingerprint: fingerprints.get(name) },
      ]),
    ),
  });
  return audit(watched(), { settings });
}
