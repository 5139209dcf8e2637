import { generateText, type ModelMessage, tool } from "ai";
import { type Chat, messageOf, type OpenChat, play, seeds, TOOL } from "../script.ts";
import { model } from "./ai-sdk-model.ts";
import { openTranscript, recording, type Saving, type Transcript } from "./transcript.ts";

const { description, parameters, execute } = TOOL;
const tools = { [TOOL.name]: tool({ description, inputSchema: parameters, execute }) };
const toolApproval = { [TOOL.name]: "user-approval" } as const;

function flow(transcript: Transcript, storesAnswer: boolean): Chat {
  const { messages } = transcript;
  const lastParts = () => {
    const last = messages.at(-1);
    return last?.role === "assistant" && Array.isArray(last.content) ? last.content : [];
  };
  const request = () => lastParts().find((part) => part.type === "tool-approval-request");

  async function generate(): Promise<void> {
    const { responseMessages } = await generateText({ model, tools, toolApproval, messages });
    transcript.add(...responseMessages);
    await transcript.save();
  }

  return {
    ask(exchange) {
      transcript.add({ role: "user", content: messageOf(exchange) });
      return generate();
    },
    waiting: () => request() && lastParts().find((part) => part.type === "tool-call")?.toolName,
    async approve() {
      const approvalId = request()?.approvalId as string;
      transcript.add({
        role: "tool",
        content: [{ type: "tool-approval-response", approvalId, approved: true }],
      });
      if (storesAnswer) await transcript.save();
      await generate();
    },
    close: transcript.close,
  };
}

/** `toolApproval`, then a `tool-approval-response` in a second `generateText`. */
export function aiSdk(saving: Saving, { storesAnswer = true } = {}): OpenChat {
  const history = seeds(async (exchange) => {
    const groups: ModelMessage[][] = [];
    await play(flow(recording(groups), storesAnswer), exchange);
    return groups;
  });
  return async (database, seed) => {
    const transcript = await openTranscript(database, saving);
    if (seed) await transcript.seed((await history(seed)).flat());
    return flow(transcript, storesAnswer);
  };
}
