import { aiSdk } from "./contenders/ai-sdk.ts";
import { langGraph } from "./contenders/langgraph.ts";
import { openAiAgents } from "./contenders/openai-agents.ts";
import { toolgate } from "./contenders/toolgate.ts";
import { toolgateInAiSdk } from "./contenders/toolgate-ai-sdk.ts";
import type { OpenChat } from "./script.ts";

export interface Contender {
  open: OpenChat;
  /** A `lighter` peer gives less: after a crash it can offer a call that has already run. */
  kind: "ours" | "peer" | "lighter";
  /** Without a model, there is no prompt to check. */
  hasModel?: false;
}

export const CONTENDERS: Record<string, Contender> = {
  toolgate: { open: toolgate, kind: "ours", hasModel: false },
  "toolgate in the AI SDK": { open: toolgateInAiSdk, kind: "ours" },
  "AI SDK, whole chat saved": { open: aiSdk("whole"), kind: "peer" },
  "AI SDK, appended": { open: aiSdk("append"), kind: "peer" },
  "AI SDK, appended, answer not stored": {
    open: aiSdk("append", { storesAnswer: false }),
    kind: "lighter",
  },
  "OpenAI Agents, session": { open: openAiAgents("session"), kind: "peer" },
  "OpenAI Agents, input filter": { open: openAiAgents("filter"), kind: "peer" },
  "LangGraph, full, exit": { open: langGraph("full", "exit"), kind: "peer" },
  "LangGraph, delta, sync": { open: langGraph("delta", "sync"), kind: "peer" },
  "LangGraph, delta, exit": { open: langGraph("delta", "exit"), kind: "peer" },
};
