import type { Anthropic } from "@anthropic-ai/sdk";
import { createGate, defineTool, memoryStore } from "toolgate";
import { anthropicTools, runToolUses } from "toolgate/anthropic";
import * as z from "zod";
import { showCards } from "./stand-ins/cards.ts";
import { anthropic } from "./stand-ins/providers.ts";

const name = "send_email";
const parameters = z.object({ to: z.email(), body: z.string() });
const execute = async ({ to }: z.infer<typeof parameters>) => `Sent to ${to}.`;

const sendEmail = defineTool({ name, parameters, execute });
const gate = await createGate({ tools: [sendEmail], store: memoryStore() });
const chat = await gate.conversation("chat-1");
showCards(chat);

const settings = { model: "claude-sonnet-4-6", max_tokens: 1024 };
const messages: Anthropic.MessageParam[] = [
  { role: "user", content: "Tell ada@example.com I am late" },
];
do {
  const tools = anthropicTools(gate);
  const reply = await anthropic.messages.create({ ...settings, messages, tools });
  const results = await runToolUses(chat, messages, reply);
  messages.push({ role: "assistant", content: reply.content }, ...results);
} while (messages.at(-1)?.role === "user");
console.log(messages.at(-1)?.content);
