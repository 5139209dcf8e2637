import { GateError } from "../../catalog/errors.ts";
import { digestOf } from "../../machines/json.ts";
import {
  evolveSettings,
  NEW_SETTINGS,
  type SettingsEvent,
  type SettingsState,
} from "../../machines/settings-state.ts";
import { Emitter } from "../emitter.ts";
import { type Batch, damaged, Stream } from "../log/stream.ts";
import type { Follower } from "../log/transaction.ts";
import type { Host } from "./host.ts";

const SETTINGS_STREAM = "settings";

/** The live fold of the settings stream. */
export class SettingsLog implements Follower<SettingsState, SettingsEvent> {
  readonly stream: Stream<SettingsEvent>;
  readonly evolve = evolveSettings;
  readonly changes = new Emitter();
  /** A stream was erased, in any tab. */
  readonly erasures = new Emitter();
  state: SettingsState = NEW_SETTINGS;
  readonly #host: Host;
  /** By the digest of a stream's name, which can be used again. */
  readonly #timesErased = new Map<string, number>();

  private constructor(host: Host, stream: Stream<SettingsEvent>) {
    this.#host = host;
    this.stream = stream;
  }

  static async open(host: Host, master: CryptoKey): Promise<SettingsLog> {
    const log = new SettingsLog(host, new Stream(host.connection, master, SETTINGS_STREAM));
    const resume = (state: SettingsState): void => {
      log.state = state;
    };
    await log.stream.load(
      resume,
      ({ row, cause }) => log.apply({ seq: log.stream.seq, events: [damaged(row, cause)] }),
      (batch) => log.apply(batch),
    );
    return log;
  }

  apply({ events }: Batch<SettingsEvent>): void {
    for (const event of events) {
      this.state = evolveSettings(this.state, event);
      if (event.type === "conversation.erased") this.noteErasure(event.stream);
      if (event.type !== "log.damaged") continue;
      const message = `Row ${event.row} of the settings is damaged: ${event.cause}. Earlier grants and allowed powers are withdrawn.`;
      this.#host.report(new GateError("LOG_DAMAGED", message));
    }
  }

  noteErasure(digest: string): void {
    this.#timesErased.set(digest, (this.#timesErased.get(digest) ?? 0) + 1);
    this.erasures.emit();
  }

  /** Returns a check of whether the stream has been erased since now. */
  watchErasure(name: string): () => boolean {
    const digest = digestOf(name);
    const times = this.#timesErased.get(digest);
    return () => this.#timesErased.get(digest) !== times;
  }

  settled(): void {
    if (this.stream.snapshotDue) this.stream.saveSnapshot(this.state);
    this.changes.emit();
  }
}
