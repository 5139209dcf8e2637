import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";

const linesOf = async (path: string) => (await readFile(path, "utf8")).split("\n").filter(Boolean);

async function run(path: string) {
  const args = ["--conditions=toolgate-source", "--import=tsx", path];
  return (await promisify(execFile)(process.execPath, args)).stdout;
}

describe.each([
  ["ai-sdk", "The tool said: Sent to ada@example.com."],
  ["openai", "The tool said: Sent to ada@example.com."],
  ["anthropic", "The tool said: Sent to ada@example.com."],
  ["mcp", "toolgate"],
])("the %s example", (name, answer) => {
  test("shows a card, and then the answer", { timeout: 60_000 }, async () => {
    const output = await run(`examples/${name}.ts`);
    expect(output).toMatch(/^Card: /);
    expect(output).toContain(answer);
  });

  test("adds or changes at most ten lines of the ungated one", async () => {
    const ungated = (await linesOf(`examples/ungated/${name}.ts`)).map((line) =>
      line.replace('"../', '"./'),
    );
    const added = (await linesOf(`examples/${name}.ts`)).filter((line) => !ungated.includes(line));
    expect(added.length).toBeLessThanOrEqual(10);
  });

  test("is the one on its page", async () => {
    const code = (await linesOf(`examples/${name}.ts`)).filter(
      (line) => !line.includes("stand-ins"),
    );
    const page = (await linesOf(`docs/${name}.md`)).filter((line) => !line.startsWith("declare "));
    expect(page.join("\n")).toContain(code.join("\n"));
  });
});
