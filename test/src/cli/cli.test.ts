import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { COMMANDS } from "../../../src/cli/commands.ts";
import { file, lines, SAMPLE, toolgate } from "./run.ts";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

test("prints its version, and help for every command", async () => {
  expect(await toolgate("--version")).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  const { stdout } = await toolgate("--help");
  for (const name of COMMANDS.keys()) {
    expect(stdout).toContain(`  ${name} `);
    const help = await toolgate(name, "--help");
    expect(help).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Usage: toolgate ${name} `),
    });
    expect((await toolgate("help", name)).stdout).toBe(help.stdout);
  }
});

test.each([
  [[], "name a command"],
  [["toString"], 'no command "toString"'],
  [["simulate"], "name a file"],
  [["simulate", SAMPLE, "--power", "allow"], "Unknown option '--power'"],
  [["simulate", SAMPLE, "--tools"], "--tools"],
  [["simulate", SAMPLE, "--powers", "yes"], "--powers must be one of allow, ask, deny"],
  [["simulate", SAMPLE, "--powers", "fly=allow"], "A power must be one of read"],
  [["simulate", SAMPLE, "--protection", "high"], "--protection must be one of standard"],
  [["simulate", SAMPLE, "--model", "x"], "--model needs --scan"],
  [["simulate", SAMPLE, "--log", "-"], "--log needs the name of a file"],
])("%j is wrong usage", async (args, cause) => {
  const run = await toolgate(...args);
  expect(run).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  expect(run.stderr).toContain("Usage: toolgate");
});

test("a missing optional peer is named with the command that installs it", async () => {
  const cause = new Error("Cannot find module '@tensorflow/tfjs-backend-wasm'\nRequire stack:");
  vi.spyOn(COMMANDS.get("simulate")!, "load").mockRejectedValueOnce(new Error("failed", { cause }));
  const { code, stderr } = await toolgate("simulate", SAMPLE);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /npm install "@tensorflow\/tfjs-backend-wasm@.*" "@tensorflow\/tfjs-core@.*"\n$/,
  );
});

test("reads standard input, and finishes its log quietly when the output is closed", async () => {
  const log = file("log.jsonl");
  const child = spawn(process.execPath, [
    "--import",
    "tsx",
    "src/cli/main.ts",
    "simulate",
    "-",
    "--log",
    log,
  ]);
  child.stdout.destroy();
  child.stdin.end(lines(...Array(20).fill(JSON.parse(readFileSync(SAMPLE, "utf8")))));
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect({ code, stderr: stderr.replace(/.* so far .*\n/g, "") }).toEqual({ code: 0, stderr: "" });
  expect((await toolgate("replay", log, "--json")).rows()).toHaveLength(20);
}, 60_000);
