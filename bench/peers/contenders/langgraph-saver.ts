import { MemorySaver } from "@langchain/langgraph-checkpoint";
import type { Rows } from "../rows.ts";

type Checkpoints = MemorySaver["storage"][string][string];
type Stored =
  | { id: string; checkpoint: Checkpoints[string] }
  | { id: string; writes: MemorySaver["writes"][string] }
  | { answer: string };

export const THREAD = "chat";

const writesKey = (id: string): string => JSON.stringify([THREAD, "", id]);

/**
 * LangGraph has no checkpointer for IndexedDB. This one reads from memory and writes through. It
 * gives up time travel: a checkpoint that holds all messages deletes everything before it.
 */
export class IndexedDbSaver extends MemorySaver {
  readonly #rows: Rows;

  private constructor(rows: Rows) {
    super();
    this.#rows = rows;
  }

  /** Made on first use, since `MemorySaver` takes a thread that exists to have a checkpoint. */
  get #checkpoints(): Checkpoints {
    this.storage[THREAD] ??= { "": {} };
    return this.storage[THREAD][""] as Checkpoints;
  }

  static async open(rows: Rows): Promise<IndexedDbSaver> {
    const saver = new IndexedDbSaver(rows);
    for (const row of await rows.all<Stored>()) {
      if ("checkpoint" in row) saver.#checkpoints[row.id] = row.checkpoint;
      else if ("writes" in row) saver.writes[writesKey(row.id)] = row.writes;
    }
    return saver;
  }

  override async put(...args: Parameters<MemorySaver["put"]>): ReturnType<MemorySaver["put"]> {
    const config = await super.put(...args);
    const { id, channel_values } = args[1];
    const complete = "messages" in channel_values;
    for (const older of complete ? Object.keys(this.#checkpoints) : []) {
      if (older >= id) continue;
      delete this.#checkpoints[older];
      delete this.writes[writesKey(older)];
    }
    await this.#rows.commit(
      [[[id, "checkpoint"], { id, checkpoint: this.#checkpoints[id] }]],
      complete ? IDBKeyRange.bound([], [id]) : undefined,
    );
    return config;
  }

  override async putWrites(...args: Parameters<MemorySaver["putWrites"]>): Promise<void> {
    await super.putWrites(...args);
    const id: string = args[0].configurable?.checkpoint_id;
    await this.#rows.commit([[[id, "writes"], { id, writes: this.writes[writesKey(id)] }]]);
  }
}
