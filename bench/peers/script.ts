import * as z from "zod";
import { check } from "../support/in-page.ts";
import { sampleAddress, sampleText } from "../support/sample-text.ts";

/** One stored conversation, driven through one library's approval flow. */
export interface Chat {
  /** Sends the person's message. Resolves once the request for approval is durable. */
  ask(exchange: number): Promise<void>;
  /** The name of the tool that waits for approval. */
  waiting(): string | undefined;
  /** Resolves once the tool has run and what followed is durable. */
  approve(): Promise<void>;
  close(): Promise<void> | void;
}

/**
 * Opens or resumes the conversation that the named database holds. `seed` first stores that many
 * exchanges, faster than playing each against a growing history.
 */
export type OpenChat = (database: string, seed?: number) => Promise<Chat>;

/** What the benchmark checks after each exchange. */
export const observed = { runs: 0, promptLength: 0 };

export const TOOL = {
  name: "send_email",
  description: "Send an email.",
  parameters: z.object({ to: z.email(), body: z.string() }),
  async execute({ body }: { to: string; body: string }): Promise<{ sent: true; quote: string }> {
    observed.runs++;
    return { sent: true, quote: `> ${body}` };
  },
};

export const REPLY = "I have sent it.";

export function messageOf(exchange: number): string {
  return `Send draft ${exchange} to ${sampleAddress(exchange)}.`;
}

/** The call that the scripted model proposes for a message. */
export function callFor(message: string): { id: string; name: string; arguments: string } {
  const exchange = Number(/\d+/.exec(message));
  const input = { to: sampleAddress(exchange), body: sampleText(exchange, 200) };
  return { id: `call_${exchange}`, name: TOOL.name, arguments: JSON.stringify(input) };
}

export async function approveOnce(chat: Chat): Promise<void> {
  const { runs } = observed;
  check(chat.waiting() === TOOL.name, "a call waits for approval");
  await chat.approve();
  check(observed.runs === runs + 1 && !chat.waiting(), "the approved call runs once");
}

/** One approved call, from the person's message to the model's reply. */
export async function play(chat: Chat, exchange: number): Promise<void> {
  const { runs } = observed;
  await chat.ask(exchange);
  check(observed.runs === runs, "nothing runs before it is approved");
  await approveOnce(chat);
}

/** Makes each exchange's stored form once, for all the histories that need it. */
export function seeds<Seed>(
  play: (exchange: number) => Promise<Seed>,
): (calls: number) => Promise<Seed[]> {
  const made: Seed[] = [];
  return async (calls) => {
    while (made.length < calls) made.push(await play(made.length));
    return made.slice(0, calls);
  };
}
