import type {
  InferToolInput,
  InferToolOutput,
  LanguageModel,
  ModelMessage,
  PrepareStepFunction,
  Tool,
  ToolSet,
} from "ai";
import type { CallResult } from "../../../catalog/codes.ts";
import type { ToolRecord } from "../../../catalog/record.ts";
import type { Mark } from "../../../catalog/vocabulary.ts";
import type { Conversation } from "../../api.ts";
import { readOn } from "../bookmarks.ts";
import { modelMessageEntries } from "../formats/ai-sdk.ts";
import { type History, readHistory } from "../history.ts";
import {
  declaredRecord,
  type HistoryOptions,
  hasMarks,
  ignoreLogFault,
  observe,
  outsideMarks,
  runObserved,
} from "../observe.ts";
import type { Refusal } from "../refusal.ts";
import { define, isProviderExecuted, register, SDK_SOURCE } from "./register.ts";
import { type Batch, Steps } from "./steps.ts";
import type { SdkTool } from "./types.ts";
import { leftBehind, withResults } from "./unanswered.ts";
import { watchModel } from "./watch-model.ts";
import { wrapGateTool, wrapSdkTool } from "./wrap.ts";

type GatedTool<Original extends SdkTool> = Original extends { inputSchema: unknown }
  ? Tool<InferToolInput<Original>, InferToolOutput<Original> | Refusal> &
      Pick<Original, Extract<keyof Original, "contextSchema" | "type">>
  : never;

/** The same tools, where any output may be a refusal. */
export type GatedTools<Tools extends ToolSet> = string extends keyof Tools
  ? Tools
  : { [Name in keyof Tools]: GatedTool<Tools[Name]> };

export interface WithGateOptions<Tools extends ToolSet> extends Omit<HistoryOptions, "records"> {
  /** An AI SDK tool set. The gate's own tools are offered beside it. */
  tools?: Tools;
  /** A tool without a record gets the cautious one. A tool that the provider runs must have one. */
  records?: { readonly [Name in keyof NoInfer<Tools>]?: ToolRecord } & HistoryOptions["records"];
  /** Your own `prepareStep`. Messages that it adds never count as the person's. */
  prepareStep?: PrepareStepFunction<GatedTools<NoInfer<Tools>>>;
}

export interface Gated<Tools extends ToolSet> {
  tools: GatedTools<Tools>;
  prepareStep: PrepareStepFunction<GatedTools<Tools>>;
}

/** Version 7 keeps what `prepareStep` returned, and gives the untouched history beside it. */
interface StepOptions {
  model: LanguageModel;
  stepNumber: number;
  messages: ModelMessage[];
  initialMessages?: ModelMessage[];
  responseMessages?: ModelMessage[];
  experimental_steeringMessages?: ModelMessage[];
}

function historyOf(messages: readonly ModelMessage[]): History {
  return readHistory(messages, modelMessageEntries);
}

/**
 * The `tools` and `prepareStep` that put `generateText`, `streamText` or an agent behind the gate,
 * to spread into its options. Call it for each conversation.
 */
export function withGate<Tools extends ToolSet = ToolSet>(
  chat: Conversation,
  options: WithGateOptions<Tools> = {},
): Gated<Tools> {
  const { gate } = chat;
  const given: ToolSet = options.tools ?? {};
  const bindings = register(chat, given, options.records);
  const hosted = [...bindings.keys()].filter((name) => isProviderExecuted(given[name] as SdkTool));
  const steps = new Steps(runBatch);
  const tools: ToolSet = {};
  let prepared: { history: History; observed: Promise<void> } | undefined;
  let offeredFor: unknown[] = [];

  /** The tools that the provider ran in a reply, until their marks are stored. */
  const reported = new Set<string>();

  const hostedMarks = (name: string): Mark[] =>
    outsideMarks(name, declaredRecord(options.records, name));
  const isAllowed = (name: string): boolean =>
    !gate.vault.isLocked() && gate.settings.status(name).preview.verdict !== "refuse";

  function put(name: string, value: SdkTool, enumerable: boolean): void {
    Object.defineProperty(tools, name, { value, enumerable, configurable: true, writable: true });
  }

  /**
   * The SDK lists the set again at each step. A tool that is off stays in it, unlisted, for its
   * earlier results; `activeTools` would override the app's own.
   */
  function offer(): void {
    const state = [gate.tools.list(), gate.settings.get()];
    if (state.some((part, index) => part !== offeredFor[index])) {
      offeredFor = state;
      const offered = new Set(gate.tools.offered().map(({ name }) => name));
      for (const tool of gate.tools.list())
        if (tool.tool.source !== SDK_SOURCE) put(tool.name, wrapGateTool(chat, steps, tool), true);
      for (const name of Object.getOwnPropertyNames(tools)) {
        const runsOnClient = Object.hasOwn(given, name) && !gate.tools.get(name);
        put(name, tools[name] as SdkTool, runsOnClient || offered.has(name));
      }
    }
    for (const name of hosted)
      put(name, given[name] as SdkTool, isAllowed(name) && hasMarks(chat, hostedMarks(name)));
  }

  async function bringIn(name: string): Promise<void> {
    const marks = hostedMarks(name);
    if (!hasMarks(chat, marks)) await chat.addMarks(marks, { source: name });
  }

  async function bringInReported(): Promise<void> {
    for (const name of reported) {
      await bringIn(name);
      reported.delete(name);
    }
  }

  function onProviderRan(name: string): Promise<void> {
    reported.add(name);
    return bringInReported().catch(ignoreLogFault);
  }

  async function observeStep(history: History, steering: ModelMessage[]): Promise<void> {
    await observe(chat, history, options);
    if (steering.length > 0)
      await observe(chat, historyOf(steering), { ...options, scope: history.nextTurn });
    // Some providers search without reporting a call, so the marks come in with the offer.
    for (const name of hosted) if (isAllowed(name)) await bringIn(name);
  }

  async function runBatch({ calls, messages, signal, resumed }: Batch): Promise<CallResult[]> {
    const step = resumed ? undefined : prepared;
    const history = step?.history ?? historyOf(messages);
    // The log may have been unlocked since the step was prepared.
    const again = (): Promise<void> => observe(chat, history, options);
    const observed = step?.observed.catch(again) ?? again();
    return runObserved(observed.then(bringInReported), calls, () => {
      define(
        chat,
        calls.flatMap(({ name }) => bindings.get(name)?.gateTool ?? []),
      );
      return chat.run(calls, { signal, turn: history.nextTurn });
    });
  }

  async function prepareStep(step: StepOptions): Promise<unknown> {
    const { initialMessages, responseMessages = [], experimental_steeringMessages = [] } = step;
    const { history, setBookmark } = readOn(
      chat,
      [initialMessages ?? step.messages, initialMessages ? responseMessages : []],
      modelMessageEntries,
    );
    history.midRun ||= step.stepNumber > 0;
    const observed = observeStep(history, experimental_steeringMessages);
    prepared = { history, observed };
    await observed.then(setBookmark, ignoreLogFault);
    offer();
    const missing =
      leftBehind(chat, history).length > 0 ? leftBehind(chat, historyOf(step.messages)) : [];
    const messages =
      missing.length > 0 ? await withResults(chat, step.messages, missing) : undefined;
    const own = await options.prepareStep?.({ ...step, ...(messages && { messages }) } as never);
    const offersHosted = hosted.some((name) =>
      Object.prototype.propertyIsEnumerable.call(tools, name),
    );
    const model = watchModel(own?.model ?? step.model, offersHosted, onProviderRan);
    return { ...own, model, messages: own?.messages ?? messages };
  }

  for (const [name, tool] of Object.entries(given)) {
    const binding = hosted.includes(name) ? undefined : bindings.get(name);
    put(name, binding ? wrapSdkTool(chat, steps, name, binding) : tool, true);
  }
  offer();
  return { tools, prepareStep } as unknown as Gated<Tools>;
}
