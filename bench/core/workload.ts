import {
  type Conversation,
  createGate,
  defineTool,
  type Gate,
  indexedDbStore,
  type Store,
  type Tool,
  type ToolCall,
  type ToolRecord,
} from "toolgate";
import * as z from "zod";
import { check, timed } from "../support/in-page.ts";
import { sampleAddress, sampleText } from "../support/sample-text.ts";

export const CALLS_PER_EXCHANGE = 5;
const NOTE_SIZE = 400;

export const READER: ToolRecord = {
  powers: ["read"],
  risk: "R1",
  reversibility: "read-only",
  readsPrivateData: true,
  readsUntrustedContent: true,
  canTransmit: false,
};

const readNote = defineTool({
  name: "read_note",
  parameters: z.object({ note: z.number() }),
  security: READER,
  execute: ({ note }, { context }) => ({ note, text: context }),
});

const sendEmail = defineTool({
  name: "send_email",
  parameters: z.object({ to: z.email(), body: z.string() }),
  security: {
    powers: ["write", "outbound"],
    risk: "R3",
    reversibility: "irreversible",
    readsPrivateData: false,
    readsUntrustedContent: false,
    canTransmit: true,
    destinations: ["to"],
  },
  execute: () => ({ sent: true }),
});

/** A gate with default settings, but for reading being allowed. */
export async function openGate(
  store: Store = indexedDbStore({ name: crypto.randomUUID() }),
  moreTools: Tool[] = [],
): Promise<Gate> {
  const gate = await createGate({ tools: [readNote, sendEmail, ...moreTools], store });
  if (gate.settings.get().powers.read !== "allow") await gate.settings.setPower("read", "allow");
  return gate;
}

/** Plays the model and the person of one conversation. Each step returns its time. */
export class Player {
  readonly chat: Conversation;
  #calls: number;

  constructor(chat: Conversation, callsSoFar = 0) {
    this.chat = chat;
    this.#calls = callsSoFar;
  }

  /** Starts a conversation with its first message. */
  static async start(gate: Gate, id: string = crypto.randomUUID()): Promise<Player> {
    const player = new Player(await gate.conversation(id));
    await player.message();
    return player;
  }

  message(): Promise<number> {
    return timed(() => this.chat.userMessage(`Read the notes from ${this.#calls} on, and reply.`));
  }

  /** One turn of calls that run unasked. Their results are made before the clock starts. */
  read({ calls = 1, size = NOTE_SIZE } = {}): Promise<number> {
    return this.#run(
      Array.from({ length: calls }, () => {
        const note = this.#calls;
        return { ...this.#call("read_note", { note }), context: sampleText(note, size) };
      }),
    );
  }

  /** A call to an address from the first note. Its card is answered as soon as it shows. */
  async send(): Promise<number> {
    const { chat } = this;
    let answered: Promise<unknown> | undefined;
    let origin: string | undefined;
    const unsubscribe = chat.subscribe(() => {
      const [card] = chat.cards();
      if (!card || answered) return;
      origin = card.calls[0]?.origins?.[0]?.from;
      answered = chat.answer(card.id, "allow");
    });
    const body = `Reply ${this.#calls}: the review has moved to next week.`;
    const took = await this.#run([this.#call("send_email", { to: sampleAddress(0), body })]);
    unsubscribe();
    await answered;
    check(origin === "untrusted", "a card traces the address to the first note");
    return took;
  }

  /** Four reads and an approved email, one call per turn, and then the person's next message. */
  async exchange(): Promise<void> {
    for (let call = 1; call < CALLS_PER_EXCHANGE; call++) await this.read();
    await this.send();
    await this.message();
  }

  #call(name: string, input: object): ToolCall {
    return { id: `call_${this.#calls++}`, name, arguments: JSON.stringify(input) };
  }

  #run(calls: ToolCall[]): Promise<number> {
    return timed(async () => {
      for (const result of await this.chat.run(calls))
        check(result.ok, `the call succeeds${result.ok ? "" : `, not ${result.code}`}`);
    });
  }
}
