import type { Preferences, Settings } from "../../catalog/settings.ts";
import type { Mode } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import { withToolChanges } from "../../machines/settings-state.ts";

/** Settings to suppose. What is left out stays as it is. */
export interface SettingsChanges extends Partial<Omit<Preferences, "powers">> {
  powers?: Partial<Preferences["powers"]>;
  /** Modes by tool name. Null makes a tool follow its powers. */
  tools?: Readonly<Record<string, Mode | null>>;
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
