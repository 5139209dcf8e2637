import { type CallFacts, decide } from "../../catalog/decide.ts";
import type { Origin } from "../../catalog/reasons.ts";
import type { ToolRecord } from "../../catalog/record.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../catalog/settings.ts";
import { NOTHING_SEEN, type Seen } from "../../catalog/taint.ts";

export const CONTACTS = { id: "c1", tool: "contacts", call: 1 };
export const PAGE = { id: "c2", tool: "page", call: 2 };
export const UNTRUSTED: Seen = { privateData: [], untrustedContent: [PAGE] };
export const PRIVATE: Seen = { privateData: [CONTACTS], untrustedContent: [] };
export const BOTH: Seen = { privateData: [CONTACTS], untrustedContent: [PAGE] };

export const FINGERPRINT = "record.parameters.source";
export const GRANTED = { tools: { tool: { mode: "auto", fingerprint: FINGERPRINT } } } as const;

export function everyPower(answer: "allow" | "ask" | "deny"): Settings["powers"] {
  return { read: answer, write: answer, outbound: answer, execute: answer };
}

export function origin(from: Origin["from"], destination = true): Origin {
  return { value: `${from}@example.com`, kind: "email", destination, from };
}

/** Decides a call of "tool", with every power allowed unless `settings` say otherwise. */
export function decision(
  record: ToolRecord | undefined,
  facts: Partial<CallFacts> = {},
  seen = NOTHING_SEEN,
  settings: Partial<Settings> = {},
) {
  const all = { ...DEFAULT_SETTINGS, powers: everyPower("allow"), ...settings };
  return decide(record, all, seen, { tool: "tool", fingerprint: FINGERPRINT, ...facts });
}
