import type { OpenAI } from "openai";
import { createGate, defineTool, memoryStore } from "toolgate";
import { chatTools, runChatCalls } from "toolgate/openai";
import * as z from "zod";
import { showCards } from "./stand-ins/cards.ts";
import { openai } from "./stand-ins/providers.ts";

const name = "send_email";
const parameters = z.object({ to: z.email(), body: z.string() });
const execute = async ({ to }: z.infer<typeof parameters>) => `Sent to ${to}.`;

const sendEmail = defineTool({ name, parameters, execute });
const gate = await createGate({ tools: [sendEmail], store: memoryStore() });
const chat = await gate.conversation("chat-1");
showCards(chat);

const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "user", content: "Tell ada@example.com I am late" },
];
do {
  const tools = chatTools(gate);
  const { choices } = await openai.chat.completions.create({ model: "gpt-5", messages, tools });
  const choice = choices[0] as OpenAI.ChatCompletion.Choice;
  messages.push(choice.message, ...(await runChatCalls(chat, messages, choice)));
} while (messages.at(-1)?.role === "tool");
console.log(messages.at(-1)?.content);
