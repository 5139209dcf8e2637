import { mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { generateText, stepCountIs } from "ai";
import { withGate } from "toolgate/ai-sdk";
import { anthropicTools, runToolUses } from "toolgate/anthropic";
import { addMcpTools } from "toolgate/mcp";
import { runChatCalls, runResponseCalls } from "toolgate/openai";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, codes, openApp, until } from "../../../support/app.ts";
import { record } from "../../../support/records.ts";
import { scripted } from "../ai-sdk/model.ts";

let folder: string;
let files: Client;
let everything: Client;

async function start(server: string, argument: string) {
  const client = new Client({ name: "test", version: "1" });
  const args = [`node_modules/@modelcontextprotocol/${server}/dist/index.js`, argument];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }),
  );
  return client;
}

beforeAll(async () => {
  folder = await realpath(await mkdtemp(join(tmpdir(), "toolgate-mcp-")));
  [files, everything] = await Promise.all([
    start("server-filesystem", folder),
    start("server-everything", "stdio"),
  ]);
}, 60_000);

afterAll(async () => {
  await Promise.all([files.close(), everything.close()]);
  await rm(folder, { recursive: true });
});

test("a write reaches the disk only once it is allowed", async () => {
  const app = await openApp();
  await addMcpTools(app.gate, files, { server: "files" });
  const path = join(folder, "new.txt");
  expect(await app.answer(call("files__write_file", { path, content: "no" }), "deny")).toEqual([
    "DECLINED",
  ]);
  await expect(readFile(path)).rejects.toThrow("ENOENT");
  expect(await app.answer(call("files__write_file", { path, content: "yes" }), "allow")).toEqual([
    "ok",
  ]);
  expect(await readFile(path, "utf8")).toBe("yes");
});

test("a read-only hint counts only from a trusted server", async () => {
  const app = await openApp();
  await app.gate.settings.setPower("read", "allow");
  await addMcpTools(app.gate, files, { server: "files" });
  expect(await app.attempt("files__list_allowed_directories")).toMatchObject({
    calls: [{ record: { risk: "R3" } }],
  });
  await addMcpTools(app.gate, files, { server: "files", trusted: true });
  expect(await app.outcome("files__list_allowed_directories")).toBe("ok");
  expect(app.gate.tools.get("files__write_file")?.record.reversibility).toBe("irreversible");
});

test("bad arguments name their field, and isError is a failure with the server's text", async () => {
  const app = await openApp({ allow: true });
  await addMcpTools(app.gate, files, { server: "files", trusted: true });
  expect(
    await app.chat.run([
      call("files__edit_file", { path: "a", edits: [{ oldText: 1, newText: "" }] }),
      call("files__read_text_file", {}),
      call("files__read_text_file", { path: join(folder, "missing") }),
    ]),
  ).toMatchObject([
    {
      code: "TALOS_TOOL_ARGUMENTS_INVALID",
      message: expect.stringContaining("Details: edits.0.oldText: "),
    },
    { code: "TALOS_TOOL_ARGUMENTS_INVALID", message: expect.stringContaining('"path"') },
    { code: "TALOS_TOOL_FAILED", message: expect.stringContaining("ENOENT") },
  ]);
});

test("a model reads a file's text once, and structured, linked and binary content as text", async () => {
  const app = await openApp({ allow: true });
  await addMcpTools(app.gate, files, { server: "files", trusted: true });
  await addMcpTools(app.gate, everything, { server: "all", trusted: true });
  expect(anthropicTools(app.gate).length).toBeGreaterThan(35);
  await writeFile(join(folder, "a.txt"), "hello");
  const tool_calls: any = [
    ["files__read_text_file", { path: join(folder, "a.txt") }],
    ["all__get-structured-content", { location: "Chicago" }],
    ["all__get-resource-links", { count: 1 }],
    ["all__get-resource-reference", { resourceType: "Text", resourceId: 1 }],
    ["all__get-tiny-image", {}],
  ].map(([name, args], id) => ({
    id: `${id}`,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const results = await runChatCalls(app.chat, [], { role: "assistant", tool_calls });
  const [text, structured, links, resource, image] = results.map(
    ({ content }) => content as string,
  );
  expect(text).toBe("hello");
  expect(JSON.parse(structured)).toHaveProperty("temperature");
  expect(links).toContain('"uri":"demo://');
  expect(resource).toMatch(/demo:\/\/\S+\nResource 1/);
  expect(image).toContain("[image/png content left out]");
});

test("a picture reaches each model that takes one as a picture", async () => {
  const { gate, chat } = await openApp({ allow: true });
  await addMcpTools(gate, everything, { server: "all", trusted: true });
  const name = "all__get-tiny-image";
  const [{ content }] = await runToolUses(chat, [], {
    role: "assistant",
    content: [{ type: "tool_use", id: "a", name, input: {} } as any],
  });
  expect(content[0].content[1]).toMatchObject({
    type: "image",
    source: { media_type: "image/png" },
  });
  const [item]: any = await runResponseCalls(chat, [], {
    output: [{ type: "function_call", call_id: "b", name, arguments: "" }],
  });
  expect(item.output[1].image_url).toMatch(/^data:image\/png;base64,iVBOR/);
  const model = scripted([["c", name]]);
  await generateText({ model, prompt: "Go", stopWhen: stepCountIs(2), ...withGate(chat) });
  expect(model.read()[0][1][1]).toMatchObject({ mediaType: "image/png" });
});

test("a stop and a timeout each release a long call", async () => {
  const { gate, chat } = await openApp({ allow: true });
  const name = "trigger-long-running-operation";
  const long = () => [call(`all__${name}`, { duration: 600, steps: 1 })];
  await addMcpTools(gate, everything, { server: "all", records: { [name]: record() } });
  const stop = new AbortController();
  const stopped = chat.run(long(), { signal: stop.signal });
  await until(chat, () => chat.calls()[0]?.state === "executing");
  await everything.ping();
  stop.abort();
  expect(await codes(stopped)).toEqual(["FAILED"]);
  await addMcpTools(gate, everything, { server: "all", timeoutMs: 1 });
  expect(await codes(chat.run(long()))).toEqual(["EFFECT_UNKNOWN"]);
});
