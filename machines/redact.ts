import type { Origin, Reason, Scan } from "../catalog/reasons.ts";
import type { Source } from "../catalog/taint.ts";
import type { LogEvent, Observed, Outcome } from "./events.ts";

const REMOVED = "[removed]";

/** The gate's own labels. One that the app gave may be a file's name or a page's address. */
const OWN_LABELS = ["attachment", "message", "unknown history", "damaged log"];

function redactSource(source: Source): Source {
  return source.tool !== undefined || OWN_LABELS.includes(source.id) ? source : { id: REMOVED };
}

function redactOrigins(origins: Origin[]): Origin[] {
  return origins.map((origin) => ({
    ...origin,
    value: REMOVED,
    ...(origin.source && { source: redactSource(origin.source) }),
  }));
}

function redactScan(scan: Scan): Scan {
  return "unavailable" in scan ? { unavailable: REMOVED } : scan;
}

function redactReason(reason: Reason): Reason {
  return {
    ...reason,
    ...("scan" in reason && { scan: redactScan(reason.scan) }),
    ...("destinations" in reason && { destinations: redactOrigins(reason.destinations) }),
    ...("privateData" in reason && { privateData: reason.privateData.map(redactSource) }),
    ...("untrustedContent" in reason && {
      untrustedContent: reason.untrustedContent.map(redactSource),
    }),
  };
}

function redactObserved({ invalid, origins, scan, ...rest }: Observed): Observed {
  return {
    ...rest,
    ...(invalid !== undefined && { invalid: REMOVED }),
    ...(origins && { origins: redactOrigins(origins) }),
    ...(scan && { scan: redactScan(scan) }),
  };
}

function redactOutcome({ code, marks, output, detail }: Outcome): Outcome {
  return {
    code,
    marks,
    ...(output !== undefined && { output: REMOVED }),
    ...(detail && { detail: REMOVED }),
  };
}

/** Removes every message, argument, result and address. What is left still replays and audits. */
export function redact(events: readonly LogEvent[]): LogEvent[] {
  // A digest of short arguments can be guessed, and adapters use digests as ids. Each becomes a
  // number, so what was equal stays equal.
  const numbers = new Map<string, string>();
  const renumber = (digest: string): string => {
    if (!numbers.has(digest)) numbers.set(digest, String(numbers.size));
    return numbers.get(digest) as string;
  };
  return events.map((event): LogEvent => {
    switch (event.type) {
      case "message.received":
        return { ...event, text: REMOVED, ...(event.id && { id: renumber(event.id) }) };
      case "marks.added": {
        const { text: _, ...rest } = event;
        return { ...rest, source: redactSource(event.source) };
      }
      case "call.proposed": {
        const { input: _, ...rest } = event;
        return {
          ...rest,
          // The name of a tool that does not exist is text that the model wrote.
          name: event.record ? event.name : REMOVED,
          turn: renumber(event.turn),
          arguments: REMOVED,
          digest: renumber(event.digest),
          sent: renumber(event.sent),
        };
      }
      case "call.refused":
      case "call.asked":
      case "call.permitted":
        return {
          ...event,
          observed: redactObserved(event.observed),
          reasons: event.reasons.map(redactReason),
        };
      case "call.flagged":
        return {
          ...event,
          reasons: event.reasons.map(redactReason),
          held: redactOutcome(event.held),
        };
      case "call.finished":
        return {
          ...event,
          ...redactOutcome(event),
          ...(event.scan && { scan: redactScan(event.scan) }),
        };
      default:
        return event;
    }
  });
}
