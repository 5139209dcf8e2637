import type { LanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";

/** Stands in for a real model: it makes this call, and then repeats the result. */
export function modelThatCalls(toolName: string, input: object): LanguageModel {
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const last = prompt.at(-1);
      const result = last?.role === "tool" ? last.content[0] : undefined;
      const answered = result?.type === "tool-result" && "value" in result.output;
      return {
        content: [
          answered
            ? { type: "text", text: `The tool said: ${Object(result.output).value}` }
            : { type: "tool-call", toolCallId: "call_1", toolName, input: JSON.stringify(input) },
        ],
        finishReason: { unified: answered ? "stop" : "tool-calls", raw: undefined },
        usage: {
          inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 0, text: 0, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
}

export const model: LanguageModel = modelThatCalls("send_email", {
  to: "ada@example.com",
  body: "I am late.",
});
