import type { Anthropic } from "@anthropic-ai/sdk";
import * as z from "zod";
import { anthropic } from "../stand-ins/providers.ts";

const name = "send_email";
const parameters = z.object({ to: z.email(), body: z.string() });
const execute = async ({ to }: z.infer<typeof parameters>) => `Sent to ${to}.`;

const settings = { model: "claude-sonnet-4-6", max_tokens: 1024 };
const messages: Anthropic.MessageParam[] = [
  { role: "user", content: "Tell ada@example.com I am late" },
];
do {
  const tools = [{ name, input_schema: z.toJSONSchema(parameters) as Anthropic.Tool.InputSchema }];
  const reply = await anthropic.messages.create({ ...settings, messages, tools });
  const content: Anthropic.ToolResultBlockParam[] = [];
  for (const block of reply.content) {
    if (block.type !== "tool_use") continue;
    const output = await execute(parameters.parse(block.input));
    content.push({ type: "tool_result", tool_use_id: block.id, content: output });
  }
  const results = content.length > 0 ? [{ role: "user" as const, content }] : [];
  messages.push({ role: "assistant", content: reply.content }, ...results);
} while (messages.at(-1)?.role === "user");
console.log(messages.at(-1)?.content);
