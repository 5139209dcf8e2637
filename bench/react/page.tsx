import "toolgate/react/styles.css";
import "../../ui/assistant/styles.css";
import type { ModelMessage } from "ai";
import { createRoot } from "react-dom/client";
import { createGate, defineTool, type Gate, type Tool } from "toolgate";
import * as z from "zod";
import { saveModel } from "../../ui/assistant/chat/model-choice.ts";
import { database } from "../../ui/assistant/database.ts";
import { TOOLS } from "../../ui/assistant/tools/index.ts";
import { App } from "../../ui/assistant/views/app.tsx";
import { check, expose } from "../support/in-page.ts";
import { sampleText } from "../support/sample-text.ts";

const CALLS_PER_MESSAGE = 5;
const THREAD = "long";

/** Stores a conversation as the assistant would have: really run, with text between the calls. */
async function seed(calls: number): Promise<void> {
  const gate = await createGate({ tools: TOOLS });
  await gate.settings.setPower("read", "allow");
  const chat = await gate.conversation(THREAD);
  const messages: ModelMessage[] = [];
  for (let done = 0; done < calls; done += CALLS_PER_MESSAGE) {
    const text = sampleText(done, 80);
    const turn = Array.from({ length: CALLS_PER_MESSAGE }, (_, index) => ({
      id: `c${done + index}`,
      name: "memory_search",
      arguments: { query: `topic ${done + index}` },
    }));
    const [, results] = await Promise.all([chat.userMessage(text), chat.run(turn)]);
    check(
      results.every(({ ok }) => ok),
      "every call runs",
    );
    const parts = turn.map(({ id, name, arguments: input }) => ({
      toolCallId: id,
      toolName: name,
      input,
      output: { type: "json" as const, value: [] },
    }));
    messages.push(
      { role: "user", content: text },
      { role: "assistant", content: parts.map((part) => ({ type: "tool-call", ...part })) },
      { role: "tool", content: parts.map((part) => ({ type: "tool-result", ...part })) },
      { role: "assistant", content: sampleText(done + 1, 240) },
    );
  }
  await database.threads.put({ id: THREAD, title: "A long conversation", startedAt: 0 });
  await database.messages.bulkAdd(messages.map((message) => ({ thread: THREAD, message })));
  saveModel({ provider: "openai-compatible", baseURL: `${origin}/v1`, model: "any", apiKey: "" });
  await gate.close();
}

function extraTool(index: number): Tool {
  return defineTool({
    name: `server_${index % 20}_tool_${index}`,
    description: sampleText(index, 160),
    parameters: z.object({ id: z.string(), limit: z.number().optional() }),
    execute: () => null,
  });
}

let gate: Gate | undefined;

async function open(): Promise<void> {
  location.hash = `/chat/${THREAD}`;
  gate = await createGate({ tools: TOOLS });
  createRoot(document.getElementById("app") as HTMLElement).render(<App gate={gate} />);
}

async function fillTools(total: number): Promise<void> {
  gate?.tools.add(Array.from({ length: total - TOOLS.length }, (_, index) => extraTool(index)));
}

const benchmarks = { seed, open, fillTools };
export type Benchmarks = typeof benchmarks;
expose(benchmarks);
