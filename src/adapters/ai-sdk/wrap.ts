import { asSchema, jsonSchema, type Schema } from "ai";
import type { CallResult } from "../../../catalog/codes.ts";
import { LIMITS } from "../../../catalog/limits.ts";
import { isScanned } from "../../../catalog/settings.ts";
import type { Conversation, RegisteredTool } from "../../api.ts";
import { toJson } from "../../to-json.ts";
import { schemaOf } from "../definitions.ts";
import { parsedInput } from "../formats/entries.ts";
import { isRefusal } from "../refusal.ts";
import { modelOutput, outputOf } from "./outputs.ts";
import type { Binding } from "./register.ts";
import type { Steps } from "./steps.ts";
import type { CallContext, ExecuteOptions, SdkTool } from "./types.ts";

type ToolCaller = { bind?(tools: unknown): SdkTool };

type ModelOutputCall = Parameters<typeof modelOutput>[2];

/** By validated input: what the model sent, as a schema's transform must not be applied twice. */
const sent = new WeakMap<object, { value: unknown; validated: string }>();
/** By validated input: what the tool returned, for a `toModelOutput` that needs more than JSON. */
const returned = new WeakMap<object, { json: unknown; value: unknown }>();

function textOf(input: unknown): string {
  try {
    return JSON.stringify(toJson(input, LIMITS.argumentsSize).json);
  } catch {
    return "";
  }
}

/** What the model sent, unless the app has changed the input since, in `refineToolInput`. */
function sentFor(input: unknown): unknown {
  const kept = sent.get(Object(input));
  return kept && kept.validated === textOf(input) ? kept.value : input;
}

function remembering(schema: Schema): Schema {
  return jsonSchema(() => schema.jsonSchema, {
    async validate(value) {
      const result = (await schema.validate?.(value)) ?? { success: true, value };
      if (result.success)
        sent.set(Object(result.value), { value, validated: textOf(result.value) });
      return result;
    },
  });
}

function orRefusal(schema: Schema): Schema {
  return jsonSchema(() => schema.jsonSchema, {
    validate: (value) =>
      isRefusal(value) || !schema.validate ? { success: true, value } : schema.validate(value),
  });
}

/** A preliminary value can end up in a UI's history, and the check reads only the final one. */
function mayPreview({ gate }: Conversation, name: string): boolean {
  const record = gate.tools.get(name)?.record;
  return record !== undefined && !gate.vault.isLocked() && !isScanned(gate.settings.get(), record);
}

async function* stream(
  run: (onValue: (value: unknown) => void) => Promise<unknown>,
): AsyncGenerator<unknown> {
  const values: unknown[] = [];
  let wake = (): void => {};
  let ended = false;
  const output = run((value) => {
    values.push(value);
    wake();
  });
  const end = (): void => {
    ended = true;
    wake();
  };
  output.then(end, end);
  while (!ended || values.length > 0) {
    if (values.length > 0) yield* values.splice(0);
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  yield await output;
}

/** An AI SDK tool whose calls go through the gate. */
export function wrapSdkTool(
  chat: Conversation,
  steps: Steps,
  name: string,
  binding: Binding,
  tool: SdkTool = binding.sdkTool,
): SdkTool {
  async function run(
    input: unknown,
    options: ExecuteOptions,
    onValue?: CallContext["onValue"],
  ): Promise<unknown> {
    const { messages: _messages, abortSignal: _signal, ...lasting } = options;
    binding.options = lasting;
    const context: CallContext = { tool, options, onValue };
    const args = parsedInput(sentFor(input));
    const call = { id: options.toolCallId, name, arguments: args, context };
    const result: CallResult = await steps.submit(call, options);
    if (result.ok && context.returned && tool.toModelOutput)
      returned.set(Object(input), { json: result.output, value: context.returned.value });
    return outputOf(result);
  }

  // The SDK must know at once whether a tool streams, long before the gate lets it run.
  const streams = Object(tool.execute)[Symbol.toStringTag] === "AsyncGeneratorFunction";
  const { experimental_toolCaller: caller } = tool as { experimental_toolCaller?: ToolCaller };
  return {
    // With a spread first, V8 gives each tool a shape of its own, and the SDK's loops slow down.
    type: undefined,
    ...tool,
    // In code mode the SDK runs the tool that `bind` makes, in place of this one.
    ...(caller?.bind && {
      experimental_toolCaller: {
        ...caller,
        bind: (tools: unknown) => wrapSdkTool(chat, steps, name, binding, caller.bind?.(tools)),
      },
    }),
    inputSchema: remembering(binding.schema),
    ...(tool.outputSchema && { outputSchema: orRefusal(asSchema(tool.outputSchema)) }),
    onInputAvailable(options: ExecuteOptions) {
      steps.announce(options);
      return tool.onInputAvailable?.(options as never);
    },
    execute: (input: unknown, options: ExecuteOptions) =>
      streams
        ? stream((emit) => run(input, options, (value) => mayPreview(chat, name) && emit(value)))
        : run(input, options),
    toModelOutput(call: ModelOutputCall) {
      const kept = returned.get(Object(call.input));
      const output = kept && kept.json === call.output ? kept.value : call.output;
      return modelOutput(chat, name, { ...call, output }, tool);
    },
  } as SdkTool;
}

/** A tool of the gate as an AI SDK tool. The SDK validates nothing, and the gate everything. */
export function wrapGateTool(chat: Conversation, steps: Steps, tool: RegisteredTool): SdkTool {
  const { name } = tool;
  return {
    description: tool.tool.description,
    inputSchema: jsonSchema(() => schemaOf(tool)),
    onInputAvailable: (options: ExecuteOptions) => steps.announce(options),
    async execute(input: unknown, options: ExecuteOptions) {
      const call = {
        id: options.toolCallId,
        name,
        arguments: parsedInput(input),
        context: options,
      };
      return outputOf(await steps.submit(call, options));
    },
    toModelOutput: (call: ModelOutputCall) => modelOutput(chat, name, call),
  } as SdkTool;
}
