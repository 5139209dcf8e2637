import { expect, test } from "vitest";
import { readTranscript } from "../../../src/adapters/transcript.ts";

const user = { role: "user", content: "Go" };
const chatCall = (id, name) => ({ id, type: "function", function: { name, arguments: {} } });
const use = (id, name) => ({ type: "tool_use", id, name, input: {} });
const modelCall = (toolCallId, toolName) => ({
  type: "tool-call",
  toolCallId,
  toolName,
  input: {},
});
const modelResult = (toolCallId, value) => ({
  type: "tool-result",
  toolCallId,
  output: { type: "text", value },
});
const item = (call_id, name) => ({ type: "function_call", id: "fc", call_id, name, arguments: {} });
const output = (call_id, output) => ({ type: "function_call_output", call_id, output });
const uiPart = (toolCallId, name, output?) => ({
  type: `tool-${name}`,
  toolCallId,
  input: {},
  output,
  state: output ? "output-available" : "input-available",
});

/** Two calls answered out of order, then one that reuses an id, then one never answered. */
const SAME_CONVERSATION = {
  "Chat Completions": [
    { role: "system", content: "Be brief" },
    user,
    { role: "assistant", content: null, tool_calls: [chatCall("0", "a"), chatCall("1", "b")] },
    { role: "tool", tool_call_id: "1", content: [{ type: "text", text: "B" }] },
    { role: "tool", tool_call_id: "0", content: "A" },
    { role: "assistant", tool_calls: [chatCall("0", "c")] },
    { role: "tool", tool_call_id: "0", content: "C" },
    { role: "assistant", tool_calls: [chatCall("0", "d")] },
  ],
  Responses: [
    { type: "message", role: "user", content: [{ type: "input_text", text: "Go" }] },
    item("0", "a"),
    { type: "reasoning" },
    item("1", "b"),
    output("1", "B"),
    output("0", "A"),
    item("0", "c"),
    output("0", "C"),
    item("0", "d"),
  ],
  Anthropic: [
    user,
    { role: "assistant", content: [{ type: "thinking" }, use("0", "a"), use("1", "b")] },
    {
      role: "user",
      content: [
        { type: "tool_result", tool_use_id: "1", content: [{ type: "text", text: "B" }] },
        { type: "tool_result", tool_use_id: "0", content: "A" },
      ],
    },
    { type: "message", role: "assistant", content: [use("0", "c")] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "0", content: "C" }] },
    { role: "assistant", content: [use("0", "d")] },
  ],
  "AI SDK model messages": [
    user,
    { role: "assistant", content: [modelCall("0", "a"), modelCall("1", "b")] },
    { role: "tool", content: [modelResult("1", "B"), modelResult("0", "A")] },
    { role: "assistant", content: [modelCall("0", "c")] },
    { role: "tool", content: [modelResult("0", "C")] },
    { role: "assistant", content: [modelCall("0", "d")] },
  ],
  "AI SDK UI messages": [
    { role: "user", parts: [{ type: "text", text: "Go" }, { type: "data-mood" }] },
    {
      role: "assistant",
      parts: [
        uiPart("0", "a", "A"),
        { ...uiPart("1", "", "B"), type: "dynamic-tool", toolName: "b" },
        { type: "step-start" },
        uiPart("0", "c", "C"),
        { type: "step-start" },
        uiPart("0", "d"),
      ],
    },
  ],
};

test.each(Object.entries(SAME_CONVERSATION))("reads %s", (_format, messages) => {
  const call = (id, name, output?) => ({
    id,
    name,
    arguments: {},
    ...(output && { result: { output, isError: false } }),
  });
  expect(readTranscript(messages)).toStrictEqual([
    { kind: "user", text: "Go" },
    { kind: "turn", calls: [call("0", "a", "A"), call("1", "b", "B")] },
    { kind: "turn", calls: [call("0", "c", "C")] },
    { kind: "turn", calls: [call("0", "d")] },
  ]);
});

test("a result skips an earlier call of its id that was never answered, and fills twins in order", () => {
  const steps = readTranscript([
    item("0", "a"),
    user,
    item("0", "b"),
    item("0", "c"),
    output("0", "B"),
    output("0", "C"),
  ]);
  const calls = steps.flatMap((step) => (step.kind === "turn" ? step.calls : []));
  expect(calls.map(({ result }) => result?.output)).toEqual([undefined, "B", "C"]);
});

test("only a user message's own text is the person's", () => {
  const content = [
    { type: "tool_result", tool_use_id: "0", content: "outside", is_error: true },
    { type: "document", source: { type: "text", data: "attached" } },
    { type: "text", text: "mine" },
  ];
  expect(
    readTranscript([
      { role: "assistant", content: [use("0", "a")] },
      { role: "user", content },
    ]),
  ).toMatchObject([
    { calls: [{ result: { output: "outside", isError: true } }] },
    { text: "mine", marks: ["privateData", "untrustedContent"] },
  ]);
});

test("calls that the provider ran are marked, and stay in their turn", () => {
  const hosted = {
    type: "mcp_call",
    id: "m",
    server_label: "wiki",
    name: "ask",
    arguments: "{}",
    error: "down",
  };
  expect(readTranscript([hosted, item("0", "a")])).toMatchObject([
    {
      calls: [
        { name: "wiki__ask", providerExecuted: true, result: { output: "down", isError: true } },
        { name: "a" },
      ],
    },
  ]);
});

test.each([
  [null, /Message 1 .*not an object/],
  [{ type: "human", content: "Hi" }, /Message 1 .*no role/],
  [{ role: "model", content: "Hi" }, /Message 1 .*role must be/],
  [{ role: "user", content: 5 }, /Message 1 .*neither text nor a list/],
  [{ role: "user", parts: [{ text: "Hi" }] }, /Message 1 .*part's type/],
  [{ role: "assistant", tool_calls: [{ function: { name: "a" } }] }, /Message 1 .*call's id/],
  [{ role: "tool", content: "A" }, /Message 1 .*call id/],
  [output("9", "A"), /Message 1 answers the call "9"/],
])("names the message and the cause: %j", (message, cause) => {
  expect(() => readTranscript([user, message])).toThrow(
    expect.objectContaining({ code: "INVALID_INPUT", message: expect.stringMatching(cause) }),
  );
});
