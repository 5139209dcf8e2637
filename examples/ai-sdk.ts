import { generateText, stepCountIs, tool } from "ai";
import { createGate, memoryStore } from "toolgate";
import { withGate } from "toolgate/ai-sdk";
import * as z from "zod";
import { showCards } from "./stand-ins/cards.ts";
import { model } from "./stand-ins/model.ts";

const tools = {
  send_email: tool({
    description: "Send an email.",
    inputSchema: z.object({ to: z.email(), body: z.string() }),
    execute: async ({ to }) => `Sent to ${to}.`,
  }),
};

const gate = await createGate({ store: memoryStore() });
const chat = await gate.conversation("chat-1");
showCards(chat);

const { text } = await generateText({
  model,
  prompt: "Tell ada@example.com I am late",
  stopWhen: stepCountIs(5),
  ...withGate(chat, { tools }),
});
console.log(text);
await gate.close();
