import * as v from "valibot";
import { expectTypeOf } from "vitest";
import * as z from "zod";
import * as mini from "zod/mini";
import {
  type Conversation,
  createGate,
  defineTool,
  type Json,
  type ResultCode,
} from "../../src/index.ts";

// Checked by tsc, and never run.

type Mail = { to: string; urgent: boolean; at: Date };

const send = defineTool({
  name: "send",
  parameters: z.object({
    to: z.email(),
    urgent: z.boolean().default(false),
    at: z.string().transform((text) => new Date(text)),
  }),
  summary: (args) => args.to,
  premise: async (args) => {
    expectTypeOf(args).toEqualTypeOf<Mail>();
    return "present";
  },
  execute: async (args, { callId, signal }) => {
    expectTypeOf(args).toEqualTypeOf<Mail>();
    expectTypeOf(signal).toEqualTypeOf<AbortSignal>();
    return { id: callId };
  },
  postcondition: async (args, output) => {
    expectTypeOf(args).toEqualTypeOf<Mail>();
    expectTypeOf(output).toEqualTypeOf<{ id: string } | undefined>();
    return output ? "held" : "unknown";
  },
});

const withMini = defineTool({
  name: "mini",
  parameters: mini.object({ count: mini.number() }),
  execute: (args) => expectTypeOf(args).toEqualTypeOf<{ count: number }>(),
});

const withValibot = defineTool({
  name: "valibot",
  parameters: v.object({ tags: v.array(v.string()) }),
  execute: (args) => expectTypeOf(args).toEqualTypeOf<{ tags: string[] }>(),
});

const withFixedAnswers = defineTool({
  name: "fixed",
  parameters: z.object({}),
  premise: async (_args) => "present",
  execute: async () => 1,
  postcondition: async (_args, _output) => "held",
});

await createGate({ tools: [send, withMini, withValibot, withFixedAnswers] });

defineTool({
  name: "wrong",
  parameters: z.object({ to: z.string() }),
  // @ts-expect-error A record needs all of its fields.
  security: { powers: ["read"] },
  // @ts-expect-error A premise has three answers.
  premise: () => true,
  // @ts-expect-error The parameters have no such field.
  execute: (args) => args.body,
});

declare const chat: Conversation;

for (const result of await chat.run([{ id: "a", name: "send", arguments: "{}" }])) {
  // @ts-expect-error Only a success has an output.
  result.output;
  if (result.ok) expectTypeOf(result.output).toEqualTypeOf<Json>();
  else expectTypeOf(result.code).toEqualTypeOf<ResultCode>();
}

// @ts-expect-error A card has four answers.
await chat.answer("card", "yes");
// @ts-expect-error A mode is not a power's answer.
await chat.gate.settings.setPower("read", "auto");
