import type { ModelMessage } from "ai";
import { Dexie, type EntityTable, type Table } from "dexie";

/** A note, a task or a memory. Titles are the keys, so that a card can name what it changes. */
export interface Item {
  title: string;
  text?: string;
  due?: string;
  done?: boolean;
}

export interface LibraryFile {
  title: string;
  content: Blob;
}

export interface Thread {
  id: string;
  title: string;
  /** The id of its script, if it is a guided conversation. */
  guide?: string;
  startedAt: number;
}

export interface StoredMessage {
  key: number;
  thread: string;
  message: ModelMessage;
  /** For the model only. */
  hidden?: boolean;
}

/** The app's own data. The gate keeps its log in a database of its own. */
export const database = new Dexie("toolgate-assistant") as Dexie & {
  notes: Table<Item, string>;
  tasks: Table<Item, string>;
  memory: Table<Item, string>;
  library: Table<LibraryFile, string>;
  threads: Table<Thread, string>;
  messages: EntityTable<StoredMessage, "key">;
};

database.version(1).stores({
  notes: "title",
  tasks: "title",
  memory: "title",
  library: "title",
  threads: "id, startedAt",
  messages: "++key, thread, [thread+key]",
});

/** Stores an item under its title, or under "title (2)" and so on: it never overwrites. */
export function addUnderFreeTitle<Row extends { title: string }>(
  table: Table<Row, string>,
  row: Row,
): Promise<string> {
  return database.transaction("rw", table, async () => {
    let { title } = row;
    for (let copy = 2; await table.get(title); copy++) title = `${row.title} (${copy})`;
    return table.add({ ...row, title });
  });
}
