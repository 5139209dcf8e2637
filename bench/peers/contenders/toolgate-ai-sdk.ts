import { generateText, type ModelMessage, stepCountIs } from "ai";
import { type Conversation, indexedDbStore } from "toolgate";
import { lateMessages, withGate } from "toolgate/ai-sdk";
import { type Chat, messageOf, play } from "../script.ts";
import { model } from "./ai-sdk-model.ts";
import { allow, cardShown, openConversation, seedLog, waitingIn } from "./toolgate.ts";
import { openTranscript, recording, type Transcript } from "./transcript.ts";

function flow(chat: Conversation, transcript: Transcript): Chat {
  const { messages } = transcript;
  const gated = withGate(chat);
  let generating: Promise<void> | undefined;

  async function generate(): Promise<void> {
    const stopWhen = stepCountIs(2);
    const { responseMessages } = await generateText({ model, messages, stopWhen, ...gated });
    transcript.add(...responseMessages);
    await transcript.save();
  }

  return {
    async ask(exchange) {
      transcript.add({ role: "user", content: messageOf(exchange) });
      generating = generate();
      await Promise.all([transcript.save(), cardShown(chat)]);
    },
    waiting: () => waitingIn(chat),
    async approve() {
      await allow(chat);
      if (generating) return generating;
      // After a reload no loop waits for the call, so its result is a late one.
      transcript.add(...(await lateMessages(chat)));
      await generate();
    },
    async close() {
      transcript.close();
      await chat.gate.close();
    },
  };
}

/** The gate in the AI SDK's loop. The app appends the transcript as well, as it does without. */
export async function toolgateInAiSdk(database: string, seed?: number): Promise<Chat> {
  const groups: ModelMessage[][] = [];
  if (seed) {
    await seedLog(database, seed, async (chat, exchange) => {
      const own: ModelMessage[][] = [];
      await play(flow(chat, recording(own)), exchange);
      groups.push(...own);
    });
  }
  const [chat, transcript] = await Promise.all([
    openConversation(indexedDbStore({ name: database })),
    openTranscript(`${database} transcript`, "append"),
  ]);
  if (seed) await transcript.seed(groups);
  return flow(chat, transcript);
}
