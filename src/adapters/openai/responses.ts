import type { Response, ResponseInputItem, Tool } from "openai/resources/responses/responses";
import type { Conversation, Gate } from "../../api.ts";
import { expect } from "../../input.ts";
import { definitionsOf } from "../definitions.ts";
import { responsesEntries } from "../formats/responses.ts";
import { LATE_NOTE, type LateCall, takeLateCalls } from "../late.ts";
import { type Answer, contentOf, type ReplyOptions, runReply } from "../reply.ts";

/** The `tools` of a Responses request. A tool that takes a string is a custom tool. */
export function responseTools(gate: Gate): Tool[] {
  return definitionsOf(gate, ["object", "string"]).map(({ schema, ...named }) =>
    schema.type === "string"
      ? { type: "custom", ...named }
      : // Strict mode refuses a schema with an optional field, and the gate validates anyway.
        { type: "function", ...named, parameters: schema, strict: false },
  );
}

function outputItem(chat: Conversation, answer: Answer): ResponseInputItem {
  const content = contentOf(chat, answer, true);
  const output =
    typeof content === "string"
      ? content
      : content.map((part) =>
          part.type === "text"
            ? { type: "input_text" as const, text: part.text }
            : {
                type: "input_image" as const,
                image_url: `data:${part.mediaType};base64,${part.data}`,
                detail: "auto" as const,
              },
        );
  const type = answer.form === "custom" ? "custom_tool_call_output" : "function_call_output";
  return { type, call_id: answer.id, output };
}

type Reply = Pick<Response, "output"> &
  Partial<Pick<Response, "id" | "status" | "previous_response_id" | "conversation">>;

/**
 * Runs the function and custom calls of a response to `input`, and returns one output item for
 * each. With `previous_response_id` or `conversation`, `input` is just that request's.
 */
export async function runResponseCalls(
  chat: Conversation,
  input: string | readonly ResponseInputItem[],
  response: Reply,
  options: ReplyOptions = {},
): Promise<ResponseInputItem[]> {
  expect(Array.isArray(response?.output), "The response must have a list of output items.");
  const { output, status = "completed", previous_response_id: previous } = response;
  const last = output.at(-1);
  const cutShort = status !== "completed" && last && "call_id" in last ? last.call_id : undefined;
  const reply = {
    history: typeof input === "string" ? [{ role: "user", content: input }] : input,
    messages: output,
    format: responsesEntries,
    cutShort: cutShort ?? undefined,
    scope: previous || response.conversation ? response.id : undefined,
    continues: previous ?? undefined,
  };
  return (await runReply(chat, reply, options)).map((answer) => outputItem(chat, answer));
}

function repeatedCall({ id, name, input, form }: LateCall): ResponseInputItem {
  return form
    ? { type: "custom_tool_call", call_id: id, name, input: input as string }
    : { type: "function_call", call_id: id, name, arguments: JSON.stringify(input) };
}

/** Takes the results of calls that were decided later, as items to append to the input. */
export async function lateResponseItems(chat: Conversation): Promise<ResponseInputItem[]> {
  const late = await takeLateCalls(chat);
  if (late.length === 0) return [];
  return [
    { role: "assistant", content: LATE_NOTE },
    ...late.map(repeatedCall),
    ...late.map((call) => outputItem(chat, call)),
  ];
}
