import { decide } from "../catalog/decide.ts";
import {
  changedParts,
  DEFAULT_SETTINGS,
  grantsOf,
  modeOf,
  type Preferences,
  type Settings,
  toolSetting,
} from "../catalog/settings.ts";
import { NOTHING_SEEN } from "../catalog/taint.ts";
import { trifectaWarning } from "../catalog/trifecta-warning.ts";
import {
  APPROVAL_DURATIONS,
  MODES,
  type Mode,
  POWER_ANSWERS,
  POWERS,
  PROTECTIONS,
} from "../catalog/vocabulary.ts";
import type { ToolChanges } from "../machines/events.ts";
import type {
  GateSettings,
  RegisteredTool,
  ToolRegistry,
  TrifectaWarning,
  Unsubscribe,
} from "./api.ts";
import { expect, expectOneOf } from "./input.ts";
import { applyRetention } from "./runtime/archive.ts";
import type { Runtime } from "./runtime/runtime.ts";

export interface SettingsHost {
  tools: ToolRegistry;
  /** Undefined while locked or closed. */
  current(): Runtime | undefined;
  /** Throws while locked or closed. */
  runtime(): Runtime;
  subscribe(listener: () => void): Unsubscribe;
}

function expectPeriod(value: number | null, what: string): void {
  expect(
    value === null || (Number.isFinite(value) && value > 0),
    `${what} must be a number above zero, or null.`,
  );
}

export function createSettings({ tools, current, runtime, subscribe }: SettingsHost): GateSettings {
  const get = (): Settings => current()?.settings.state.settings ?? DEFAULT_SETTINGS;

  function registered(name: string): RegisteredTool {
    const tool = tools.get(name);
    expect(tool, `There is no tool named "${name}".`);
    return tool;
  }

  function warningFor(settings: Settings, tool: RegisteredTool): TrifectaWarning | undefined {
    const enabled = tools
      .list()
      .filter(({ name, record }) => modeOf(settings, name, record) !== "off");
    const transmitters = trifectaWarning(enabled, [...enabled, tool]);
    return transmitters.length > 0 ? { transmitters } : undefined;
  }

  async function choose(preferences: Partial<Omit<Preferences, "powers">>): Promise<void> {
    const { journal, settings } = runtime();
    await journal.commit((tx) => tx.emit(settings, { type: "preferences.chosen", preferences }));
  }

  function modeChanges(
    settings: Settings,
    tool: RegisteredTool,
    mode: Mode | null,
    keep: readonly string[],
  ): { changes: ToolChanges; warning?: TrifectaWarning } {
    const setting = mode && (mode === "auto" ? { mode, fingerprint: tool.fingerprint } : { mode });
    const turnsOn = (mode ?? tool.record.defaultMode) !== "off";
    const warning = turnsOn ? warningFor(settings, tool) : undefined;
    const toAsk = warning?.transmitters.filter((name) => !keep.includes(name)) ?? [];
    const changes: ToolChanges = [
      [tool.name, setting],
      ...toAsk.map((name): ToolChanges[number] => [name, { mode: "ask" }]),
    ];
    return { changes, warning };
  }

  return {
    get,
    subscribe,
    powers: () =>
      POWERS.filter(
        (power) =>
          power !== "execute" || tools.list().some(({ record }) => record.powers.includes(power)),
      ),
    grants: () => grantsOf(get()),
    status(name) {
      const { record, fingerprint } = registered(name);
      const chosen = toolSetting(get(), name);
      const clean = { score: 0, flagged: false, spans: [] };
      return {
        mode: modeOf(get(), name, record),
        lapsed: chosen?.mode === "auto" && changedParts(chosen.fingerprint, fingerprint).length > 0,
        preview: decide(record, get(), NOTHING_SEEN, { tool: name, fingerprint, scan: clean }),
      };
    },
    warningFor: (name) => warningFor(get(), registered(name)),
    async setPower(power, answer) {
      expectOneOf(power, POWERS, "A power");
      expectOneOf(answer, POWER_ANSWERS, "A power's answer");
      const { journal, settings } = runtime();
      await journal.commit((tx) => tx.emit(settings, { type: "power.chosen", power, answer }));
    },
    async setMode(name, mode, { keep = [] } = {}) {
      if (mode !== null) expectOneOf(mode, MODES, "A mode");
      const tool = registered(name);
      const { journal, settings } = runtime();
      return journal.commit((tx) => {
        const { changes, warning } = modeChanges(tx.stateOf(settings).settings, tool, mode, keep);
        tx.emit(settings, { type: "modes.chosen", tools: changes });
        return warning ? { warning } : {};
      });
    },
    async revoke(name) {
      const { journal, settings } = runtime();
      // The grant may be one that another tab has only just saved.
      await journal.refresh(settings);
      await journal.commit((tx) => {
        const granted = toolSetting(tx.stateOf(settings).settings, name)?.mode === "auto";
        if (granted) tx.emit(settings, { type: "modes.chosen", tools: [[name, null]] });
      });
    },
    async setProtection(protection) {
      expectOneOf(protection, PROTECTIONS, "The protection");
      await choose({ protection });
    },
    async setApprovalDuration(approvalDuration) {
      expectOneOf(approvalDuration, APPROVAL_DURATIONS, "The approval duration");
      await choose({ approvalDuration });
    },
    async setInjectionCheck(injectionCheck) {
      expectOneOf(injectionCheck, [true, false], "The injection check");
      await choose({ injectionCheck });
    },
    async setCheckFilesAndCommands(checkFilesAndCommands) {
      expectOneOf(checkFilesAndCommands, [true, false], "Checking files and commands");
      await choose({ checkFilesAndCommands });
    },
    async setRetentionDays(retentionDays) {
      expectPeriod(retentionDays, "The retention");
      await choose({ retentionDays });
      await applyRetention(runtime());
    },
    async setAutoLockMinutes(autoLockMinutes) {
      expectPeriod(autoLockMinutes, "The auto-lock time");
      await choose({ autoLockMinutes });
    },
  };
}
