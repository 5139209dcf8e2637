import type { Conversation } from "../api.ts";
import type { Format } from "./formats/entries.ts";
import { type History, readHistory } from "./history.ts";

interface Bookmark {
  /** The messages before the place where `history` settled. */
  read: unknown[];
  history?: History;
}

export interface Reading {
  history: History;
  /** Notes that the log has all that `history` holds. */
  setBookmark(): void;
}

/** A history in two pieces, since joining a long one costs more than the rest of a step. */
type Pieces = [head: readonly unknown[], tail: readonly unknown[]];

/** Also by a history's first message, so that nothing is held once the app lets go of that. */
const bookmarks = new WeakMap<Conversation, WeakMap<object, Bookmark>>();

function startsWith([head, tail]: Pieces, read: readonly unknown[]): boolean {
  for (let index = 0; index < read.length; index++)
    if (read[index] !== (index < head.length ? head[index] : tail[index - head.length]))
      return false;
  return true;
}

function readFrom(bookmark: Bookmark, [head, tail]: Pieces, format: Format): Reading {
  const { read, history: earlier } = bookmark;
  const rest = head.slice(read.length).concat(tail.slice(Math.max(0, read.length - head.length)));
  const history = readHistory(rest, format, earlier);
  function setBookmark(): void {
    // Another run of the same history may have moved it meanwhile.
    if (bookmark.history !== earlier) return;
    for (const message of rest.slice(0, history.settled.index - read.length)) read.push(message);
    bookmark.history = history;
  }
  return { history, setBookmark };
}

/**
 * Within a run, reads only what was appended since the bookmark, so that a step's cost hardly grows
 * with the history. A new message of the person has all of it read again.
 */
export function readOn(chat: Conversation, pieces: Pieces, format: Format): Reading {
  const first = Object(pieces[0][0]);
  const bookmark = bookmarks.get(chat)?.get(first);
  if (bookmark?.history && startsWith(pieces, bookmark.read)) {
    const reading = readFrom(bookmark, pieces, format);
    if (reading.history.said.length === bookmark.history.settled.said) return reading;
  }
  const fresh: Bookmark = { read: [] };
  bookmarks.set(chat, new WeakMap([[first, fresh]]));
  return readFrom(fresh, pieces, format);
}
