import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A reply: calls as `[id, name, arguments]`, and raw blocks or items. Empty means text. */
export type Reply = ([string, string, unknown?] | Record<string, unknown>)[];

function must(holds: unknown, rule: string) {
  if (!holds) throw new Error(rule);
}

function mustPair(calls: string[], results: string[]) {
  must(String(calls.toSorted()) === String(results.toSorted()), `${calls} answered by ${results}`);
}

const argumentsText = (args: unknown) => (typeof args === "string" ? args : JSON.stringify(args));

const calls = (reply: Reply, write: (id: string, name: string, args: unknown) => object) =>
  reply.map((each) => (Array.isArray(each) ? write(each[0], each[1], each[2] ?? {}) : each));

/** Each checks the provider's pairing rules, and then writes the reply in its format. */
const ENDPOINTS = {
  "/chat/completions"({ messages }, reply: Reply) {
    let open: string[] = [];
    let results: string[] = [];
    for (const message of [...messages, {}]) {
      if (message.role === "tool") {
        must(typeof message.content === "string", "a tool message's content is text");
        must(message.tool_call_id.length <= 40, "an id has at most 40 characters");
        results.push(message.tool_call_id);
        continue;
      }
      mustPair(open, results);
      [open, results] = [message.tool_calls?.map(({ id }) => id) ?? [], []];
    }
    const tool_calls = calls(reply, (id, name, args) => ({
      id,
      type: "function",
      function: { name, arguments: argumentsText(args) },
    }));
    const said = reply.length > 0 ? { content: null, tool_calls } : { content: "Done." };
    return { choices: [{ message: { role: "assistant", ...said } }] };
  },

  "/responses"({ input }, reply: Reply) {
    for (const type of ["function_call", "custom_tool_call"]) {
      const ids = (of: string) => input.flatMap((item) => (item.type === of ? item.call_id : []));
      mustPair(ids(type), ids(`${type}_output`));
    }
    const output = calls(reply, (call_id, name, args) => ({
      type: "function_call",
      id: `fc_${call_id}`,
      call_id,
      name,
      arguments: argumentsText(args),
    }));
    const text = {
      type: "message",
      role: "assistant",
      content: [{ type: "output_text", text: "Done." }],
    };
    return { id: crypto.randomUUID(), output: reply.length > 0 ? output : [text] };
  },

  "/v1/messages"({ messages }, reply: Reply) {
    const seen = new Set();
    let open: string[] = [];
    for (const { role, content } of [...messages, { content: [] }]) {
      const blocks = typeof content === "string" ? [] : content;
      const results = blocks.filter(({ type }) => type === "tool_result");
      must(
        results.every((block, at) => role === "user" && blocks[at] === block),
        "results come first",
      );
      mustPair(
        open,
        results.map((block) => block.tool_use_id),
      );
      open = blocks.flatMap((block) => (block.type === "tool_use" ? block.id : []));
      for (const id of open)
        must(/^[\w-]+$/.test(id) && seen.size < seen.add(id).size, "ids are unique");
    }
    const content = calls(reply, (id, name, input) => ({ type: "tool_use", id, name, input }));
    return {
      role: "assistant",
      content: reply.length > 0 ? content : [{ type: "text", text: "Done." }],
    };
  },
};

/** A loopback server that follows a script, and answers 400 where a provider would. */
export async function startProvider(script: Reply[]) {
  const requests: any[] = [];
  const server = createServer(async (request, response) => {
    const body: any = await json(request);
    requests.push(body);
    response.setHeader("content-type", "application/json");
    try {
      response.end(JSON.stringify(ENDPOINTS[request.url!](body, script.shift() ?? [])));
    } catch (error) {
      response.writeHead(400).end(JSON.stringify({ error: { message: String(error) } }));
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { requests, options: { baseURL, apiKey: "none", maxRetries: 0 } };
}
