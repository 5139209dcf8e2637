import type { Postcondition, Premise, ToolRecord } from "toolgate";
import { TALOS_RECORDS } from "toolgate/catalog";

export function presentIf(found: unknown): Premise {
  return found ? "present" : "absent";
}

export function heldIf(holds: unknown): Postcondition {
  return holds ? "held" : "failed";
}

/** A tool's TALOS record, with what depends on this app's parameters. */
export function talosRecord(name: string, extra: Partial<ToolRecord>): ToolRecord {
  return { ...(TALOS_RECORDS.get(name) as ToolRecord), ...extra };
}
