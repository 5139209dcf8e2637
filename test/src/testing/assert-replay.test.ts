import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { createGate, memoryStore } from "../../../src/index.ts";
import { assertReplay, ReplayError } from "../../../src/testing/index.ts";
import { sampleLog, tools } from "../../ui/inspector/sample.ts";

let log: string;
let redacted: string;

beforeAll(async () => {
  [log, redacted] = [await sampleLog(), await sampleLog({ redact: true })];
});

const all = Object.values(tools);
const changed = (name, change, security = {}) =>
  all.map((tool) =>
    tool.name === name ? { ...tool, ...change, security: { ...tool.security, ...security } } : tool,
  );

async function differences(present, text = log) {
  const error = await assertReplay(text, present).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ReplayError);
  return error.differences.map(({ call, recorded, expected }) =>
    [call.id, recorded?.verdict, expected?.code ?? expected?.verdict].join(" "),
  );
}

async function gateWith(list = all) {
  const gate = await createGate({ tools: list, store: memoryStore() });
  onTestFinished(() => gate.close());
  await gate.settings.setPower("read", "allow");
  return gate;
}

test("an unchanged app passes, also on a redacted log, and no tool runs", async () => {
  const run = vi.fn();
  const watched = all.map((tool) => ({ ...tool, execute: run, premise: run, postcondition: run }));
  expect(await assertReplay(log + redacted, { tools: watched })).toEqual({ calls: 18 });
  expect(run).not.toHaveBeenCalled();
});

test("the failure names the call, both decisions and their reasons", async () => {
  const error = await assertReplay(log, {
    tools: all,
    settings: { tools: { clock: "off" } },
  }).catch((thrown) => thrown);
  expect(error.message.split("\n")).toEqual([
    "The saved log goes differently today, in 1 place.",
    "",
    expect.stringMatching(/^Conversation "trip", event \d+, call 1 \(clock, id c1\)$/),
    "  recorded: runs unasked",
    expect.stringMatching(/^ {4}powers-allowed: \w/),
    "  today:    is refused with TALOS_TOOL_DISABLED",
    expect.stringMatching(/^ {4}mode-off: \w/),
    "",
    expect.stringContaining("may not have happened"),
  ]);
});

test("a removed tool is noticed", async () => {
  expect(await differences({ tools: all.slice(1) })).toEqual(["c1 run TALOS_TOOL_UNKNOWN"]);
});

test("parameters that no longer fit, or newly fit, are noticed", async () => {
  const strict = changed("read_page", { parameters: z.object({ id: z.url() }) });
  expect(await differences({ tools: strict })).toEqual(["c3 run TALOS_TOOL_ARGUMENTS_INVALID"]);
  const loose = changed("send_email", { parameters: z.object({ to: z.string() }) });
  expect(await differences({ tools: loose })).toEqual(["c8 refuse ask"]);
});

test("a grant that lapses with its tool is noticed", async () => {
  const parameters = z.object({ id: z.string(), due: z.string().optional() });
  expect(await differences({ tools: changed("add_task", { parameters }) })).toEqual(["c6 run ask"]);
});

test("a record that lost its mark shows as a leak that would run unasked", async () => {
  const careless = changed("read_page", {}, { readsUntrustedContent: false });
  const settings = { tools: { send_email: "auto" } } as const;
  await assertReplay(log, { tools: all, settings });
  expect(await differences({ tools: careless, settings })).toContain("c4 ask run");
});

test("changed destinations are traced again, and a redacted log cannot vouch for them", async () => {
  const settings = { protection: "fewer-cards", tools: { send_email: "auto" } } as const;
  expect(await differences({ tools: all, settings })).toEqual(["c9 ask run"]);
  const wider = changed("send_email", {}, { destinations: ["to", "body"] });
  await assertReplay(log, { tools: wider, settings });
  await expect(assertReplay(redacted, { tools: wider })).rejects.toThrow(
    /redacted.*Record it again/,
  );
});

test("a gate brings its settings, and the person's own grants still count", async () => {
  const gate = await gateWith();
  expect(await assertReplay(log, { gate })).toEqual({ calls: 9 });
  await gate.settings.setMode("add_task", "ask");
  expect(await differences({ gate })).toEqual(["c6 run ask"]);
  expect(await gate.conversations()).toEqual([]);
});

test("text from the model cannot steer the terminal", async () => {
  const gate = await gateWith();
  await (await gate.conversation("x")).run([{ id: "\x1b[2J\nforged", name: "clock" }]);
  const error = await assertReplay(await gate.export("x"), { tools: [] }).catch((thrown) => thrown);
  expect(error.message).toContain("id \ufffd[2J\ufffdforged");
});

test.each([
  ["an empty log", () => ["", { tools: all }], /empty/],
  ["an edited log", () => [log.replace("4711", "4712"), { tools: all }], /checksum/],
  ["bytes", () => [Buffer.from(log), { tools: all }], /text of an exported log/],
  ["no tools", () => [log, {}], /gate or a list of tools/],
  ["a misspelt setting", () => [log, { tools: all, settings: { power: {} } }], /power/],
  ["a misspelt tool", () => [log, { tools: all, settings: { tools: { clok: "off" } } }], /clok/],
])("%s never passes", async (_, input, cause) => {
  await expect(assertReplay(...(input() as [any, any]))).rejects.toThrow(cause);
});
