import { type AnyMachineSnapshot, initialTransition } from "xstate";
import { conversationMachine } from "../../../machines/conversation-machine.ts";
import type { ConversationState } from "../../../machines/conversation-state.ts";

/** The conversation actor as it stood with this state. */
export function conversationSnapshot(state: ConversationState): AnyMachineSnapshot {
  return initialTransition(conversationMachine, state)[0];
}
