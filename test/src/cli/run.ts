import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { runCli } from "../../../src/cli/cli.ts";
// Loaded here, so that the first test's time limit does not pay for it.
import "../../../src/cli/records.ts";
import "../../../src/cli/replay.ts";
import "../../../src/cli/simulate.ts";

export const SAMPLE = "examples/conversations/injected-email.json";
export const TOOLS = "examples/conversations/tools.json";

/** Runs a command line in this process. */
export async function toolgate(...args: string[]) {
  const text = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((chunk, done: any) => {
      text[name] += chunk;
      done?.();
      return true;
    }),
  );
  try {
    const code = await runCli(args);
    return {
      code,
      ...text,
      /** The output without its line wrapping. */
      words: text.stdout.replace(/\s+/g, " "),
      rows: () =>
        text.stdout
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line)),
    };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

/** A path that is removed after the test. Anything but text or bytes is saved as JSON. */
export function file(name: string, content?: unknown) {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, name);
  const raw = typeof content === "string" || content instanceof Uint8Array;
  if (content !== undefined) writeFileSync(path, raw ? content : JSON.stringify(content));
  return path;
}

export const lines = (...values: unknown[]) =>
  values.map((value) => `${JSON.stringify(value)}\n`).join("");

export const user = (content: string) => ({ role: "user", content });

/** An assistant message and its results. A call is `[id, name, arguments, result]`. */
export function turn(...calls: [string, string, unknown, string?][]) {
  return [
    {
      role: "assistant",
      tool_calls: calls.map(([id, name, args]) => ({
        id,
        type: "function",
        function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
      })),
    },
    ...calls
      .filter(([, , , content]) => content !== undefined)
      .map(([id, , , content]) => ({ role: "tool", tool_call_id: id, content })),
  ];
}
