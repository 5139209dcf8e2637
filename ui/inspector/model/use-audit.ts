import { useEffect, useState } from "react";
import { Auditor, type Difference } from "../../../machines/audit.ts";
import type { LogEvent } from "../../../machines/events.ts";
import { type SettingsChanges, withChanges } from "../../../src/testing/changes.ts";
import { inSlices } from "./in-slices.ts";
import type { Recording } from "./recording.ts";

function* feed(auditor: Auditor, events: readonly LogEvent[]): Generator<unknown> {
  for (const event of events) yield auditor.feed([event]);
}

/**
 * Decides every call again in the background, by the recorded settings or with `changes`.
 * Undefined until that is done. A live conversation keeps its last result while it catches up.
 */
export function useAudit(
  recording: Recording,
  enabled: boolean,
  changes?: SettingsChanges,
): Difference[] | undefined {
  const [result, setResult] = useState<{ changes?: SettingsChanges; differences: Difference[] }>();
  useEffect(() => {
    if (!enabled) return;
    const stop = new AbortController();
    const auditor = new Auditor(
      changes && { settings: (recorded, call) => withChanges(recorded, changes, call) },
    );
    void inSlices(feed(auditor, recording.events), stop.signal).then(
      (done) => done && setResult({ changes, differences: auditor.differences }),
    );
    return () => stop.abort();
  }, [recording, enabled, changes]);
  return enabled && result?.changes === changes ? result?.differences : undefined;
}
