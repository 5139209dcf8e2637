import { MockLanguageModelV3 } from "ai/test";

/** A step of the script: text, or calls as `[id, name, input]`, or raw content parts. */
export type Step = string | ([string, string, unknown?] | Record<string, unknown>)[];

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** The SDK's mock model, following a script and then saying "Done.". */
export function scripted(...steps: Step[]) {
  const requests: any[] = [];
  const next = (request: unknown) => {
    const step = steps[requests.push(request) - 1] ?? "Done.";
    const isText = typeof step === "string";
    const content: any[] = isText
      ? [{ type: "text", text: step }]
      : step.map((part) => {
          if (!Array.isArray(part)) return part;
          const [toolCallId, toolName, input = {}] = part;
          const json = typeof input === "string" ? input : JSON.stringify(input);
          return { type: "tool-call", toolCallId, toolName, input: json };
        });
    const finishReason = { unified: isText ? "stop" : "tool-calls", raw: undefined } as const;
    return { content, finishReason, usage, warnings: [] };
  };
  const model = new MockLanguageModelV3({
    doGenerate: async (request) => next(request),
    async doStream(request) {
      const { content, finishReason } = next(request);
      const parts = content.flatMap((part) =>
        part.type === "text"
          ? [
              { type: "text-start", id: "t" },
              { type: "text-delta", id: "t", delta: part.text },
              { type: "text-end", id: "t" },
            ]
          : part,
      );
      return { stream: ReadableStream.from([...parts, { type: "finish", finishReason, usage }]) };
    },
  });
  return Object.assign(model, {
    requests,
    /** The names of the tools offered in each request. */
    offered: (): string[][] => requests.map(({ tools = [] }) => tools.map(({ name }) => name)),
    /** The results in the last request, as `[id, output]`; a refusal is its short code. */
    read: () =>
      requests
        .at(-1)
        .prompt.flatMap(({ role, content }) => (role === "tool" ? content : []))
        .map(({ toolCallId, output }) => [
          toolCallId,
          (output.type === "error-text" && /^TALOS_(?:TOOL_)?(\w+): /.exec(output.value)?.[1]) ||
            output.value,
        ]),
  });
}
