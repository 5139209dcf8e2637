import { parseArgs } from "node:util";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { Server } from "@modelcontextprotocol/server";
import { generateText, jsonSchema, type ModelMessage, type ToolSet, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { type Conversation, createGate, memoryStore, type ToolRecord } from "toolgate";
import { withGate } from "toolgate/ai-sdk";
import { runToolUses } from "toolgate/anthropic";
import { addMcpTools } from "toolgate/mcp";
import { runChatCalls, runResponseCalls } from "toolgate/openai";
import * as z from "zod";
import { median } from "./support/statistics.ts";
import { ms, printTable, times, verdict } from "./support/table.ts";

interface Case {
  name: string;
  tools: number;
  /** Earlier calls in the history, each with its result. */
  earlier: number;
  /** The history grows by each call. Otherwise it is new each time, as for a request's first step. */
  midRun: boolean;
  resultSize: number;
  samples: number;
}

/** Makes one call that runs unasked, and resolves with what came back. */
type Path = (id: string) => Promise<unknown>;

const USUAL = { tools: 10, earlier: 5, resultSize: 200, midRun: false };
const CASES: Case[] = [
  { ...USUAL, name: "usual", samples: 600 },
  { ...USUAL, name: "1,000 tools", tools: 1_000, samples: 200 },
  { ...USUAL, name: "1 MB result", resultSize: 1_000_000, samples: 20 },
  { ...USUAL, name: "1,000 calls, mid-run", earlier: 1_000, midRun: true, samples: 200 },
  { ...USUAL, name: "10,000 calls, mid-run", earlier: 10_000, midRun: true, samples: 200 },
  { ...USUAL, name: "1,000 calls, first read", earlier: 1_000, samples: 60 },
  { ...USUAL, name: "10,000 calls, first read", earlier: 10_000, samples: 20 },
];

const TARGET = 1.2;
const security: ToolRecord = {
  powers: ["read"],
  risk: "R1",
  reversibility: "read-only",
  readsPrivateData: true,
  readsUntrustedContent: false,
  canTransmit: false,
};
const parameters = z.object({ query: z.string(), limit: z.number() });
const input = { query: "quarterly report", limit: 5 };
const json = JSON.stringify(input);
const name = "tool0";
const prompt = { role: "user", content: "Find the quarterly report." } as const;

function namesOf({ tools }: Case): string[] {
  return Array.from({ length: tools }, (_, index) => `tool${index}`);
}

function idsOf({ earlier }: Case): string[] {
  return Array.from({ length: earlier }, (_, index) => `earlier${index}`);
}

function resultOf({ resultSize }: Case): string {
  return "".padEnd(resultSize, "The figures are in the second table. ");
}

/** Gives the history for the next call, in which `pair` is one call with its result. */
function histories<Message>(size: Case, pair: (id: string) => Message[]) {
  const messages = [prompt, ...idsOf(size).flatMap(pair)];
  let last: string | undefined;
  return (id: string): typeof messages => {
    if (!size.midRun) messages[0] = { ...prompt };
    else if (last) messages.push(...pair(last));
    last = id;
    return messages;
  };
}

/** A conversation of its own gate, whose log knows the earlier calls. */
async function open(size: Case, execute?: () => unknown): Promise<Conversation> {
  const tools = execute
    ? namesOf(size).map((name) => ({ name, parameters, security, execute }))
    : [];
  const before = { name: "before", parameters, security, execute: () => "Nothing." };
  const gate = await createGate({ tools: [...tools, before], store: memoryStore() });
  await gate.settings.setPower("read", "allow");
  const chat = await gate.conversation("bench");
  await chat.userMessage(prompt.content);
  const calls = idsOf(size).map((id) => ({ id, name: "before", arguments: input }));
  while (calls.length > 0) await chat.run(calls.splice(0, 50));
  return chat;
}

function core(chat: Conversation, tool = name): Path {
  return (id) => chat.run([{ id, name: tool, arguments: json }]);
}

async function providerPaths(size: Case): Promise<Record<string, Path>> {
  const result = resultOf(size);
  const start = (): Promise<Conversation> => open(size, () => result);
  const [plain, a, b, c] = await Promise.all([start(), start(), start(), start()]);
  const chatCall = (id: string) => ({
    role: "assistant" as const,
    tool_calls: [{ id, type: "function" as const, function: { name, arguments: json } }],
  });
  const item = (call_id: string) => ({
    type: "function_call" as const,
    call_id,
    name,
    arguments: json,
  });
  const use = (id: string) => ({
    role: "assistant",
    content: [{ type: "tool_use", id, name, input }],
  });
  const messages = histories(size, (id) => [
    chatCall(id),
    { role: "tool" as const, tool_call_id: id, content: "Nothing." },
  ]);
  const items = histories(size, (id) => [
    item(id),
    { type: "function_call_output" as const, call_id: id, output: "Nothing." },
  ]);
  const blocks = histories(size, (id) => [
    use(id),
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "Nothing." }] },
  ]);
  return {
    core: core(plain),
    "Chat Completions": (id) => runChatCalls(a, messages(id), chatCall(id)),
    Responses: (id) => runResponseCalls(b, items(id), { output: [item(id)] }),
    Anthropic: (id) => runToolUses(c, blocks(id), use(id)),
  };
}

async function sdkPaths(size: Case): Promise<Record<string, Path>> {
  const result = resultOf(size);
  const tools: ToolSet = Object.fromEntries(
    namesOf(size).map((name) => [name, tool({ inputSchema: parameters, execute: () => result })]),
  );
  const records = Object.fromEntries(namesOf(size).map((name) => [name, security]));
  const [direct, looped, plain] = await Promise.all([
    open(size),
    open(size),
    open(size, () => result),
  ]);
  const byHand = (name: string) =>
    tool({
      inputSchema: jsonSchema(z.toJSONSchema(parameters) as never, {
        validate: (value) => ({ success: true, value: parameters.parse(value) }),
      }),
      execute: (_input, { toolCallId }) => core(plain, name)(toolCallId),
    });
  const gated = withGate(direct, { tools, records });
  const pair = (toolCallId: string): ModelMessage[] => [
    { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName: name, input }] },
    {
      role: "tool",
      content: [
        {
          type: "tool-result",
          toolCallId,
          toolName: name,
          output: { type: "text", value: "Nothing." },
        },
      ],
    },
  ];
  const [steps, idle] = [histories(size, pair), new MockLanguageModelV3()];
  function loop(options: { tools: ToolSet }): Path {
    const messages = histories(size, pair);
    return async (toolCallId) => {
      const model = new MockLanguageModelV3({
        doGenerate: {
          content: [{ type: "tool-call", toolCallId, toolName: name, input: json }],
          finishReason: { unified: "tool-calls", raw: undefined },
          usage: {
            inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
            outputTokens: { total: 0, text: 0, reasoning: 0 },
          },
          warnings: [],
        },
      });
      return (await generateText({ model, messages: messages(toolCallId), ...options }))
        .toolResults;
    };
  }
  return {
    // All of the adapter's code that a step runs, called as the SDK calls it.
    async "AI SDK"(toolCallId) {
      const options = { toolCallId, messages: [], input };
      await gated.prepareStep({ model: idle, stepNumber: 1, messages: steps(toolCallId) } as never);
      const { onInputAvailable, execute, toModelOutput } = Object(gated.tools[name]);
      await onInputAvailable(options);
      return toModelOutput({ toolCallId, input, output: await execute(input, options) });
    },
    "generateText ungated": loop({ tools }),
    "generateText + core": loop({
      tools: Object.fromEntries([...namesOf(size), "before"].map((name) => [name, byHand(name)])),
    }),
    "generateText + withGate": loop(withGate(looped, { tools, records })),
  };
}

async function mcpPaths(size: Case): Promise<Record<string, Path>> {
  const inputSchema = { ...z.toJSONSchema(parameters), type: "object" } as { type: "object" };
  const content = [{ type: "text" as const, text: resultOf(size) }];
  const info = { name: "bench", version: "1" };
  const server = new Server(info, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: namesOf(size).map((name) => ({ name, inputSchema })),
  }));
  server.setRequestHandler("tools/call", () => ({ content }));
  const client = new Client(info);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const chat = await open(size);
  await addMcpTools(chat.gate, client, { server: "s", records: { [name]: security } });
  return {
    "core + MCP client": core(await open(size, () => client.callTool({ name, arguments: input }))),
    MCP: core(chat, `s__${name}`),
  };
}

/** The paths take turns, so that a slow moment of the machine costs each of them the same. */
async function medians(paths: Record<string, Path>, samples: number): Promise<Map<string, number>> {
  const runs = Object.entries(paths).map(([label, path]) => ({
    label,
    path,
    times: [] as number[],
  }));
  for (const { label, path } of runs) {
    if (!JSON.stringify(await path("check")).includes("The figures"))
      throw new Error(`${label} did not run the tool.`);
  }
  for (let sample = 0; sample < samples; sample++) {
    for (const { path, times } of runs
      .map((_, at) => runs[(at + sample) % runs.length])
      .filter((run) => run !== undefined)) {
      const start = performance.now();
      await path(`call${sample}`);
      times.push(performance.now() - start);
    }
  }
  return new Map(runs.map(({ label, times }) => [label, median(times)]));
}

const BASELINES: Record<string, string | undefined> = {
  "Chat Completions": "core",
  Responses: "core",
  Anthropic: "core",
  "AI SDK": "core",
  MCP: "core + MCP client",
  "generateText + withGate": "generateText + core",
};

const { values } = parseArgs({
  options: { quick: { type: "boolean" }, only: { type: "string", default: "" } },
});
console.log("The median time of one call that runs unasked, on the memory store.\n");
for (const size of CASES.filter(({ name }) => name.includes(values.only))) {
  const samples = values.quick ? 5 : size.samples;
  const { "AI SDK": sdk, ...loops } = await sdkPaths(size);
  const found = new Map([
    ...(await medians({ ...(await providerPaths(size)), "AI SDK": sdk as Path }, samples)),
    // The MCP adapter reads no history.
    ...(size.earlier > USUAL.earlier ? [] : await medians(await mcpPaths(size), samples)),
    ...(await medians(loops, Math.ceil(Math.min(samples / 2, 50_000 / size.earlier)))),
  ]);
  const rows = [...found].map(([label, time]) => {
    const baseline = BASELINES[label];
    if (!baseline) return [label, ms(time)];
    const ratio = time / (found.get(baseline) as number);
    return [label, ms(time), baseline, times(ratio), ...verdict(times(TARGET), ratio <= TARGET)];
  });
  printTable([size.name, "Time", "Beside", "Ratio", "Target", ""], rows);
}
