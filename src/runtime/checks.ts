import {
  POSTCONDITIONS,
  type Postcondition,
  PREMISES,
  type Premise,
} from "../../catalog/vocabulary.ts";
import type { Tool } from "../tool.ts";
import { type Arguments, argumentsValue } from "./arguments.ts";
import { withDeadline } from "./deadline.ts";
import type { Host } from "./host.ts";

/** A check that throws, hangs or answers something else has not found out. */
async function outcomeOf<Outcome extends string>(
  check: Promise<unknown>,
  outcomes: readonly Outcome[],
): Promise<Outcome | "unknown"> {
  const outcome = await check.catch(() => undefined);
  return outcomes.find((known) => known === outcome) ?? "unknown";
}

export function checkPremise(
  host: Host,
  tool: Tool,
  callId: string,
  args: Arguments,
  outer?: AbortSignal,
): Promise<Premise> {
  const check = withDeadline(
    (signal) => tool.premise?.(argumentsValue(args), { callId, signal }),
    host.checkTimeoutMs,
    outer,
  );
  return outcomeOf(check, PREMISES);
}

export function checkPostcondition(
  host: Host,
  tool: Tool,
  callId: string,
  args: Arguments,
  output: unknown,
): Promise<Postcondition> {
  const check = withDeadline(
    (signal) => tool.postcondition?.(argumentsValue(args), output, { callId, signal }),
    host.checkTimeoutMs,
  );
  return outcomeOf(check, POSTCONDITIONS);
}
