export type { ReplyOptions } from "../reply.ts";
export { chatTools, lateChatMessages, runChatCalls } from "./chat-completions.ts";
export { lateResponseItems, responseTools, runResponseCalls } from "./responses.ts";
