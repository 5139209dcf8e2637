import { wrapLanguageModel } from "ai";
import type { Thread } from "../database.ts";
import { GUIDES } from "../guides/guides.ts";
import { scriptedModel } from "../guides/scripted-model.ts";
import { savedModel } from "./model-choice.ts";
import type { Model, StreamPart } from "./model-types.ts";

/** A browser gives no cause, and the same error for a server that refuses this page's origin. */
const fetchOrExplain: typeof fetch = (url, init) =>
  fetch(url, init).catch((cause) => {
    if (init?.signal?.aborted) throw cause;
    throw new Error(`Nothing answers at ${url}, or it does not allow ${origin} (CORS).`);
  });

async function chosenModel(): Promise<Model> {
  const choice = savedModel();
  if (!choice) throw new Error("No model is connected. Choose one in Settings → Model.");
  const { provider, model, baseURL, apiKey } = choice;
  if (provider === "openai-compatible") {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({ name: "endpoint", baseURL, apiKey, fetch: fetchOrExplain })(
      model,
    );
  }
  if (!apiKey) throw new Error("A key lasts for one tab. Enter it again in Settings → Model.");
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  const headers = { "anthropic-dangerous-direct-browser-access": "true" };
  return createAnthropic({ baseURL, apiKey, headers, fetch: fetchOrExplain })(model);
}

/** Some servers reuse call ids, and the transcript finds each call's status by its id. */
function withUniqueIds(model: Model, used: Set<string>): Model {
  function rename(part: StreamPart): StreamPart {
    if (part.type !== "tool-call") return part;
    const toolCallId = used.has(part.toolCallId) ? crypto.randomUUID() : part.toolCallId;
    used.add(toolCallId);
    return { ...part, toolCallId };
  }
  return wrapLanguageModel({
    model,
    middleware: {
      async wrapStream({ doStream }) {
        const { stream, ...rest } = await doStream();
        const renamer = new TransformStream<StreamPart, StreamPart>({
          transform: (part, output) => output.enqueue(rename(part)),
        });
        return { ...rest, stream: stream.pipeThrough(renamer) };
      },
    },
  });
}

export async function modelFor(thread: Thread, usedCallIds: Set<string>): Promise<Model> {
  const guide = GUIDES.find(({ id }) => id === thread.guide);
  return withUniqueIds(guide ? scriptedModel(guide) : await chosenModel(), usedCallIds);
}
