import { GateError } from "../../catalog/errors.ts";
import { marksSeen } from "../../catalog/taint.ts";
import { MARKS, type Mark } from "../../catalog/vocabulary.ts";
import { isOnScreen } from "../../machines/call.ts";

import { Draft } from "./draft.ts";
import type { Session } from "./session.ts";

/** A message is never consent: it only moves the open cards to the pending list. */
export function recordMessage(
  session: Session,
  text: string,
  id: string | undefined,
  marks: Mark[],
): Promise<void> {
  return session.commit((draft) => {
    if (id !== undefined && draft.state.lastMessage?.id === id) return;
    draft.followParent();
    for (const call of draft.state.calls) {
      if (isOnScreen(call))
        draft.emit({ type: "call.answered", call: call.number, answer: "later" });
    }
    const from = draft.state.subAgent
      ? "assistant"
      : marks.includes("untrustedContent")
        ? "outside"
        : "person";
    draft.emit({ type: "message.received", ...(id !== undefined && { id }), text, from });
    if (marks.length > 0) draft.emit({ type: "marks.added", marks, source: { id: "message" } });
  });
}

/** Results that the log never saw may have brought in anything. */
export async function checkHistory(session: Session, callIds: readonly string[]): Promise<void> {
  if (callIds.length === 0 || marksSeen(session.log.state.seen).length === MARKS.length) return;
  await session.loadRecall();
  const knows = (id: string, from: Session | undefined): boolean =>
    from !== undefined &&
    (from.log.recall.knows(id) ||
      from.log.state.calls.some((call) => call.id === id) ||
      knows(id, from.parent));
  await session.commit((draft) => {
    if (callIds.every((id) => knows(id, session))) return;
    draft.emit({ type: "marks.added", marks: [...MARKS], source: { id: "unknown history" } });
  });
}

/** An erased ancestor's id is free again, but taking it would close a circle. */
function descendsFrom({ log, parent }: Session, id: string): boolean {
  return (
    log.id === id || log.state.parent === id || (parent !== undefined && descendsFrom(parent, id))
  );
}

/** Starts a child with its parent's marks, or brings an existing child's up to date. */
export async function link(parent: Session, child: Session, subAgent: boolean): Promise<void> {
  await parent.journal.refresh(parent.log);
  await parent.commit((parentDraft) => {
    const draft = new Draft(parentDraft.tx, child);
    const { id } = child.log;
    const isNew = draft.state.position === 0 && !descendsFrom(parent, id);
    if (
      !isNew &&
      (draft.state.parent !== parent.log.id || subAgent !== (draft.state.subAgent ?? false))
    ) {
      throw new GateError(
        "CONVERSATION_EXISTS",
        `Conversation "${id}" already exists, and is not this fork.`,
      );
    }
    parentDraft.begin();
    if (isNew)
      draft.emit({
        type: "conversation.started",
        id,
        parent: parent.log.id,
        ...(subAgent && { subAgent }),
      });
    draft.inheritMarks(parentDraft);
    draft.tx.whenDurable.push(() => {
      child.parent = parent;
    });
  });
}
