import { reachesPremise } from "../../catalog/check-order.ts";
import { isScanned } from "../../catalog/settings.ts";
import type { Json } from "../../catalog/vocabulary.ts";
import type { Observed } from "../../machines/events.ts";
import { canonicalJson, digestOf } from "../../machines/json.ts";
import { judge } from "../../machines/judge.ts";
import type { RegisteredTool, ToolCall } from "../api.ts";
import { type Arguments, validate } from "./arguments.ts";
import { checkPremise } from "./checks.ts";
import { scan } from "./screening.ts";
import type { Session } from "./session.ts";

/** A call that has been validated, and is not yet in the log. */
export interface Proposal {
  call: ToolCall;
  tool: RegisteredTool | undefined;
  args: Arguments;
  input?: Json;
  digest: string;
  sent: string;
  /** Undefined while the policy refuses the call: a refused call's premise never runs. */
  findings?: Pick<Observed, "premise" | "scan">;
}

export async function propose(
  session: Session,
  call: ToolCall,
  parsed: Arguments,
  turn: string | undefined,
): Promise<Proposal> {
  const tool = session.host.tools.get(call.name);
  const args =
    tool && parsed.invalid === undefined
      ? await validate(tool.tool, parsed.json, session.host.checkTimeoutMs)
      : parsed;
  const unchanged =
    args.json === parsed.json || canonicalJson(args.json) === canonicalJson(parsed.json);
  const digest = digestOf([call.name, args.json]);
  const sent = digestOf([call.id, turn, unchanged ? digest : digestOf([call.name, parsed.json])]);
  return { call, tool, args, digest, sent, ...(!unchanged && { input: parsed.json }) };
}

/** Runs the premise and the injection check of a call, unless the policy already refuses it. */
export async function investigate(
  session: Session,
  proposal: Proposal,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { call, tool, args, digest } = proposal;
  if (!tool || proposal.findings) return;
  const { host, log } = session;
  const { settings } = session.settings.state;
  const scanned = isScanned(settings, tool.record);
  const findings: Proposal["findings"] = {};
  if (tool.tool.premise || scanned) {
    const subject = {
      number: 0,
      name: call.name,
      turn: "",
      record: tool.record,
      fingerprint: tool.fingerprint,
      digest,
    };
    if (!reachesPremise(judge(log.state, subject, { invalid: args.invalid }, settings))) return;
    if (tool.tool.premise)
      findings.premise = await checkPremise(host, tool.tool, call.id, args, signal);
    if (scanned && findings.premise !== "absent")
      findings.scan = await scan(host, args.json, signal);
  }
  proposal.findings = findings;
}
