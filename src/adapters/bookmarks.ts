import type { Conversation } from "../api.ts";
import type { Format } from "./formats/entries.ts";
import { type History, readHistory } from "./history.ts";

interface Bookmark {
  messages: readonly unknown[];
  history: History;
}

/** Also by a history's first message, so that nothing is held once the app lets go of that. */
const bookmarks = new WeakMap<Conversation, WeakMap<object, Bookmark>>();

function leadsTo({ messages: old, history }: Bookmark, messages: readonly unknown[]): boolean {
  const { index: end } = history.settled;
  for (let index = 0; index < end; index++) if (old[index] !== messages[index]) return false;
  return true;
}

/**
 * Within a run, reads only what was appended since the bookmark, so that a step costs the same
 * however long the history is. A new message of the person has all of it read again.
 */
export function readOn(chat: Conversation, messages: readonly unknown[], format: Format): History {
  const bookmark = bookmarks.get(chat)?.get(Object(messages[0]));
  if (bookmark && leadsTo(bookmark, messages)) {
    const history = readHistory(messages, format, bookmark.history);
    if (history.said.length === bookmark.history.settled.said) return history;
  }
  return readHistory(messages, format);
}

/** Notes that the log has all that this history holds. The app must not have `messages` itself. */
export function setBookmark(
  chat: Conversation,
  messages: readonly unknown[],
  history: History,
): void {
  bookmarks.set(chat, new WeakMap([[Object(messages[0]), { messages, history }]]));
}
