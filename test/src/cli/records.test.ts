import { expect, test } from "vitest";
import { CAUTIOUS_RECORD, TALOS_RECORDS } from "../../../catalog/index.ts";
import { file, lines, SAMPLE, TOOLS, toolgate, turn } from "./run.ts";

const inputSchema = { type: "object" };
const reader = {
  name: "time_now",
  inputSchema,
  annotations: { readOnlyHint: true, openWorldHint: false },
};
const toolsOf = ({ stdout }) => JSON.parse(stdout).tools;

test("a draft from a transcript is cautious, and simulate reads it", async () => {
  const draft = await toolgate("records", SAMPLE);
  const names = ["search_mail", "read_file", "send_email", "add_reminder"];
  expect(toolsOf(draft)).toEqual(names.map((name) => ({ name, ...CAUTIOUS_RECORD })));
  expect(draft.stderr).toContain("These tools complete the trifecta");
  const run = await toolgate("simulate", SAMPLE, "--tools", file("t.json", draft.stdout), "--json");
  expect(run).toMatchObject({ code: 0, stderr: "" });
});

test("given records are kept, and offered or catalog tools are added", async () => {
  const request = {
    messages: turn(["a", "time_now", {}, "9"], ["b", "send_email", {}, "ok"]),
    tools: [{ type: "function", function: { name: "never_called" } }],
  };
  const draft = await toolgate("records", file("x.json", request), "--tools", TOOLS);
  expect(toolsOf(draft).slice(3)).toEqual([
    expect.objectContaining({ name: "send_email", destinations: ["to"] }),
    { name: "time_now", ...TALOS_RECORDS.get("time_now") },
    { name: "never_called", ...CAUTIOUS_RECORD },
  ]);
  expect(draft.stderr).toMatch(/From the catalog.*time_now/);
});

test.each([
  ["a JSON-RPC reply", { jsonrpc: "2.0", id: 1, result: { tools: [reader] } }],
  ["its result", { tools: [reader] }],
  ["a bare list", [reader]],
])(
  "%s: neither annotations nor a catalog name loosen a record without --trusted",
  async (_, reply) => {
    const path = file("x.json", reply);
    expect(toolsOf(await toolgate("records", path))).toEqual([
      { name: "time_now", ...CAUTIOUS_RECORD },
    ]);
    const trusted = await toolgate("records", path, "--trusted", "--json");
    expect(trusted.rows()).toMatchObject([
      { tools: [{ powers: ["read"], canTransmit: false }], trifecta: false },
    ]);
    expect(trusted.stderr).toContain("do not complete the trifecta: none can send data out.");
  },
);

test("pages are joined, and a name that is described in two ways is cautious", async () => {
  const pages = lines(
    { tools: [{ name: "time_now", inputSchema }] },
    { tools: [reader, { ...reader, name: "b" }] },
  );
  const draft = await toolgate("records", file("x.jsonl", pages), "--trusted");
  expect(toolsOf(draft)).toMatchObject([CAUTIOUS_RECORD, { name: "b", canTransmit: false }]);
});

test.each([
  [{ tools: [{ inputSchema }] }, "line 1: tool 1 has no name"],
  [
    { jsonrpc: "2.0", id: 1, error: { code: -32601, message: "Method not found" } },
    "the server answered with an error: Method not found",
  ],
])("%j is refused", async (reply, cause) => {
  const run = await toolgate("records", file("x.json", reply));
  expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});
