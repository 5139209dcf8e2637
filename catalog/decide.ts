import type { ResultCode } from "./codes.ts";
import type { Origin, Reason, Scan } from "./reasons.ts";
import { type ToolRecord, writes } from "./record.ts";
import { type EffectiveRisk, effectiveRisk } from "./risk.ts";
import { changedParts, isScanned, modeOf, type Settings, toolSetting } from "./settings.ts";
import type { Seen } from "./taint.ts";
import { exemption, taintRules } from "./taint-rules.ts";
import type { ApprovalDuration, Premise } from "./vocabulary.ts";

/** What is known about one call. A fact that is left out does not hold. */
export interface CallFacts {
  tool: string;
  /** The present version of the tool, which a grant must match. */
  fingerprint: string;
  /** Why the arguments do not match the parameters. */
  invalid?: string;
  /** The same tool and arguments were declined since the person's last message. */
  declined?: boolean;
  premise?: Premise;
  scan?: Scan;
  origins?: readonly Origin[];
  /** The person's last message spells out this very call. */
  dictated?: boolean;
  /** An approved plan covers the call. */
  approval?: ApprovalDuration;
  /** The person has allowed this very call, which is now checked again. */
  answered?: boolean;
  /** The tool is no longer the one that the card showed. */
  toolChanged?: boolean;
  earlierStepFailed?: boolean;
  /** Part of the log is unreadable, so the call may have run before. */
  damagedLog?: boolean;
  /** The same call is on the pending list. */
  pending?: boolean;
  unattended?: boolean;
  /** Another turn's card is on screen. */
  busy?: boolean;
}

export const NO_ALWAYS = ["forced", "always-asks", "highest-risk"] as const;

/** Why a card does not offer "Always allow". */
export type NoAlways = (typeof NO_ALWAYS)[number];

export type Decision =
  | { verdict: "run"; reasons: Reason[]; risk: EffectiveRisk }
  | {
      verdict: "ask";
      reasons: Reason[];
      risk: EffectiveRisk;
      /** The call may not join a plan. */
      ownCard: boolean;
      noAlways?: NoAlways;
    }
  | { verdict: "refuse"; reasons: Reason[]; code: ResultCode };

function refuse(code: ResultCode, ...reasons: Reason[]): Decision {
  return { verdict: "refuse", code, reasons };
}

/** Decides whether a call runs, asks or is refused. Pure; the first refusal that applies wins. */
export function decide(
  record: ToolRecord | undefined,
  settings: Settings,
  seen: Seen,
  call: CallFacts,
): Decision {
  if (!record) return refuse("TALOS_TOOL_UNKNOWN", { rule: "unknown-tool" });
  const refusal = refusalOf(record, settings, call);
  if (refusal) return refusal;

  const risk = effectiveRisk(record, seen);
  if (call.answered) return { verdict: "run", reasons: [{ rule: "answered" }], risk };

  const permission = permissionOf(record, settings, call, risk);
  const grantHolds = permission.reason.rule === "grant" && record.grantHolds === true;
  const { forced, lifted } = forcedCard(record, settings, seen, call, grantHolds);
  const alwaysAsks = record.alwaysAsks === true && !grantHolds;

  const reasons = [...forced];
  if (alwaysAsks) reasons.push({ rule: "always-asks" });
  if (permission.asks) reasons.push(permission.reason);
  if (reasons.length === 0)
    return { verdict: "run", reasons: [permission.reason, ...lifted], risk };

  if (call.pending) {
    return refuse("TALOS_TOOL_AWAITING_AUTHORIZATION", { rule: "already-pending" }, ...reasons);
  }
  if (call.unattended)
    return refuse("TALOS_TOOL_NO_ONE_TO_ASK", { rule: "unattended" }, ...reasons);
  if (call.busy) return refuse("TALOS_TOOL_CONSENT_BUSY", { rule: "busy" }, ...reasons);

  const ownCard = forced.length > 0 || alwaysAsks || risk.level === "R4";
  const noAlways = whyNoAlways(record, forced.length > 0, risk);
  return { verdict: "ask", reasons, risk, ownCard, ...(noAlways && { noAlways }) };
}

function refusalOf(record: ToolRecord, settings: Settings, call: CallFacts): Decision | undefined {
  if (call.earlierStepFailed)
    return refuse("TALOS_TOOL_CANCELLED", { rule: "earlier-step-failed" });
  if (modeOf(settings, call.tool, record) === "off") {
    return refuse("TALOS_TOOL_DISABLED", { rule: "mode-off" });
  }
  if (call.invalid !== undefined) {
    return refuse("TALOS_TOOL_ARGUMENTS_INVALID", { rule: "invalid-arguments" });
  }
  if (call.toolChanged) return refuse("TALOS_TOOL_CANCELLED", { rule: "tool-changed" });
  const powers = record.powers.filter((power) => settings.powers[power] === "deny");
  if (powers.length > 0) {
    return refuse("TALOS_TOOL_DENIED_BY_POLICY", { rule: "power-denied", powers });
  }
  if (call.declined) return refuse("TALOS_TOOL_DECLINED", { rule: "declined" });
  if (call.premise === "absent") {
    return refuse("TALOS_TOOL_PREMISE_ABSENT", { rule: "premise-absent" });
  }
  if (call.premise === "unknown" && record.mustBeSure) {
    return refuse("TALOS_TOOL_PREMISE_UNKNOWN", { rule: "premise-unknown" });
  }
  return undefined;
}

/** What the powers, the mode, a grant and a plan say, before any rule forces a card. */
function permissionOf(
  record: ToolRecord,
  settings: Settings,
  call: CallFacts,
  risk: EffectiveRisk,
): { asks: boolean; reason: Reason } {
  const chosen = toolSetting(settings, call.tool);
  const powers = record.powers.filter((power) => settings.powers[power] === "ask");
  let reason: Reason;
  if (chosen?.mode === "auto") {
    const changed = changedParts(chosen.fingerprint, call.fingerprint);
    if (changed.length === 0) return { asks: false, reason: { rule: "grant" } };
    reason = { rule: "grant-lapsed", changed };
  } else if (chosen) reason = { rule: "mode-ask" };
  else if (record.defaultMode) reason = { rule: "default-mode" };
  else if (powers.length > 0) reason = { rule: "power-asks", powers };
  else return { asks: false, reason: { rule: "powers-allowed" } };

  return call.approval && risk.level !== "R4"
    ? { asks: false, reason: { rule: "plan", duration: call.approval } }
    : { asks: true, reason };
}

function forcedCard(
  record: ToolRecord,
  settings: Settings,
  seen: Seen,
  call: CallFacts,
  grantHolds: boolean,
): { forced: Reason[]; lifted: Reason[] } {
  // Nothing lifts these two.
  const forced = isScanned(settings, record) ? scanFindings("arguments", call.scan) : [];
  if (call.damagedLog && record.reversibility !== "read-only") forced.push({ rule: "damaged-log" });

  const origins = call.origins ?? [];
  const tainted = taintRules(record, settings.protection, seen, origins);
  const fewerCards = settings.protection === "fewer-cards";
  const rule = grantHolds ? "grant-holds" : fewerCards && exemption(record, origins, call.dictated);
  if (tainted.length === 0 || !rule) return { forced: [...forced, ...tainted], lifted: [] };
  return { forced, lifted: [{ rule, lifted: tainted.map((reason) => reason.rule) }] };
}

/** Empty for a clean scan. A check that did not run counts as a finding. */
export function scanFindings(
  where: "arguments" | "result",
  scan: Scan = { unavailable: "it was not run" },
): Reason[] {
  return "flagged" in scan && !scan.flagged ? [] : [{ rule: "injection", in: where, scan }];
}

function whyNoAlways(
  record: ToolRecord,
  forced: boolean,
  risk: EffectiveRisk,
): NoAlways | undefined {
  if (record.grantHolds) return undefined;
  if (forced) return "forced";
  if (record.alwaysAsks) return "always-asks";
  return risk.level === "R4" && writes(record) ? "highest-risk" : undefined;
}
