import type { ToolRecord } from "./record.ts";
import { PRIVATE, recordsByName, TRANSMITS, UNTRUSTED } from "./record-groups.ts";

/**
 * The 71 tools of TALOS. The facts come from github.com/Ninozzz95/talos (Apache-2.0), commit
 * 5b19293c11, and for `artifact_create` and `tool_create` commit f9809a35dd.
 */
// biome-ignore format: a table, one group a row
export const TALOS_RECORDS: ReadonlyMap<string, ToolRecord> = recordsByName([
  // R0: touches nothing of yours.
  [["read"], "R0", "read-only", PRIVATE, [
    "library_file_origin",
  ]],
  [["read"], "R0", "read-only", {}, [
    "time_now", "local_models_status", "device_status",
  ]],

  // R1: reads your things, or makes a small change that is easy to take back.
  [["read"], "R1", "read-only", { ...PRIVATE, ...UNTRUSTED }, [
    "library_list", "library_search", "library_read", "notes_list", "tasks_list",
    "memory_search", "research_list",
  ]],
  [["read"], "R1", "reversible", { ...PRIVATE, ...UNTRUSTED }, [
    "research_read", "device_notifications_list", "calendar_read",
  ]],
  [["write"], "R1", "reversible", PRIVATE, [
    "research_rename", "research_pause", "research_cancel", "notes_create", "notes_update",
    "tasks_create", "tasks_complete", "tasks_update", "document_create", "artifact_create",
    "library_rename",
  ]],
  [["outbound"], "R1", "read-only", { ...UNTRUSTED, ...TRANSMITS }, [
    "local_models_search", "local_model_inspect",
  ]],
  [["read"], "R1", "read-only", PRIVATE, [
    "device_location",
  ]],
  [["write"], "R1", "reversible", {}, [
    "device_torch", "device_media", "device_volume", "device_alarm", "device_open_app",
    "device_open_settings", "device_keep_awake", "device_power_saving",
  ]],
  [["write"], "R1", "irreversible", {}, [
    "device_vibrate",
  ]],
  [["read"], "R1", "reversible", PRIVATE, [
    "device_unread_mail", "device_app_usage", "device_list_apps",
  ]],

  // R2: something leaves the device, or something really changes.
  [["write", "outbound"], "R2", "reversible", { ...PRIVATE, ...UNTRUSTED, ...TRANSMITS }, [
    "research_start", "research_resume",
  ]],
  [["write"], "R2", "irreversible", PRIVATE, [
    "research_delete", "memory_delete", "notes_delete", "tasks_delete", "library_delete",
  ]],
  [["write"], "R2", "reversible", PRIVATE, [
    "memory_write", "memory_update", "calendar_write",
  ]],
  [["write", "outbound"], "R2", "reversible", { ...UNTRUSTED, ...TRANSMITS, grantHolds: true }, [
    "web_search",
  ]],
  [["write", "outbound"], "R2", "reversible", { ...UNTRUSTED, ...TRANSMITS }, [
    "web_read",
  ]],
  [["write", "outbound"], "R2", "reversible", { ...PRIVATE, ...TRANSMITS }, [
    "generate_image",
  ]],
  [["read", "write"], "R2", "reversible", PRIVATE, [
    "library_export",
  ]],
  [["write", "outbound"], "R2", "reversible", { ...UNTRUSTED, ...TRANSMITS, alwaysAsks: true }, [
    "local_model_download",
  ]],
  [["read", "write"], "R2", "irreversible", PRIVATE, [
    "device_screenshot", "device_wallpaper",
  ]],
  [["write", "outbound"], "R2", "reversible", TRANSMITS, [
    "device_compose",
  ]],
  [["write", "outbound"], "R2", "irreversible", TRANSMITS, [
    "device_speak",
  ]],
  [["write"], "R2", "reversible", {}, [
    "device_wifi", "device_bluetooth", "device_do_not_disturb", "tool_create",
  ]],
  [["write"], "R2", "irreversible", {}, [
    "device_airplane", "device_notification_dismiss",
  ]],
  [["read", "write"], "R2", "reversible", {}, [
    "device_system_setting",
  ]],

  // R3: a message to a real person, a file sent out, a change of who may see what.
  [["write"], "R3", "reversible", { ...PRIVATE, alwaysAsks: true }, [
    "library_context_policy_update",
  ]],
  [["write", "outbound"], "R3", "irreversible", { ...PRIVATE, ...UNTRUSTED, ...TRANSMITS, alwaysAsks: true }, [
    "device_notification_reply",
  ]],
  [["write", "outbound"], "R3", "compensable", { ...PRIVATE, ...TRANSMITS, alwaysAsks: true, grantHolds: true }, [
    "app_azione",
  ]],
  [["write", "outbound"], "R3", "compensable", { ...PRIVATE, ...TRANSMITS }, [
    "invia_file",
  ]],

  // R4: takes the device in hand.
  [["write", "outbound"], "R4", "irreversible", { ...PRIVATE, ...UNTRUSTED, ...TRANSMITS, alwaysAsks: true, grantHolds: true }, [
    "device_screen_drive",
  ]],
]);
