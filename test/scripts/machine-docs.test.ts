import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { machineDocs, namedMachines } from "../../scripts/machine-docs.ts";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8").replaceAll("\r\n", "\n");

test("docs/machines.md is up to date; run `npm run docs:machines` if not", async () => {
  expect(read("docs/machines.md")).toBe(await machineDocs());
});

test("stately.json names every file that defines a machine", async () => {
  const defining = readdirSync(new URL("machines", root))
    .map((name) => `machines/${name}`)
    .filter((file) => read(file).includes("createMachine("));
  expect((await namedMachines()).map(({ file }) => file).sort()).toEqual(defining.sort());
});

test("each definition is plain data with named guards and actions, as editors need", async () => {
  for (const { machine } of await namedMachines()) {
    const { context: _, ...config } = machine.config;
    expect(JSON.parse(JSON.stringify(config))).toEqual(config);
  }
});
