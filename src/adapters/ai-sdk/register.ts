import type { StandardSchemaV1 } from "@standard-schema/spec";
import { asSchema, type Schema, type ToolSet } from "ai";
import { GateError, messageOf } from "../../../catalog/errors.ts";
import type { ToolRecord } from "../../../catalog/record.ts";
import type { Conversation } from "../../api.ts";
import { type JsonSchema, NothingChangedError, type Tool, type ToolContext } from "../../tool.ts";
import { declaredRecord, type HistoryOptions } from "../observe.ts";
import type { CallContext, ExecuteOptions, SdkTool } from "./types.ts";

export const SDK_SOURCE = "ai-sdk";

/** Marks version 7's `toolSearch()`, which the SDK runs itself, whatever its `execute` is. */
const TOOL_SEARCH = Symbol.for("vercel.ai.toolSearch");

/** A tool of an AI SDK tool set, as one conversation has it. */
export interface Binding {
  sdkTool: SdkTool;
  schema: Schema;
  gateTool: Tool;
  /** The options of its latest call, less the messages and the signal, for a late run. */
  options?: Partial<ExecuteOptions>;
}

/**
 * A gate has one tool of each name, but a server makes a tool set for each request, closed over
 * its user. So the gate's tool holds no `execute` of its own, and looks up the conversation's.
 */
const bindings = new WeakMap<Conversation, Map<string, Binding>>();
const converted = new WeakMap<SdkTool, Binding>();

export function bindingOf(chat: Conversation, name: string): Binding | undefined {
  return bindings.get(chat)?.get(name);
}

/** Version 6 does not say who runs a provider's tool, so there one without `execute` counts. */
export function isProviderExecuted(tool: SdkTool): boolean {
  const { isProviderExecuted = !tool.execute } = tool as { isProviderExecuted?: boolean };
  return tool.type === "provider" && isProviderExecuted;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof Object(value)[Symbol.asyncIterator] === "function";
}

function contextOf(name: string, { callId, context, conversation }: ToolContext): CallContext {
  if ((context as CallContext | undefined)?.tool) return context as CallContext;
  const binding = bindingOf(conversation, name);
  if (!binding?.sdkTool.execute)
    throw new NothingChangedError("the app has not set this tool up for this conversation.");
  return {
    tool: binding.sdkTool,
    options: { ...binding.options, toolCallId: callId, messages: [] },
  };
}

async function execute(name: string, input: unknown, gateContext: ToolContext): Promise<unknown> {
  const context = contextOf(name, gateContext);
  const { tool, options } = context;
  // Version 7 gives a tool with a timeout its own signal, which may have fired during a card.
  const own = options.abortSignal;
  if (own?.aborted) throw new NothingChangedError(messageOf(own.reason));
  const abortSignal = own ? AbortSignal.any([gateContext.signal, own]) : gateContext.signal;
  const returned = await tool.execute?.(input as never, { ...options, abortSignal } as never);
  let value: unknown = returned;
  if (isAsyncIterable(returned)) {
    value = undefined;
    for await (value of returned) {
      abortSignal.throwIfAborted();
      context.onValue?.(value);
    }
  }
  context.returned = { value };
  return value;
}

function convert(name: string, sdkTool: SdkTool, security: ToolRecord | undefined): Binding {
  const schema = asSchema(sdkTool.inputSchema);
  let resolved: JsonSchema | undefined;
  const validate = async (value: unknown): Promise<StandardSchemaV1.Result<unknown>> => {
    resolved ??= (await schema.jsonSchema) as JsonSchema;
    const result = (await schema.validate?.(value)) ?? { success: true, value };
    if (result.success) return { value: result.value };
    return { issues: Object(result.error).issues ?? [{ message: messageOf(result.error) }] };
  };
  const gateTool: Tool = {
    name,
    source: SDK_SOURCE,
    ...(typeof sdkTool.description === "string" && { description: sdkTool.description }),
    security,
    // The SDK's validation is always async, which costs the gate a timer for each call.
    parameters:
      "~standard" in Object(sdkTool.inputSchema)
        ? (sdkTool.inputSchema as StandardSchemaV1)
        : { "~standard": { version: 1, vendor: SDK_SOURCE, validate } },
    get jsonSchema() {
      const json = schema.jsonSchema;
      return "then" in json ? resolved : (json as JsonSchema);
    },
    execute: (input, context) => execute(name, input, context),
  };
  return { sdkTool, schema, gateTool };
}

/** Makes these the gate's definitions, which another conversation may have replaced. */
export function define(chat: Conversation, tools: Iterable<Tool>): void {
  const { tools: registry } = chat.gate;
  const changed = [...new Set(tools)].filter((tool) => registry.get(tool.name)?.tool !== tool);
  if (changed.length > 0) registry.add(changed);
}

/** Adds a tool set to the gate. A tool that the client runs is left to the client's gate. */
export function register(
  chat: Conversation,
  tools: ToolSet,
  records: HistoryOptions["records"],
): Map<string, Binding> {
  const added = new Map<string, Binding>();
  for (const [name, tool] of Object.entries(tools)) {
    const record = declaredRecord(records, name);
    if (isProviderExecuted(tool) && !record) {
      throw new GateError(
        "INVALID_TOOL",
        `The provider runs "${name}", so the gate cannot stop it. Remove it, or accept that by giving its record in records.`,
      );
    }
    if ((!tool.execute && !isProviderExecuted(tool)) || TOOL_SEARCH in tool) continue;
    let binding = converted.get(tool);
    if (binding?.gateTool.name !== name || binding.gateTool.security !== record) {
      binding = convert(name, tool, record);
      converted.set(tool, binding);
    }
    added.set(name, { ...binding, options: bindingOf(chat, name)?.options });
  }
  define(
    chat,
    [...added.values()].map(({ gateTool }) => gateTool),
  );
  bindings.set(chat, new Map([...(bindings.get(chat) ?? []), ...added]));
  return added;
}
