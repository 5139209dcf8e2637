import * as z from "zod/mini";
import { TOOL_PARTS } from "./settings.ts";
import { sourceSchema } from "./taint.ts";
import { APPROVAL_DURATIONS, POWERS } from "./vocabulary.ts";

export const originSchema = z.object({
  /** The value as the arguments spell it, less any disguise. */
  value: z.string(),
  kind: z.enum(["email", "url", "number", "name"]),
  /** Whether it stands in one of the record's `destinations`. */
  destination: z.boolean(),
  /** Where it first appeared. */
  from: z.enum(["person", "trusted", "untrusted", "nowhere"]),
  source: z.optional(sourceSchema),
});

/** A destination or identifier in a call's arguments, and where it came from. */
export type Origin = z.infer<typeof originSchema>;

export const scanSchema = z.union([
  z.object({
    score: z.number(),
    flagged: z.boolean(),
    spans: z.array(z.tuple([z.number(), z.number()])),
  }),
  z.object({ unavailable: z.string() }),
]);

/** What the injection check found, or why it could not run. */
export type Scan = z.infer<typeof scanSchema>;

const sources = z.array(sourceSchema);
const TAINT_RULES = ["trifecta", "own-read", "heavy-write", "unnamed-destination"] as const;
export type TaintRule = (typeof TAINT_RULES)[number];

export const reasonSchema = z.discriminatedUnion("rule", [
  z.object({
    rule: z.enum([
      // Why a call is refused.
      "unknown-tool",
      "mode-off",
      "invalid-arguments",
      "declined",
      "premise-absent",
      "premise-unknown",
      "tool-changed",
      "earlier-step-failed",
      "already-pending",
      "unattended",
      "busy",
      // Why it asks.
      "mode-ask",
      "default-mode",
      "always-asks",
      "damaged-log",
      // Why it runs.
      "powers-allowed",
      "grant",
      "answered",
    ]),
  }),
  z.object({ rule: z.enum(["power-denied", "power-asks"]), powers: z.array(z.enum(POWERS)) }),
  z.object({ rule: z.literal("grant-lapsed"), changed: z.array(z.enum(TOOL_PARTS)) }),
  z.object({ rule: z.literal("plan"), duration: z.enum(APPROVAL_DURATIONS) }),
  z.object({ rule: z.literal("trifecta"), privateData: sources, untrustedContent: sources }),
  z.object({ rule: z.enum(["own-read", "heavy-write"]), untrustedContent: sources }),
  z.object({
    rule: z.literal("unnamed-destination"),
    untrustedContent: sources,
    /** Empty when the call names no destination at all. */
    destinations: z.array(originSchema),
  }),
  z.object({
    rule: z.enum(["grant-holds", "known-destinations", "dictated"]),
    lifted: z.array(z.enum(TAINT_RULES)),
  }),
  z.object({ rule: z.literal("injection"), in: z.enum(["arguments", "result"]), scan: scanSchema }),
]);

/** One ground for a decision, with its evidence. `explain` puts it into words. */
export type Reason = z.infer<typeof reasonSchema>;
export type Rule = Reason["rule"];
