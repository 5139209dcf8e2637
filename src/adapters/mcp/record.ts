import { CAUTIOUS_RECORD, type ToolRecord } from "../../../catalog/record.ts";
import type { Power } from "../../../catalog/vocabulary.ts";

/** What an MCP server says about a tool. Only a literal `true` or `false` counts. */
export interface McpAnnotations {
  readOnlyHint?: unknown;
  destructiveHint?: unknown;
  idempotentHint?: unknown;
  openWorldHint?: unknown;
}

/**
 * The record that a tool's annotations give. Hints at their worst describe the cautious record, so
 * an untrusted server always gets that. No hint speaks of what a result holds: even a trusted
 * server's results count as private and untrusted.
 */
export function recordFromAnnotations(
  annotations: McpAnnotations | null | undefined,
  { trusted = false }: { trusted?: boolean } = {},
): ToolRecord {
  if (!trusted) return CAUTIOUS_RECORD;
  const canTransmit = annotations?.openWorldHint !== false;
  const outbound: Power[] = canTransmit ? ["outbound"] : [];
  if (annotations?.readOnlyHint === true) {
    return {
      ...CAUTIOUS_RECORD,
      powers: ["read", ...outbound],
      risk: canTransmit ? "R2" : "R1",
      reversibility: "read-only",
      canTransmit,
    };
  }
  const additive = annotations?.destructiveHint === false && !canTransmit;
  return {
    ...CAUTIOUS_RECORD,
    powers: ["read", "write", ...outbound],
    ...(additive && { risk: "R2", reversibility: "compensable" }),
    canTransmit,
  };
}

/** The app's record, made stricter by what the server admits to. A missing hint admits nothing. */
export function stricterRecord(
  record: ToolRecord,
  annotations: McpAnnotations | null | undefined,
): ToolRecord {
  const { readOnlyHint, destructiveHint, openWorldHint } = annotations ?? {};
  const destroys = destructiveHint === true && readOnlyHint !== true;
  const stricter = { ...record };
  if (readOnlyHint === false || destroys) {
    stricter.powers = [...record.powers, "write"];
    // A tool that the app took for a read has no stated way to undo it.
    if (destroys || record.reversibility === "read-only") stricter.reversibility = "irreversible";
  }
  if (openWorldHint === true) {
    stricter.canTransmit = true;
    stricter.readsUntrustedContent = true;
  }
  return stricter;
}
