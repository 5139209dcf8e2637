import { scanFindings } from "../../catalog/decide.ts";
import { type Ending, effectCode } from "../../catalog/effects.ts";
import { messageOf } from "../../catalog/errors.ts";
import { LIMITS } from "../../catalog/limits.ts";
import type { Scan } from "../../catalog/reasons.ts";
import type { ToolRecord } from "../../catalog/record.ts";
import { isScanned } from "../../catalog/settings.ts";
import { marksOf } from "../../catalog/taint.ts";
import { MARKS, type Mark, type Postcondition } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import type { Outcome } from "../../machines/events.ts";
import type { Conversation } from "../api.ts";
import { expectOneOf } from "../input.ts";
import { toJson } from "../to-json.ts";
import { argumentsValue, revalidate } from "./arguments.ts";
import { checkPostcondition } from "./checks.ts";
import { withDeadline } from "./deadline.ts";
import type { Draft } from "./draft.ts";
import { contentOf, NOT_TEXT, scan } from "./screening.ts";
import type { Session, Start } from "./session.ts";

const LONGEST_ERROR = 20_000;

interface Stopped {
  ending: Ending;
  output?: unknown;
  error?: string;
  declared?: { added: Mark[]; own: boolean };
}

interface Settled {
  ending: Ending;
  postcondition?: Postcondition;
  outcome: Outcome;
  scan?: Scan;
}

/** Whatever an unattended call starts has no one to ask either. */
function unattended(conversation: Conversation): Conversation {
  const always = { unattended: true };
  return {
    ...conversation,
    run: (calls, options) => conversation.run(calls, { ...options, ...always }),
    fork: (id) => conversation.fork(id, always),
    subAgent: (id) => conversation.subAgent(id, always),
  };
}

async function callTool(
  session: Session,
  call: Call,
  { tool: { tool }, args }: Start,
  closing: AbortController,
): Promise<Stopped> {
  const attachment = session.attachments.get(call.number);
  const declared = { added: [] as Mark[], own: false };
  let stopped: Stopped | undefined;
  const run = async (signal: AbortSignal): Promise<void> => {
    try {
      const output = await tool.execute(argumentsValue(args), {
        callId: call.id,
        signal,
        conversation: attachment?.unattended
          ? unattended(session.conversation())
          : session.conversation(),
        context: attachment?.context,
        addMarks(...marks) {
          for (const mark of marks) expectOneOf(mark, MARKS, "A mark");
          declared.added.push(...marks);
        },
        declareOwn() {
          declared.own = true;
        },
      });
      stopped = { ending: "returned", output, declared };
    } catch (error) {
      // By name, which also holds when two copies of the library are installed.
      const ending =
        (error as Error | undefined)?.name === "NothingChangedError" ? "changed-nothing" : "threw";
      stopped = {
        ending,
        error: messageOf(error).slice(0, LONGEST_ERROR),
        declared: { ...declared, own: false },
      };
    }
  };
  try {
    await withDeadline(run, tool.timeoutMs ?? session.host.timeoutMs, attachment?.signal, closing);
    return stopped as Stopped;
  } catch (reason) {
    // A tool that honours the signal stops within this moment, and then its ending is known.
    await new Promise((resolve) => setTimeout(resolve));
    const error = `it was stopped: ${messageOf(reason).slice(0, LONGEST_ERROR)}`;
    // What it returns once told to stop may be only part of its work.
    const known =
      stopped && stopped.ending !== "returned" ? stopped.ending : stopped ? "threw" : "abandoned";
    return { ending: known, error, declared: { ...declared, own: false } };
  }
}

function withheld(detail?: string): Outcome {
  return { code: "TALOS_TOOL_RESULT_WITHHELD", marks: [], ...(detail && { detail }) };
}

async function examine(
  session: Session,
  call: Call,
  stopped: Stopped,
  postcondition: Postcondition | undefined,
  signal?: AbortSignal,
): Promise<Settled> {
  const { ending, error } = stopped;
  const record = call.record as ToolRecord;
  const code = effectCode(record, ending, postcondition);
  const settled: Settled = {
    ending,
    postcondition,
    outcome: { code, marks: marksOf(record, stopped.declared) },
  };
  let binary = false;
  if (code === null) {
    try {
      ({ json: settled.outcome.output, binary } = toJson(stopped.output, LIMITS.resultSize));
    } catch (fault) {
      const cause =
        fault instanceof RangeError && /^(?:over|nested)/.test(fault.message)
          ? fault.message
          : "not readable as JSON";
      return { ...settled, outcome: withheld(`the result of ${call.name} is ${cause}.`) };
    }
  } else if (error) settled.outcome.detail = error;

  const content = contentOf(settled.outcome);
  if (content !== null && isScanned(session.settings.state.settings, record)) {
    settled.scan = binary ? NOT_TEXT : await scan(session.host, content, signal);
  }
  return settled;
}

function recordOutcome(
  session: Session,
  draft: Draft,
  number: number,
  { ending, postcondition, scan: found, ...rest }: Settled,
): void {
  const call = draft.call(number);
  if (call?.state !== "executing") return;
  draft.emit({ type: "call.stopped", call: number, ending });
  draft.emit({ type: "call.verified", call: number, ...(postcondition && { postcondition }) });

  const handsText = rest.outcome.code !== "TALOS_TOOL_RESULT_WITHHELD";
  const marks = MARKS.filter(
    (mark) => rest.outcome.marks.includes(mark) || (handsText && call.inherited?.includes(mark)),
  );
  let outcome = { ...rest.outcome, marks };
  const { settings } = draft.tx.stateOf(session.settings);
  const scanned =
    handsText && contentOf(outcome) !== null && isScanned(settings, call.record as ToolRecord);
  const reasons = scanned ? scanFindings("result", found) : [];
  const attachment = session.attachments.get(number);
  if (reasons.length > 0) {
    if (!attachment?.unattended && !attachment?.signal?.aborted) {
      const card = {
        card: crypto.randomUUID(),
        expiresAt: draft.tx.now + session.host.cardLifetimeMs,
      };
      draft.emit({ type: "call.flagged", call: number, ...card, reasons, held: outcome });
      return;
    }
    outcome = withheld();
  }
  const late = session.isUnawaited(number);
  draft.emit({
    type: "call.finished",
    call: number,
    ...outcome,
    ...(found && { scan: found }),
    ...(late && { late }),
  });
}

/** The model gets a result only once it is durable. Rejects when not even its absence is. */
async function store(session: Session, call: Call, settled: Settled): Promise<void> {
  try {
    await session.commit((draft) => recordOutcome(session, draft, call.number, settled));
  } catch (error) {
    session.host.report(error);
    const { code } = settled.outcome;
    const outcome = code
      ? { ...settled.outcome, detail: undefined }
      : withheld("the app could not store it.");
    await session.commit((draft) =>
      recordOutcome(session, draft, call.number, { ...settled, outcome }),
    );
  }
}

/** Calls the tool whose start this tab has just stored, and stores how that ended. */
export async function execute(
  session: Session,
  call: Call,
  start: Start,
  closing: AbortController,
): Promise<void> {
  const signal = session.attachments.get(call.number)?.signal;
  if (signal?.aborted || session.ending) {
    await session.commit(
      (draft) => draft.call(call.number) && draft.end(call, session.isUnawaited(call.number)),
    );
    return;
  }
  const stopped = await callTool(session, call, start, closing);
  const { tool } = start.tool;
  const postcondition =
    tool.postcondition &&
    (await checkPostcondition(session.host, tool, call.id, start.args, stopped.output));
  await store(session, call, await examine(session, call, stopped, postcondition, signal));
}

/** Settles a call that started and never finished. It is never run again. */
export async function settleCrashed(session: Session, call: Call): Promise<void> {
  const { host } = session;
  const registered = host.tools.get(call.name);
  let postcondition: Postcondition | undefined;
  if (registered?.tool.postcondition) {
    const args = await revalidate(registered.tool, call, host.checkTimeoutMs);
    const same = args.invalid === undefined && registered.fingerprint === call.fingerprint;
    postcondition = same
      ? await checkPostcondition(host, registered.tool, call.id, args, undefined)
      : "unknown";
  }
  await store(session, call, await examine(session, call, { ending: "crashed" }, postcondition));
}
