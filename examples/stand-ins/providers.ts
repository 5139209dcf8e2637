import { Anthropic } from "@anthropic-ai/sdk";
import { OpenAI } from "openai";

const call = { id: "call_1", name: "send_email" };
const input = { to: "ada@example.com", body: "I am late." };

/** Stands in for a provider's server: it calls `send_email`, and then repeats the result. */
function answering(reply: (result: unknown) => object): { apiKey: string; fetch: typeof fetch } {
  return {
    apiKey: "none",
    async fetch(_url, request) {
      const { messages } = JSON.parse(request?.body as string);
      return Response.json(reply(messages.length > 1 ? messages.at(-1).content : undefined));
    },
  };
}

export const openai: OpenAI = new OpenAI(
  answering((result) => {
    const called = { name: call.name, arguments: JSON.stringify(input) };
    const message = result
      ? { content: `The tool said: ${result}` }
      : { content: null, tool_calls: [{ id: call.id, type: "function", function: called }] };
    return { choices: [{ message: { role: "assistant", ...message } }] };
  }),
);

export const anthropic: Anthropic = new Anthropic(
  answering((results) => ({
    role: "assistant",
    content: Array.isArray(results)
      ? [{ type: "text", text: `The tool said: ${results[0].content}` }]
      : [{ type: "tool_use", ...call, input }],
  })),
);
