import { digestOf } from "../../machines/json.ts";
import { expect } from "../input.ts";
import {
  type CallEntry,
  entriesOf,
  type Format,
  type ResultEntry,
  type UserEntry,
} from "./formats/entries.ts";
import { isLateId } from "./late.ts";

export interface Said extends UserEntry {
  ordinal: number;
  /** The id of the call before it, which tells equal texts apart in a history that is trimmed. */
  after: string;
}

export interface Exchange {
  call: CallEntry;
  result?: ResultEntry;
  /** The index of the message that holds the call. */
  index: number;
  /** How many messages of the person came before it. */
  said: number;
  /** How many results came between the last of those and its turn. */
  answered: number;
}

/** A point in a history at which every call before it has its result. */
interface Place {
  /** The index of the next message. */
  index: number;
  /** How many messages of the person came before it. */
  said: number;
  after: string;
  answered: number;
}

/** A model's history, as far as it matters to the gate. */
export interface History {
  said: readonly Said[];
  /** The calls from the place where reading began. */
  exchanges: Exchange[];
  /** The results whose calls are no longer in it. */
  orphans: ResultEntry[];
  /** It stands on earlier history that the gate cannot read. */
  hidesEarlier: boolean;
  /**
   * The turn id for the calls that come next. The same history always gives the same id, so a batch
   * that is sent again gets its stored results, while an id reused in a later step is a new call.
   */
  nextTurn: string;
  /** The model has had results since the person last wrote. */
  midRun: boolean;
  /** The last place from which reading could go on. */
  settled: Place;
}

const START: Place = { index: 0, said: 0, after: "", answered: 0 };

export function turnOf({ said, answered }: Pick<Exchange, "said" | "answered">): string {
  return `${said}.${answered}`;
}

/** With `earlier`, `messages` are those that follow the place where that reading settled. */
export function readHistory(
  messages: readonly unknown[],
  format: Format,
  earlier?: History,
): History {
  expect(Array.isArray(messages), "The history must be a list of messages.");
  const from = earlier?.settled ?? START;
  const said = earlier?.said.slice(0, from.said) ?? [];
  const exchanges: Exchange[] = [];
  const orphans: ResultEntry[] = [];
  /** By id, the calls of the latest turn that used it and that have no result yet. */
  const unanswered = new Map<string, Exchange[]>();
  let { after, answered } = from;
  let [hidesEarlier, settled, open] = [false, from, 0];

  for (let index = from.index; index < from.index + messages.length; index++) {
    for (const entry of entriesOf(messages[index - from.index], index, format)) {
      if (entry.kind === "hidden") hidesEarlier = true;
      else if (entry.kind === "user") {
        said.push({ ...entry, ordinal: said.length + 1, after });
        answered = 0;
      } else if (entry.kind === "call") {
        const exchange = { call: entry, result: undefined, index, said: said.length, answered };
        exchanges.push(exchange);
        open++;
        const same = unanswered.get(entry.id);
        if (same?.[0] && turnOf(same[0]) === turnOf(exchange)) same.push(exchange);
        else unanswered.set(entry.id, [exchange]);
        if (!isLateId(entry.id)) after = entry.id;
      } else {
        const same = unanswered.get(entry.id);
        const exchange = same?.shift();
        if (same?.length === 0) unanswered.delete(entry.id);
        if (exchange) {
          exchange.result = entry;
          open--;
        } else orphans.push(entry);
        if (!entry.providerExecuted) answered++;
      }
    }
    if (open === 0) settled = { index: index + 1, said: said.length, after, answered };
  }
  const nextTurn = turnOf({ said: said.length, answered });
  return { said, exchanges, orphans, hidesEarlier, nextTurn, midRun: answered > 0, settled };
}

/** Most formats give a message no id, so it gets one from its place and its text. */
export function messageId({ ordinal, after, text }: Said, scope: string | undefined): string {
  return `history.${ordinal}.${digestOf([scope, after, text])}`;
}

export function isMessageId(id: string | undefined): boolean {
  return id?.startsWith("history.") ?? false;
}
