import * as z from "zod/mini";
import { type Card, type Conversation, defineTool, type ToolRecord } from "../../../src/index.ts";

/** What the tools act on. It outlives gates, pages and browsers. */
export interface World {
  /** Reached on the way through a call, so that a test can hold it or crash it there. */
  step?(name: string, callId: string): unknown;
  act(callId: string): unknown;
  happened(callId: string): boolean | Promise<boolean>;
}

export function newWorld(step?: World["step"]): World & { runs: string[] } {
  const runs: string[] = [];
  return { runs, step, act: (id) => runs.push(id), happened: (id) => runs.includes(id) };
}

const READ: ToolRecord = {
  powers: ["read"],
  risk: "R0",
  reversibility: "read-only",
  readsPrivateData: false,
  readsUntrustedContent: false,
  canTransmit: false,
};
const WRITE: ToolRecord = { ...READ, powers: ["write"], risk: "R1", reversibility: "reversible" };

/** Each returns its `text`. Only `book` has a premise and a postcondition. */
export function toolsOf(world: World) {
  const tool = (name: string, security: ToolRecord, checks = {}) =>
    defineTool({
      name,
      security,
      parameters: z.object({ text: z.optional(z.string()), to: z.optional(z.string()) }),
      async execute({ text = "done" }, { callId }) {
        await world.step?.("before the effect", callId);
        await world.act(callId);
        await world.step?.("after the effect", callId);
        return text;
      },
      ...checks,
    });
  return [
    tool("clock", READ),
    tool("inbox", { ...READ, readsPrivateData: true, readsUntrustedContent: true }),
    tool("save", WRITE),
    tool("send", { ...WRITE, risk: "R2", canTransmit: true, destinations: ["to"] }),
    tool("book", WRITE, {
      async premise(_args, { callId }) {
        await world.step?.("in the premise", callId);
        return "present";
      },
      async postcondition(_args, _output, { callId }) {
        await world.step?.("in the postcondition", callId);
        return (await world.happened(callId)) ? "held" : "failed";
      },
    }),
  ];
}

/** A call whose arguments are its own, unless they are given. */
export function call(id: string, name: string, args: object = { text: id }) {
  return { id, name, arguments: args };
}

export function until(
  source: { subscribe(listener: () => void): () => void },
  condition: () => unknown,
): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (!condition()) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = source.subscribe(check);
    check();
  });
}

export async function nextCard(chat: Conversation): Promise<Card> {
  await until(chat, () => chat.cards().length > 0);
  return chat.cards()[0]!;
}

/** The first call's result code, `"ok"`, or `"card"` as soon as it asks. */
export function outcomeOf(chat: Conversation, proposed: ReturnType<typeof call>): Promise<string> {
  const asked = () => chat.cards().some(({ calls }) => calls[0]!.id === proposed.id);
  return Promise.race([
    chat.run([proposed]).then(([result]) => (result!.ok ? "ok" : result!.code)),
    until(chat, asked).then(() => "card"),
  ]);
}

/** All that a conversation shows. */
export function viewOf(chat: Conversation) {
  return {
    cards: chat.cards(),
    pending: chat.pending(),
    calls: chat.calls(),
    seen: chat.seen(),
    late: chat.lateResults(),
    damage: chat.damage(),
    settings: chat.gate.settings.get(),
  };
}
