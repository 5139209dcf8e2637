import type { OpenAI } from "openai";
import * as z from "zod";
import { openai } from "../stand-ins/providers.ts";

const name = "send_email";
const parameters = z.object({ to: z.email(), body: z.string() });
const execute = async ({ to }: z.infer<typeof parameters>) => `Sent to ${to}.`;

const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "user", content: "Tell ada@example.com I am late" },
];
do {
  const tools = [
    { type: "function" as const, function: { name, parameters: z.toJSONSchema(parameters) } },
  ];
  const { choices } = await openai.chat.completions.create({ model: "gpt-5", messages, tools });
  const choice = choices[0] as OpenAI.ChatCompletion.Choice;
  messages.push(choice.message);
  for (const call of choice.message.tool_calls ?? []) {
    if (call.type !== "function") continue;
    const content = await execute(parameters.parse(JSON.parse(call.function.arguments)));
    messages.push({ role: "tool", tool_call_id: call.id, content });
  }
} while (messages.at(-1)?.role === "tool");
console.log(messages.at(-1)?.content);
