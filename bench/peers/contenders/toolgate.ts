import { type Conversation, createGate, defineTool, indexedDbStore, type Store } from "toolgate";
import { batching } from "../../support/batching.ts";
import { type Chat, callFor, messageOf, play, TOOL } from "../script.ts";

const sendEmail = defineTool({
  ...TOOL,
  security: {
    powers: ["write", "outbound"],
    risk: "R3",
    reversibility: "irreversible",
    readsPrivateData: false,
    readsUntrustedContent: false,
    canTransmit: true,
    destinations: ["to"],
  },
});

/** Default settings: encrypted, and every call asks. */
export async function openConversation(store: Store): Promise<Conversation> {
  return (await createGate({ tools: [sendEmail], store })).conversation("chat");
}

/** Plays exchanges into the database, without waiting for the disk after each commit. */
export async function seedLog(
  database: string,
  calls: number,
  playOne: (chat: Conversation, exchange: number) => Promise<void>,
): Promise<void> {
  const { store, flush } = batching(indexedDbStore({ name: database }));
  const chat = await openConversation(store);
  for (let exchange = 0; exchange < calls; exchange++) await playOne(chat, exchange);
  await flush();
  await chat.gate.close();
}

export function cardShown(chat: Conversation): Promise<void> {
  return new Promise((resolve) => {
    const unsubscribe = chat.subscribe(() => {
      if (chat.cards().length === 0) return;
      unsubscribe();
      resolve();
    });
  });
}

export function waitingIn(chat: Conversation): string | undefined {
  return chat.cards()[0]?.calls[0]?.name;
}

export function allow(chat: Conversation): Promise<unknown> {
  return chat.answer(chat.cards()[0]?.id as string, "allow");
}

function flow(chat: Conversation): Chat {
  let running: Promise<unknown> | undefined;
  return {
    async ask(exchange) {
      const message = messageOf(exchange);
      await chat.userMessage(message);
      running = chat.run([callFor(message)]);
      await cardShown(chat);
    },
    waiting: () => waitingIn(chat),
    async approve() {
      await allow(chat);
      await (running ?? chat.takeLateResults());
    },
    close: () => chat.gate.close(),
  };
}

/** The gate without a model loop. Its log holds no replies of the model. */
export async function toolgate(database: string, seed?: number): Promise<Chat> {
  if (seed) await seedLog(database, seed, (chat, exchange) => play(flow(chat), exchange));
  return flow(await openConversation(indexedDbStore({ name: database })));
}
