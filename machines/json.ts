import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

const encoder = new TextEncoder();

/** JSON with sorted keys, so that equal values are equal text on every device. */
export function canonicalJson(value: unknown): string {
  if (!value || typeof value !== "object") return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  let fields = "";
  for (const key of Object.keys(value).sort()) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== undefined) fields += `,${JSON.stringify(key)}:${canonicalJson(field)}`;
  }
  return `{${fields.slice(1)}}`;
}

/** The first 128 bits of the SHA-256 of a value's canonical JSON. */
export function digestOf(value: unknown): string {
  return bytesToHex(sha256(encoder.encode(canonicalJson(value))).subarray(0, 16));
}

/** Whether arrays and objects nest more than `most` levels deep. Never recurses past that. */
export function nestsDeeperThan(value: unknown, most: number): boolean {
  if (!value || typeof value !== "object") return false;
  return most === 0 || Object.values(value).some((item) => nestsDeeperThan(item, most - 1));
}
