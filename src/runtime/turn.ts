import { type CallResult, failure, type ResultCode } from "../../catalog/codes.ts";
import { LIMITS } from "../../catalog/limits.ts";
import { isOnScreen, isPending, resultSoFar } from "../../machines/call.ts";
import type { RunOptions, ToolCall } from "../api.ts";
import { admit, NotInvestigated } from "./admission.ts";
import { type Arguments, parseArguments } from "./arguments.ts";
import type { Draft } from "./draft.ts";
import { investigate, type Proposal, propose } from "./proposal.ts";
import type { Session } from "./session.ts";

/** How a call's result will be had, once the turn's commit is durable. */
type Claim = { number: number; row?: number; result?: CallResult; resent?: boolean };

export function refuseAll(
  calls: readonly ToolCall[],
  code: ResultCode,
  detail?: string,
): CallResult[] {
  return calls.map(({ id }) => failure(id, code, detail));
}

/** A call that was sent before is never judged, or run, again. */
async function repeatedResult(
  session: Session,
  callId: string,
  number: number,
  row: number,
): Promise<CallResult> {
  const stored = await session.log.storedResult(callId, number, row).catch(() => undefined);
  if (session.ending === "locked") return failure(callId, "TALOS_TOOL_RESULT_WITHHELD");
  if (session.log.state.late.some((call) => call.number === number)) {
    await session
      .commit((draft) => draft.emit({ type: "call.delivered", call: number }))
      .catch(session.host.report);
  }
  return stored ?? failure(callId, "TALOS_TOOL_EFFECT_UNKNOWN");
}

/** The earlier call that this proposal repeats, whether open, just now finishing, or finished. */
function earlierCall(session: Session, draft: Draft, { sent }: Proposal): Claim | undefined {
  const open = draft.state.calls.find((other) => other.sent === sent);
  if (open)
    return {
      number: open.number,
      resent: true,
      ...(isPending(open) && { result: resultSoFar(open) }),
    };

  const finishing = session.log.state.calls.find((other) => other.sent === sent);
  if (finishing) return { number: finishing.number };

  const finished = session.log.recall.finished(sent, draft.state.messages);
  return finished && { number: finished[2], row: finished[3] };
}

function claim(
  session: Session,
  draft: Draft,
  proposals: readonly Proposal[],
  options: RunOptions & { turn: string },
): Claim[] {
  const claims = new Map<string, Claim | undefined>();
  const fresh: Proposal[] = [];
  for (const proposal of proposals) {
    if (claims.has(proposal.sent)) continue;
    const earlier = earlierCall(session, draft, proposal);
    claims.set(proposal.sent, earlier);
    if (!earlier) fresh.push(proposal);
  }
  const numbers = fresh.length > 0 ? admit(session, draft, fresh, options) : [];
  for (const [index, { sent }] of fresh.entries())
    claims.set(sent, { number: numbers[index] as number });
  return proposals.map(({ sent }) => claims.get(sent) as Claim);
}

/** Cancels the calls that have not started. Running tools hear the signal themselves. */
async function abort(session: Session, numbers: ReadonlySet<number>): Promise<void> {
  await session
    .commit((draft) => {
      for (const call of draft.state.calls) {
        if (numbers.has(call.number) && (isOnScreen(call) || call.state === "recheck"))
          draft.end(call, false);
      }
    })
    .catch(session.host.report);
  for (const call of session.log.state.calls) {
    const hearsSignal =
      call.state === "executing" && session.attachments.get(call.number)?.signal?.aborted;
    if (numbers.has(call.number) && !hearsSignal) session.release(call);
  }
}

interface Started {
  results: (CallResult | Promise<CallResult>)[];
  numbers: Set<number>;
}

async function start(
  session: Session,
  proposals: readonly Proposal[],
  options: RunOptions & { turn: string },
): Promise<Started> {
  await Promise.all(proposals.map((proposal) => investigate(session, proposal, options.signal)));
  const started: Started = { results: [], numbers: new Set() };
  try {
    const resent = await session.commit((draft) => {
      if (session.ending) {
        const code = session.ending === "locked" ? "TALOS_DB_KEY_LOCKED" : "TALOS_DB_WRITE_FAILED";
        started.results = refuseAll(
          proposals.map(({ call }) => call),
          code,
        );
        return false;
      }
      const claims = claim(session, draft, proposals, options);
      draft.tx.whenDurable.push(() => {
        started.results = claims.map(({ number, row, result }, index) => {
          if (result) return result;
          if (row)
            return repeatedResult(session, (proposals[index] as Proposal).call.id, number, row);
          started.numbers.add(number);
          return new Promise((resolve) => session.wait(number, resolve));
        });
      });
      return claims.some((each) => each.resent);
    });
    if (resent) session.resent.emit();
  } catch (error) {
    if (error instanceof NotInvestigated) return start(session, proposals, options);
    throw error;
  }
  return started;
}

/** One model turn in, one result per call out. Never rejects. */
export async function runTurn(
  session: Session,
  calls: readonly ToolCall[],
  options: RunOptions,
): Promise<CallResult[]> {
  if (calls.length > LIMITS.callsPerTurn) {
    const detail = `a turn may have at most ${LIMITS.callsPerTurn} calls, and this one has ${calls.length}.`;
    return refuseAll(calls, "TALOS_TOOL_ARGUMENTS_INVALID", detail);
  }
  const parsed = calls.map((call) => parseArguments(call.arguments));
  let started: Started;
  try {
    const proposals = await Promise.all(
      calls.map((call, index) => propose(session, call, parsed[index] as Arguments, options.turn)),
    );
    const needsProvenance = proposals.some(({ tool }) => tool?.record.canTransmit);
    if (needsProvenance || session.log.mayRepeatEarlier) await session.loadRecall();
    started = await start(session, proposals, {
      ...options,
      turn: options.turn ?? crypto.randomUUID().slice(-12),
    });
  } catch (error) {
    session.host.report(error);
    return refuseAll(calls, "TALOS_DB_WRITE_FAILED");
  }

  const { signal } = options;
  const onAbort = (): void => void abort(session, started.numbers);
  if (signal?.aborted) onAbort();
  signal?.addEventListener("abort", onAbort);
  const results = await Promise.all(started.results);
  signal?.removeEventListener("abort", onAbort);
  return results;
}
