import {
  DEFAULT_SETTINGS,
  type Preferences,
  type Settings,
  toolSetting,
} from "../catalog/settings.ts";
import { POWERS, type Power, type PowerAnswer } from "../catalog/vocabulary.ts";
import type { EventOf, FORMAT_VERSION, ToolChanges, Unstamped } from "./events.ts";
import { canonicalJson } from "./json.ts";

/** The events of the settings stream, which never leaves the device. */
export type SettingsEvent =
  | EventOf<"log.damaged">
  | ({ v: typeof FORMAT_VERSION; at: number } & (
      | { type: "power.chosen"; power: Power; answer: PowerAnswer }
      | { type: "modes.chosen"; tools: ToolChanges }
      | { type: "preferences.chosen"; preferences: Partial<Omit<Preferences, "powers">> }
      | { type: "conversation.erased"; stream: string }
    ));

export interface SettingsState {
  /** The number of events so far. */
  version: number;
  settings: Settings;
}

export const NEW_SETTINGS: SettingsState = { version: 0, settings: DEFAULT_SETTINGS };

export function withToolChanges(tools: Settings["tools"], changes: ToolChanges): Settings["tools"] {
  if (changes.length === 0) return tools;
  const next = new Map(Object.entries(tools));
  for (const [tool, setting] of changes) {
    if (setting) next.set(tool, setting);
    else next.delete(tool);
  }
  return Object.fromEntries(next);
}

/** A lost row may have been a revocation, so all that lets a call run unasked is withdrawn. */
function cautious(settings: Settings): Settings {
  const powers = { ...settings.powers };
  for (const power of POWERS) if (powers[power] === "allow") powers[power] = "ask";
  const tools = Object.entries(settings.tools).filter(([, { mode }]) => mode !== "auto");
  return {
    ...settings,
    powers,
    protection: "standard",
    approvalDuration: "message",
    retentionDays: null,
    tools: Object.fromEntries(tools),
  };
}

function changed(settings: Settings, event: SettingsEvent): Settings {
  switch (event.type) {
    case "power.chosen":
      return { ...settings, powers: { ...settings.powers, [event.power]: event.answer } };
    case "modes.chosen":
      return { ...settings, tools: withToolChanges(settings.tools, event.tools) };
    case "preferences.chosen":
      return { ...settings, ...event.preferences };
    case "conversation.erased":
      return settings;
    case "log.damaged":
      return cautious(settings);
  }
}

export function evolveSettings(
  { version, settings }: SettingsState,
  event: SettingsEvent,
): SettingsState {
  return { version: version + 1, settings: changed(settings, event) };
}

/** Copies that are known to match, so that an unchanged call compares nothing. */
const matched = new WeakMap<Settings, Settings>();

/** The event that brings a conversation's copy of the settings up to date, if it is not. */
export function observation(
  copy: Settings,
  { version, settings }: SettingsState,
): Unstamped<EventOf<"settings.observed">> | undefined {
  if (matched.get(copy) === settings) return undefined;
  const { tools: present, ...preferences } = settings;
  const tools: ToolChanges = [];
  for (const tool of new Set([...Object.keys(copy.tools), ...Object.keys(present)])) {
    const before = toolSetting(copy, tool);
    const now = toolSetting(settings, tool);
    if (before?.mode !== now?.mode || before?.fingerprint !== now?.fingerprint)
      tools.push([tool, now ?? null]);
  }
  if (
    tools.length > 0 ||
    canonicalJson({ ...copy, tools: undefined }) !== canonicalJson(preferences)
  ) {
    return { type: "settings.observed", version, preferences, tools };
  }
  matched.set(copy, settings);
  return undefined;
}
