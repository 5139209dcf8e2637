import { AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import {
  MessagesDeltaValue,
  MessagesValue,
  START,
  StateGraph,
  StateSchema,
} from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { openRows } from "../rows.ts";
import { callFor, messageOf, type OpenChat, observed, REPLY, seeds, TOOL } from "../script.ts";
import { IndexedDbSaver, THREAD } from "./langgraph-saver.ts";

const { name, description, parameters, execute } = TOOL;
const tools = new ToolNode([tool(execute, { name, description, schema: parameters })]);

function model({ messages }: { messages: BaseMessage[] }): { messages: BaseMessage[] } {
  observed.promptLength = messages.length;
  const last = messages.at(-1);
  if (!HumanMessage.isInstance(last)) return { messages: [new AIMessage(REPLY)] };
  const { arguments: input, ...call } = callFor(last.text);
  return { messages: [new AIMessage({ tool_calls: [{ ...call, args: JSON.parse(input) }] })] };
}

const history = seeds(async (exchange) => {
  const messages: BaseMessage[] = [new HumanMessage(messageOf(exchange))];
  for (const step of [model, tools.invoke.bind(tools), model])
    messages.push(...(await step({ messages })).messages);
  for (const message of messages) message._updateId(crypto.randomUUID());
  return messages;
});

/**
 * A breakpoint before the tools, resumed with `invoke(null)`. The other documented way,
 * `interrupt()`, needs AsyncLocalStorage, which browsers lack. `sync` stores every step, and
 * `exit` only where the graph pauses or ends.
 */
export function langGraph(channel: "full" | "delta", durability: "sync" | "exit"): OpenChat {
  const messages = (
    channel === "full" ? MessagesValue : MessagesDeltaValue
  ) as typeof MessagesValue;
  const builder = new StateGraph(new StateSchema({ messages }))
    .addNode("model", model)
    .addNode("tools", tools)
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model");
  const config = { configurable: { thread_id: THREAD }, durability };

  return async (database, seed) => {
    const rows = await openRows(database);
    const checkpointer = await IndexedDbSaver.open(rows);
    const graph = builder.compile({ checkpointer, interruptBefore: ["tools"] });
    if (seed) await graph.updateState(config, { messages: (await history(seed)).flat() }, "model");
    let state: { messages?: BaseMessage[] } = (await graph.getState(config)).values;
    const call = () => {
      const last = state.messages?.at(-1);
      return AIMessage.isInstance(last) ? last.tool_calls?.[0] : undefined;
    };
    return {
      async ask(exchange) {
        state = await graph.invoke({ messages: [new HumanMessage(messageOf(exchange))] }, config);
      },
      waiting: () => call()?.name,
      async approve() {
        await rows.commit([["answer", { answer: call()?.id }]]);
        state = await graph.invoke(null, config);
      },
      close: rows.close,
    };
  };
}
