import {
  Agent,
  type AgentInputItem,
  type CallModelInputFilter,
  type Model,
  Runner,
  RunState,
  type Session,
  tool,
  Usage,
} from "@openai/agents-core";
import { type Entry, openRows } from "../rows.ts";
import { callFor, messageOf, type OpenChat, observed, REPLY, seeds, TOOL } from "../script.ts";

const model: Model = {
  async getResponse({ input }) {
    observed.promptLength = input.length;
    const last = input.at(-1) as AgentInputItem;
    if (!("role" in last && last.role === "user")) {
      const content = [{ type: "output_text", text: REPLY } as const];
      return {
        usage: new Usage(),
        output: [{ type: "message", role: "assistant", status: "completed", content }],
      };
    }
    const { id, ...call } = callFor(last.content as string);
    return {
      usage: new Usage(),
      output: [{ type: "function_call", callId: id, status: "completed", ...call }],
    };
  },
  getStreamedResponse() {
    throw new Error("The scripted model does not stream.");
  },
};

const agent = new Agent({
  name: "Assistant",
  model,
  tools: [tool({ ...TOOL, needsApproval: true })],
});
const runner = new Runner({ tracingDisabled: true });
type State = RunState<undefined, typeof agent>;

function approveAll(state: State): void {
  for (const interruption of state.getInterruptions()) state.approve(interruption);
}

const history = seeds(async (exchange) => {
  const { state } = await runner.run(agent, messageOf(exchange));
  approveAll(state);
  return (await runner.run(agent, state)).history;
});

/** Strings sort after numbers, so the paused run and its answer come last. */
const [PAUSED, ANSWER] = ["paused", "paused answer"];

/**
 * `needsApproval`, then `state.approve()` on a stored `RunState`. Items are appended, and stay in
 * memory between calls, as does the paused state. With a `Session`, that state holds a copy of
 * the history. A `callModelInputFilter` that puts the history in front keeps it out.
 */
export function openAiAgents(historyIn: "session" | "filter"): OpenChat {
  return async (database, seed) => {
    const rows = await openRows(database);
    const items: AgentInputItem[] = [];
    let state: State | undefined;
    for (const row of await rows.all<string>()) {
      if (row.startsWith("[")) items.push(...JSON.parse(row));
      else if (row.startsWith("{")) state = await RunState.fromString(agent, row);
    }
    let saved = items.length;

    const entryOf = (group: AgentInputItem[]): Entry => {
      saved += group.length;
      return [saved, JSON.stringify(group)];
    };
    const unsaved = (): Entry[] => (items.length > saved ? [entryOf(items.slice(saved))] : []);

    // Its writes wait for the end of the run, to share one commit with the state.
    const session: Session = {
      getSessionId: async () => database,
      getItems: async (limit) => items.slice(limit === undefined ? 0 : items.length - limit),
      addItems: async (more) => void items.push(...more),
      popItem: async () => items.pop(),
      clearSession: async () => void items.splice(0),
    };
    const callModelInputFilter: CallModelInputFilter = ({ modelData }) => ({
      ...modelData,
      input: [...items, ...modelData.input],
    });
    const options = historyIn === "session" ? { session } : { callModelInputFilter };

    if (seed) {
      const groups = await history(seed);
      items.push(...groups.flat());
      await rows.commit(groups.map(entryOf));
    }
    return {
      async ask(exchange) {
        ({ state } = await runner.run(agent, messageOf(exchange), options));
        await rows.commit([...unsaved(), [PAUSED, state.toString()]]);
      },
      waiting: () => state?.getInterruptions()[0]?.name,
      async approve() {
        approveAll(state as State);
        await rows.commit([[ANSWER, "approved"]]);
        const result = await runner.run(agent, state as State, options);
        if (historyIn === "filter") items.push(...result.history);
        state = undefined;
        await rows.commit(unsaved(), IDBKeyRange.bound(PAUSED, ANSWER));
      },
      close: rows.close,
    };
  };
}
