import * as z from "zod/mini";
import type { ToolRecord } from "./record.ts";
import {
  APPROVAL_DURATIONS,
  MODES,
  type Mode,
  POWER_ANSWERS,
  POWERS,
  PROTECTIONS,
} from "./vocabulary.ts";

export const toolSettingSchema = z.object({
  mode: z.enum(MODES),
  /** With mode `auto`: the version of the tool that was granted. */
  fingerprint: z.optional(z.string()),
});

export const preferencesSchema = z.object({
  powers: z.record(z.enum(POWERS), z.enum(POWER_ANSWERS)),
  protection: z.enum(PROTECTIONS),
  approvalDuration: z.enum(APPROVAL_DURATIONS),
  injectionCheck: z.boolean(),
  checkFilesAndCommands: z.boolean(),
  /** Conversations untouched for longer are erased. Null keeps them. */
  retentionDays: z.nullable(z.number().check(z.positive())),
  autoLockMinutes: z.nullable(z.number().check(z.positive())),
});

export type ToolSetting = z.infer<typeof toolSettingSchema>;
export type Preferences = z.infer<typeof preferencesSchema>;

export interface Settings extends Preferences {
  /** By tool name. Read it with `toolSetting`, since `toString` is a name like any other. */
  tools: Readonly<Record<string, ToolSetting>>;
}

export const DEFAULT_SETTINGS: Settings = {
  powers: { read: "ask", write: "ask", outbound: "ask", execute: "ask" },
  protection: "standard",
  approvalDuration: "message",
  injectionCheck: false,
  checkFilesAndCommands: false,
  retentionDays: null,
  autoLockMinutes: null,
  tools: {},
};

export function toolSetting(settings: Settings, tool: string): ToolSetting | undefined {
  return Object.hasOwn(settings.tools, tool) ? settings.tools[tool] : undefined;
}

/** The person's choice, else the record's default. Without either, a tool follows its powers. */
export function modeOf(settings: Settings, tool: string, record: ToolRecord): Mode | undefined {
  return toolSetting(settings, tool)?.mode ?? record.defaultMode;
}

/** The tools with an "Always allow" grant, in a fixed order. */
export function grantsOf(settings: Settings): string[] {
  return Object.keys(settings.tools)
    .filter((tool) => settings.tools[tool]?.mode === "auto")
    .sort();
}

/** A fingerprint is one digest for each of these, joined by dots. */
export const TOOL_PARTS = ["record", "parameters", "source"] as const;
export type ToolPart = (typeof TOOL_PARTS)[number];

/** What has changed in a tool since it was granted. Empty when the grant holds. */
export function changedParts(granted: string | undefined, present: string): ToolPart[] {
  if (granted === present) return [];
  const before = granted?.split(".");
  const now = present.split(".");
  return TOOL_PARTS.filter((_, part) => before === undefined || before[part] !== now[part]);
}

/** Whether the injection check applies to this tool's arguments and results. */
export function isScanned(settings: Settings, record: ToolRecord): boolean {
  return settings.injectionCheck && (!record.kind || settings.checkFilesAndCommands);
}
