import type { LanguageModel } from "ai";
import { callFor, observed, REPLY } from "../script.ts";

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

/** Not the SDK's mock, which keeps every prompt and would fill the heap. */
export const model: LanguageModel = {
  specificationVersion: "v4",
  provider: "scripted",
  modelId: "scripted",
  supportedUrls: {},
  async doGenerate({ prompt }) {
    observed.promptLength = prompt.length;
    const last = prompt.at(-1);
    const part = last?.role === "user" ? last.content[0] : undefined;
    const call = part?.type === "text" ? callFor(part.text) : undefined;
    return {
      content: [
        call
          ? { type: "tool-call", toolCallId: call.id, toolName: call.name, input: call.arguments }
          : { type: "text", text: REPLY },
      ],
      finishReason: { unified: call ? "tool-calls" : "stop", raw: undefined },
      usage,
      warnings: [],
    };
  },
  doStream: () => Promise.reject(new Error("The scripted model does not stream.")),
};
