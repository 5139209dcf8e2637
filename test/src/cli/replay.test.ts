import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readLogs, writeLog } from "../../../machines/log-file.ts";
import { file, lines, SAMPLE, TOOLS, toolgate } from "./run.ts";

const ALLOWED = ["--tools", TOOLS, "--powers", "allow"];

async function sampleLog(...flags: string[]) {
  const log = file("log.jsonl");
  await toolgate("simulate", SAMPLE, ...ALLOWED, "--log", log, ...flags);
  return log;
}

test.each(["log.jsonl", "log.jsonl.gz"])("%s replays to what was simulated", async (name) => {
  const sample = JSON.parse(readFileSync(SAMPLE, "utf8"));
  const chats = file("x.jsonl", lines(sample, { id: "silent", messages: [] }, sample));
  const settings = file("s.json", { tools: { add_reminder: "auto", read_file: "off" } });
  const log = file(name);
  const simulated = await toolgate(
    "simulate",
    chats,
    ...ALLOWED,
    "--settings",
    settings,
    "--log",
    log,
    "--json",
  );
  const replayed = await toolgate("replay", log, "--json");
  expect(replayed).toMatchObject({ code: 0, stderr: "" });
  expect(replayed.rows()).toMatchObject(simulated.rows());
  expect(replayed.rows()[2]).toEqual({
    id: "boiler-service",
    taint: { privateData: ["call_1"], untrustedContent: ["call_1"] },
    grants: ["add_reminder"],
    calls: expect.any(Array),
  });
});

test("the timeline is the one that simulate showed", async () => {
  const log = file("log.jsonl");
  const simulated = await toolgate("simulate", SAMPLE, ...ALLOWED, "--log", log);
  const replayed = await toolgate("replay", log);
  expect(replayed.stdout.split("\n\n")[0]).toBe(simulated.stdout.split("\n\n")[0]);
  expect(replayed.words).toContain("Audit: no difference.");
});

test.each([
  ["edited", (text) => text.replace("bank: not", "bank: hot"), "checksum does not match"],
  ["cut inside a line", (text) => text.slice(0, text.indexOf("bank: not")), "cut short"],
  ["cut between lines", (text) => text.split("\n").slice(0, -3).join("\n"), "cut short"],
])("a log that was %s exits with 1 and still shows its sound part", async (_, damage, cause) => {
  const log = file("bad.jsonl", damage(readFileSync(await sampleLog(), "utf8")));
  const run = await toolgate("replay", log);
  expect(run.code).toBe(1);
  expect(run.stderr).toMatch(new RegExp(`bad\\.jsonl: line \\d+: .*${cause}`));
  expect(run.words).toContain("1 PU ran search_mail");
  expect(run.words).toContain("The rest is not checked");
  expect((await toolgate("replay", log, "--json")).rows()[0].problem).toContain(cause);
});

test.each([
  ["", "the file is empty"],
  ['{"messages": []}', "not a toolgate log"],
  ['{"format": "toolgate-log", "version": 99}', "Upgrade toolgate"],
])("the file %j is refused with its cause", async (text, cause) => {
  const run = await toolgate("replay", file("x.jsonl", text));
  expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});

test("a decision that the rules would not make is a difference", async () => {
  const [log] = readLogs(readFileSync(await sampleLog(), "utf8"));
  for (const event of log.events)
    if (event.type === "settings.observed") event.preferences.powers.write = "deny";
  const path = file("forged.jsonl", writeLog(log));
  const run = await toolgate("replay", path);
  expect(run.code).toBe(1);
  expect(run.words).toContain("Call 4 (add_reminder): The log says run");
  const json = await toolgate("replay", path, "--json");
  expect(json.code).toBe(1);
  expect(json.rows()[0].differences[0].call.id).toBe("call_3");
});

test("--settings lists the decisions that would differ, with a word on the future", async () => {
  const settings = file("s.json", { powers: { write: "ask" }, tools: { read_file: "off" } });
  const run = await toolgate("replay", await sampleLog(), "--settings", settings);
  expect(run.code).toBe(1);
  expect(run.words).toContain(
    "Call 2 (read_file) ran unasked; it would be refused with TALOS_TOOL_DISABLED.",
  );
  expect(run.words).toContain("Call 4 (add_reminder) ran unasked; it would ask.");
  expect(run.words).toContain(
    "2 decisions would differ. After the first difference, the recorded future may not have happened.",
  );
});

test("auto is a grant that holds, and null takes a mode away", async () => {
  const log = await sampleLog(
    "--settings",
    file("s.json", { tools: { read_file: "ask", add_reminder: "ask" } }),
  );
  const settings = file("s.json", {
    tools: { read_file: null, add_reminder: "auto", send_email: "auto" },
  });
  const [{ whatIf }] = (await toolgate("replay", log, "--settings", settings, "--json")).rows();
  expect(whatIf.map(({ call, expected }) => [call.name, expected.reasons[0].rule])).toEqual([
    ["read_file", "powers-allowed"],
    ["add_reminder", "grant"],
  ]);
});

test("settings that change nothing exit with 0", async () => {
  const run = await toolgate("replay", await sampleLog(), "--settings", file("s.json", {}));
  expect(run.code).toBe(0);
  expect(run.words).toContain("no decision would differ");
});

test.each([
  [{ protecton: "standard" }, "unknown field protecton"],
  [{ protection: "high" }, "protection must be one of standard"],
  [{ powers: { reed: "allow" } }, "reed"],
  [{ powers: { read: "yes" } }, "powers.read must be one of allow"],
  [{ tools: { a: "on" } }, 'the mode of "a" must be one of off'],
  [[], "not valid settings"],
])("the settings %j are refused", async (settings, cause) => {
  const run = await toolgate("replay", "unread.jsonl", "--settings", file("s.json", settings));
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});

test("a gzipped log that was cut keeps its sound part", async () => {
  const packed = gzipSync(readFileSync(await sampleLog()));
  const cut = file("cut.jsonl.gz", packed.subarray(0, packed.length - 200));
  const { code, stdout, stderr } = await toolgate("replay", cut);
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(/cut\.jsonl\.gz: line \d+/);
  expect(stdout).toContain("read_file");
});
