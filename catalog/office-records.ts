import type { ToolRecord } from "./record.ts";
import { PRIVATE, recordsByName, TRANSMITS, UNTRUSTED } from "./record-groups.ts";

const ASKS = { defaultMode: "ask" } as const;

/**
 * Ready records for mail, calendar and drive tools. Those that write, send, share or delete start
 * in ask. Pass one as a tool's `security`; no tool takes one by its name.
 */
export const OFFICE_RECORDS: ReadonlyMap<string, ToolRecord> = /* @__PURE__ */ officeRecords();

// biome-ignore format: a table, one group a row
function officeRecords(): ReadonlyMap<string, ToolRecord> {
  return recordsByName([
    [["read"], "R1", "read-only", PRIVATE, ["contacts_search", "calendar_free_busy"]],
    [["read"], "R1", "read-only", { ...PRIVATE, ...UNTRUSTED }, [
      "mail_search", "mail_read", "calendar_search", "calendar_get_event", "drive_search", "drive_read",
    ]],
    [["write"], "R1", "reversible", ASKS, ["mail_draft", "mail_label", "drive_create"]],
    [["write"], "R2", "reversible", ASKS, ["mail_trash", "drive_update", "drive_move", "drive_trash"]],
    [["write"], "R2", "irreversible", ASKS, ["mail_delete", "drive_delete"]],
    [["write", "outbound"], "R3", "irreversible", { ...TRANSMITS, ...ASKS, destinations: ["to", "cc", "bcc"] }, [
      "mail_send",
    ]],
    [["read", "write", "outbound"], "R3", "irreversible", { ...PRIVATE, ...TRANSMITS, ...ASKS, destinations: ["to", "cc", "bcc"] }, [
      "mail_forward",
    ]],
    [["write", "outbound"], "R3", "compensable", { ...TRANSMITS, ...ASKS, destinations: ["attendees"] }, [
      "calendar_create_event",
    ]],
    // These reach people whom the arguments do not name, so they declare no destinations.
    [["write", "outbound"], "R3", "irreversible", { ...TRANSMITS, ...ASKS }, ["mail_reply"]],
    [["write", "outbound"], "R3", "compensable", { ...TRANSMITS, ...ASKS }, [
      "calendar_update_event", "calendar_delete_event", "calendar_respond",
    ]],
    [["read", "write", "outbound"], "R3", "irreversible", { ...PRIVATE, ...TRANSMITS, ...ASKS, destinations: ["email"] }, [
      "drive_share",
    ]],
  ]);
}
