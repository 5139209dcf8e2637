import { useEffect, useState } from "react";
import { messageOf } from "../../../catalog/errors.ts";
import type { LogEvent } from "../../../machines/events.ts";
import type { Conversation } from "../../../src/api.ts";
import { inSlices } from "./in-slices.ts";
import { Recording } from "./recording.ts";

export interface LiveLog {
  conversation: Conversation;
  recording?: Recording;
  error?: string;
}

function* append(recording: Recording, events: readonly LogEvent[]): Generator<void> {
  for (const event of events) yield recording.append(event);
}

/** Follows a conversation's log. Changes that come during a read share the next one. */
export function useLiveLog(conversation: Conversation): LiveLog | undefined {
  const [log, setLog] = useState<LiveLog>();
  useEffect(() => {
    const stop = new AbortController();
    let [reading, stale] = [false, false];

    async function read(): Promise<LiveLog> {
      try {
        const recording = new Recording(conversation.id);
        await inSlices(append(recording, await conversation.events()), stop.signal);
        return { conversation, recording };
      } catch (error) {
        return { conversation, error: messageOf(error) };
      }
    }

    async function refresh(): Promise<void> {
      stale = true;
      if (reading) return;
      reading = true;
      while (stale && !stop.signal.aborted) {
        stale = false;
        const next = await read();
        if (!stop.signal.aborted) setLog(next);
      }
      reading = false;
    }

    const subscriptions = [conversation, conversation.gate.settings].map((source) =>
      source.subscribe(refresh),
    );
    void refresh();
    return () => {
      stop.abort();
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }, [conversation]);
  return log?.conversation === conversation ? log : undefined;
}
