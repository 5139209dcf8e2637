import { simulateReadableStream } from "ai";
import { isRefusal } from "toolgate/ai-sdk";
import type { CallOptions, Model, StreamPart } from "../chat/model-types.ts";
import type { Guide, Outcomes, ScriptedTurn } from "./guides.ts";

const PENDING = "TALOS_TOOL_AWAITING_AUTHORIZATION";
const NO_USAGE = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

function turnFor(guide: Guide, prompt: CallOptions["prompt"]): ScriptedTurn {
  const outcomes: Outcomes = {};
  for (const { role, content } of prompt) {
    for (const part of role === "tool" ? content : []) {
      if (part.type !== "tool-result") continue;
      const value = "value" in part.output ? part.output.value : undefined;
      const ok = !part.output.type.startsWith("error") && !isRefusal(value);
      outcomes[part.toolName] = { ok, value };
    }
  }
  const isWaiting = Object.values(outcomes).some(
    (outcome) => !outcome?.ok && JSON.stringify(outcome).includes(PENDING),
  );
  if (isWaiting)
    return { say: "That request is still waiting for you. Only its card can allow it." };
  if (prompt.at(-1)?.role === "user" && Object.keys(outcomes).length > 0)
    return { say: "I am only a script. To talk freely, connect a model in Settings." };
  return guide.next(outcomes);
}

function partsOf({ say, calls = {} }: ScriptedTurn): StreamPart[] {
  const toolCalls = Object.entries(calls).map(
    ([toolName, input]): StreamPart => ({
      type: "tool-call",
      toolCallId: toolName,
      toolName,
      input: JSON.stringify(input),
    }),
  );
  const unified = toolCalls.length > 0 ? "tool-calls" : "stop";
  const phrases = say.match(/(?:\S+\s*){1,3}/g) ?? [];
  return [
    { type: "text-start", id: "say" },
    ...phrases.map((delta): StreamPart => ({ type: "text-delta", id: "say", delta })),
    { type: "text-end", id: "say" },
    ...toolCalls,
    { type: "finish", finishReason: { unified, raw: undefined }, usage: NO_USAGE },
  ];
}

/** A model that reads its next turn from a guide. It has no state, so it survives a reload. */
export function scriptedModel(guide: Guide): Model {
  return {
    specificationVersion: "v4",
    provider: "script",
    modelId: guide.id,
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error("The scripted model only streams.")),
    doStream: async ({ prompt }) => ({
      stream: simulateReadableStream({
        chunks: partsOf(turnFor(guide, prompt)),
        chunkDelayInMs: 20,
      }),
    }),
  };
}
