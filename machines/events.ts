import * as z from "zod/mini";
import { CHECKS } from "../catalog/check-order.ts";
import { RESULT_CODES } from "../catalog/codes.ts";
import { NO_ALWAYS } from "../catalog/decide.ts";
import { ENDINGS } from "../catalog/effects.ts";
import { describeIssues, GateError } from "../catalog/errors.ts";
import { originSchema, reasonSchema, scanSchema } from "../catalog/reasons.ts";
import { recordSchema } from "../catalog/record.ts";
import { effectiveRiskSchema } from "../catalog/risk.ts";
import { preferencesSchema, toolSettingSchema } from "../catalog/settings.ts";
import { sourceSchema } from "../catalog/taint.ts";
import { ANSWERS, type Json, MARKS, POSTCONDITIONS, PREMISES } from "../catalog/vocabulary.ts";

/** The version of the events, of the database and of exported logs. */
export const FORMAT_VERSION = 1;

const json = z.custom<Json>((value) => value !== undefined);
const flag = z.optional(z.boolean());
const text = z.optional(z.string());
const marks = z.array(z.enum(MARKS));
const code = z.enum(RESULT_CODES);
const reasons = z.array(reasonSchema);

function event<Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) {
  return z.object({
    v: z.literal(FORMAT_VERSION),
    at: z.number(),
    type: z.literal(type),
    ...shape,
  });
}

/** `call` is the call's number in its conversation. */
function callEvent<Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) {
  return event(type, { call: z.number(), ...shape });
}

/** What the runtime found out for a decision. The log itself yields every other fact. */
const observedSchema = z.object({
  invalid: text,
  premise: z.optional(z.enum(PREMISES)),
  scan: z.optional(scanSchema),
  origins: z.optional(z.array(originSchema)),
  dictated: flag,
  unattended: flag,
  declinedInParent: flag,
  toolChanged: flag,
  toolMissing: flag,
});

const judged = { settingsVersion: z.number(), observed: observedSchema, reasons };

/** How a call ended. `code` is null for success. */
const outcomeSchema = z.object({
  code: z.nullable(code),
  output: z.optional(json),
  detail: text,
  marks,
});

const card = { card: z.string(), expiresAt: z.number() };

/** Null removes a tool's mode. */
const toolChanges = z.array(z.tuple([z.string(), z.nullable(toolSettingSchema)]));

export const eventSchema = z.discriminatedUnion("type", [
  event("conversation.started", { id: z.string(), parent: text, subAgent: flag }),
  // A copy of what changed in the settings, so that a conversation replays by itself.
  event("settings.observed", {
    version: z.number(),
    preferences: preferencesSchema,
    tools: toolChanges,
  }),
  event("message.received", {
    id: text,
    text: z.string(),
    from: z.enum(["person", "assistant", "outside"]),
  }),
  event("marks.added", { marks, source: sourceSchema, text, fromChild: flag }),
  event("log.damaged", { row: z.number(), cause: z.string() }),
  event("log.imported", {}),

  callEvent("call.proposed", {
    id: z.string(),
    name: z.string(),
    turn: z.string(),
    /** The open conversation that waits for the result. */
    owner: z.string(),
    /** What the card shows and the tool gets. */
    arguments: json,
    /** What the model sent, where validation changed it. */
    input: z.optional(json),
    /** Digests: of the tool and arguments, and of the call as it was sent. */
    digest: z.string(),
    sent: z.string(),
    record: z.optional(recordSchema),
    fingerprint: z.string(),
  }),
  callEvent("call.passed", { check: z.enum(CHECKS) }),
  callEvent("call.refused", { ...judged, code, late: flag }),
  callEvent("call.asked", {
    ...judged,
    ...card,
    risk: effectiveRiskSchema,
    plan: flag,
    noAlways: z.optional(z.enum(NO_ALWAYS)),
  }),
  callEvent("call.permitted", { ...judged, risk: effectiveRiskSchema }),
  callEvent("call.answered", { answer: z.enum(ANSWERS), owner: text }),
  callEvent("call.started", {}),
  callEvent("call.stopped", { ending: z.enum(ENDINGS) }),
  callEvent("call.verified", { postcondition: z.optional(z.enum(POSTCONDITIONS)) }),
  callEvent("call.flagged", { ...card, reasons, held: outcomeSchema }),
  callEvent("call.finished", { ...outcomeSchema.shape, scan: z.optional(scanSchema), late: flag }),
  callEvent("call.delivered", {}),
]);

export type LogEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends LogEvent["type"]> = Extract<LogEvent, { type: Type }>;
export type CallEvent = Extract<LogEvent, { call: number }>;
export type Observed = z.infer<typeof observedSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
export type ToolChanges = z.infer<typeof toolChanges>;

/** An event before the log stamps it with its version and time. */
export type Unstamped<Event> = Event extends unknown ? Omit<Event, "v" | "at"> : never;

export function assertKnownVersion(version: unknown, what: string): void {
  if (typeof version !== "number" || version <= FORMAT_VERSION) return;
  throw new GateError(
    "NEWER_FORMAT",
    `${what} has format version ${version}, and this toolgate reads up to ${FORMAT_VERSION}. Upgrade toolgate.`,
  );
}

/** An unknown event is an error and is never skipped: it might be a revocation. */
export function parseEvent(value: unknown, where: string): LogEvent {
  const parsed = eventSchema.safeParse(value);
  if (parsed.success) return value as LogEvent;
  assertKnownVersion((value as Partial<LogEvent> | null)?.v, where);
  throw new GateError(
    "INVALID_LOG",
    `${where} is not a valid event: ${describeIssues(parsed.error.issues)}.`,
  );
}
