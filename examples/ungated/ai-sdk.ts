import { generateText, stepCountIs, tool } from "ai";
import * as z from "zod";
import { model } from "../stand-ins/model.ts";

const tools = {
  send_email: tool({
    description: "Send an email.",
    inputSchema: z.object({ to: z.email(), body: z.string() }),
    execute: async ({ to }) => `Sent to ${to}.`,
  }),
};

const { text } = await generateText({
  model,
  prompt: "Tell ada@example.com I am late",
  stopWhen: stepCountIs(5),
  tools,
});
console.log(text);
