export type { ReplyOptions } from "../reply.ts";
export { anthropicTools, lateAnthropicMessages, runToolUses } from "./messages.ts";
