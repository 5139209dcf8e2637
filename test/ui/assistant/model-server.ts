import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export interface Turn {
  say?: string;
  calls?: [name: string, input: object][];
  /** Answers with this HTTP status, and an error that quotes the key. */
  status?: number;
  /** The stream stops after the text until this settles. */
  pause?: Promise<unknown>;
}

function* openAiEvents({ say, calls = [] }: Turn) {
  const chunk = (delta, finish_reason = null) => ({
    choices: [{ index: 0, delta, finish_reason }],
  });
  yield chunk({ role: "assistant", content: say ?? "" });
  yield "pause";
  for (const [index, [name, input]] of calls.entries()) {
    // Like some local servers, it starts its ids again in every answer.
    const call = {
      index,
      id: `call_${index}`,
      function: { name, arguments: JSON.stringify(input) },
    };
    yield chunk({ tool_calls: [call] });
  }
  yield chunk({}, calls.length ? "tool_calls" : "stop");
}

function* anthropicEvents({ say, calls = [] }: Turn) {
  yield {
    type: "message_start",
    message: { id: "m", role: "assistant", usage: { input_tokens: 1 } },
  };
  yield { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } };
  yield { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: say ?? "" } };
  yield { type: "content_block_stop", index: 0 };
  for (const [at, [name, input]] of calls.entries()) {
    const index = at + 1;
    const content_block = { type: "tool_use", id: `toolu_${at}`, name, input: {} };
    const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
    yield { type: "content_block_start", index, content_block };
    yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  const delta = { stop_reason: calls.length ? "tool_use" : "end_turn" };
  yield { type: "message_delta", delta, usage: { output_tokens: 1 } };
  yield { type: "message_stop" };
}

/** A model on loopback that streams these turns, in OpenAI's or Anthropic's format. */
export async function modelServer(turns: Turn[]) {
  const requests: { headers: any; body: any }[] = [];
  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    const asked = request.headers["access-control-request-headers"];
    response.setHeader("access-control-allow-headers", asked ?? "");
    if (request.method !== "POST") return response.end();
    requests.push({ headers: request.headers, body: await json(request) });
    const turn = turns.shift() ?? { status: 400 };
    if (turn.status) {
      const error = { message: `Not accepted: ${request.headers.authorization}` };
      return response.writeHead(turn.status).end(JSON.stringify({ error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const events = request.url!.endsWith("/messages") ? anthropicEvents : openAiEvents;
    for (const event of events(turn)) {
      if (event === "pause") await turn.pause;
      else response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}/v1`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
