import { keysOf, type Sighting, supersedes, trustOfResult } from "../../catalog/provenance.ts";
import type { Json } from "../../catalog/vocabulary.ts";
import { type Call, sourceOf } from "../../machines/call.ts";
import type { ConversationState } from "../../machines/conversation-state.ts";
import type { LogEvent } from "../../machines/events.ts";

/** Where a finished call's result is stored, and after how many messages it finished. */
export type Finished = [id: string, sent: string, number: number, row: number, messages: number];

/** What a run of rows adds to the recall. */
export interface RecallSegment {
  sightings: [Sighting, keys: string[]][];
  finished: Finished[];
}

const MESSAGE_TRUST = { person: "person", assistant: "nowhere", outside: "untrusted" } as const;

/**
 * What must be remembered of finished calls: where each value first appeared, and where each
 * result is stored. It stands apart from the state so that snapshots stay small.
 */
export class Recall {
  #sightings = new Map<string, Sighting>();
  #bySent = new Map<string, Finished>();
  #ids = new Set<string>();
  /** Content is indexed only once a lookup or a snapshot needs it. */
  #unread: [Sighting, Json][] = [];
  #segment: RecallSegment = { sightings: [], finished: [] };

  /** `state` is the one before the event, and `calls` those that it changed. */
  note(state: ConversationState, event: LogEvent, calls: readonly Call[], row: number): void {
    const [call] = calls;
    const { position } = state;
    if (event.type === "message.received") {
      this.#bySent.clear();
      this.#unread.push([{ from: MESSAGE_TRUST[event.from], position }, event.text]);
    } else if (event.type === "marks.added" && event.text) {
      const from = event.marks.includes("untrustedContent") ? "untrusted" : "trusted";
      this.#unread.push([{ from, position, source: event.source }, event.text]);
    } else if (event.type === "call.proposed") {
      this.#unread.push([{ from: "nowhere", position }, [event.arguments, event.input ?? null]]);
    } else if (event.type === "call.finished" && call?.record) {
      const from = trustOfResult(
        call.record,
        { marks: event.marks, ok: !event.code && !state.steered },
        state.seen,
      );
      const sighting: Sighting = {
        from,
        position,
        ...(from !== "nowhere" && { source: sourceOf(call) }),
      };
      this.#unread.push([sighting, event.output ?? event.detail ?? null]);
    }
    for (const { id, sent, number, result, state: final } of calls) {
      if (!result) continue;
      // A call that met a busy line is told to come again, and some providers reuse its id.
      const finished: Finished = [id, final === "busy" ? "" : sent, number, row, state.messages];
      this.#segment.finished.push(finished);
      this.#remember(finished);
    }
  }

  sighting(key: string): Sighting | undefined {
    this.#index();
    return this.#sightings.get(key);
  }

  finished(sent: string, messages: number): Finished | undefined {
    const found = this.#bySent.get(sent);
    return found?.[4] === messages ? found : undefined;
  }

  knows(callId: string): boolean {
    return this.#ids.has(callId);
  }

  /** All that was noted since the last time. */
  takeSegment(): RecallSegment {
    this.#index();
    const segment = this.#segment;
    this.#segment = { sightings: [], finished: [] };
    return segment;
  }

  /** Takes in a segment. Only results since the last of `messages` can still be asked for again. */
  absorb({ sightings, finished }: RecallSegment, messages: number): void {
    for (const [sighting, keys] of sightings) for (const key of keys) this.#see(key, sighting);
    for (const call of finished) {
      if (call[4] === messages) this.#remember(call);
      else this.#ids.add(call[0]);
    }
  }

  /** Puts what came before the snapshot beneath what has been noted since. */
  layOver(earlier: Recall): void {
    for (const [key, sighting] of this.#sightings) earlier.#see(key, sighting);
    for (const finished of this.#bySent.values()) earlier.#remember(finished);
    for (const id of this.#ids) earlier.#ids.add(id);
    [this.#sightings, this.#bySent, this.#ids] = [
      earlier.#sightings,
      earlier.#bySent,
      earlier.#ids,
    ];
  }

  #remember(finished: Finished): void {
    this.#ids.add(finished[0]);
    this.#bySent.set(finished[1], finished);
  }

  #see(key: string, sighting: Sighting): boolean {
    const counts = supersedes(sighting, this.#sightings.get(key));
    if (counts) this.#sightings.set(key, sighting);
    return counts;
  }

  #index(): void {
    for (const [sighting, content] of this.#unread.splice(0)) {
      const keys = [...keysOf(content, sighting.from)].filter((key) => this.#see(key, sighting));
      if (keys.length > 0) this.#segment.sightings.push([sighting, keys]);
    }
  }
}
