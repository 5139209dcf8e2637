import type { ModelMessage } from "ai";
import { openRows } from "../rows.ts";

/** `whole` writes the chat as one value, as the SDK's guide does. `append` adds only what is new. */
export type Saving = "whole" | "append";

export interface Transcript {
  readonly messages: ModelMessage[];
  /** Adds messages, to be stored by the next `save`. */
  add(...messages: ModelMessage[]): void;
  save(): Promise<void>;
  /** Adds and stores groups of messages, each as one `save` would. */
  seed(groups: ModelMessage[][]): Promise<void>;
  close(): void;
}

/** The AI SDK leaves storage to the app. The messages stay in memory between calls. */
export async function openTranscript(database: string, saving: Saving): Promise<Transcript> {
  const rows = await openRows(database);
  const messages = (await rows.all<string>()).flatMap((row): ModelMessage[] => JSON.parse(row));
  let saved = messages.length;

  function save(groups: ModelMessage[][]): Promise<void> {
    if (saving === "whole") return rows.commit([[0, JSON.stringify(messages)]]);
    return rows.commit(
      groups.map((group) => {
        saved += group.length;
        return [saved, JSON.stringify(group)];
      }),
    );
  }

  return {
    messages,
    add: (...more) => messages.push(...more),
    save: () => save([messages.slice(saved)]),
    seed(groups) {
      messages.push(...groups.flat());
      return save(groups);
    },
    close: rows.close,
  };
}

/** A transcript that stores nothing, and keeps the groups that it was asked to save. */
export function recording(groups: ModelMessage[][]): Transcript {
  const messages: ModelMessage[] = [];
  return {
    messages,
    add: (...more) => messages.push(...more),
    save: async () => void groups.push(messages.slice(groups.flat().length)),
    seed: async () => {},
    close() {},
  };
}
