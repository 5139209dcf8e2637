import type { Origin, Reason, Scan } from "../catalog/reasons.ts";
import type { LogEvent, Observed, Outcome } from "./events.ts";

const REMOVED = "[removed]";

function redactOrigins(origins: Origin[]): Origin[] {
  return origins.map((origin) => ({ ...origin, value: REMOVED }));
}

function redactScan(scan: Scan): Scan {
  return "unavailable" in scan ? { unavailable: REMOVED } : scan;
}

function redactReason(reason: Reason): Reason {
  if (reason.rule === "injection") return { ...reason, scan: redactScan(reason.scan) };
  if (reason.rule !== "unnamed-destination") return reason;
  return { ...reason, destinations: redactOrigins(reason.destinations) };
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
  // A digest of short arguments can be guessed, so digests become numbers that are equal as before.
  const numbers = new Map<string, string>();
  const renumber = (digest: string): string => {
    if (!numbers.has(digest)) numbers.set(digest, String(numbers.size));
    return numbers.get(digest) as string;
  };
  return events.map((event): LogEvent => {
    switch (event.type) {
      case "message.received":
        return { ...event, text: REMOVED };
      case "marks.added": {
        const { text: _, ...rest } = event;
        return rest;
      }
      case "call.proposed": {
        const { input: _, ...rest } = event;
        return {
          ...rest,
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
