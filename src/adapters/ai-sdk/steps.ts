import type { ModelMessage } from "ai";
import type { CallResult } from "../../../catalog/codes.ts";
import type { ToolCall } from "../../api.ts";
import type { ExecuteOptions } from "./types.ts";

export interface Batch {
  calls: ToolCall[];
  messages: ModelMessage[];
  signal: AbortSignal | undefined;
  /** The calls were approved through the SDK in an earlier run, so no step was prepared. */
  resumed: boolean;
}

interface Step {
  announced: string[];
  signal?: AbortSignal;
  arrived: number;
  waiting: { call: ToolCall; resolve(result: Promise<CallResult>): void }[];
  timer?: ReturnType<typeof setTimeout>;
}

/**
 * The SDK starts each call by itself, and the gate needs a step's calls together. The SDK announces
 * them all before it starts the first, and gives each the same array of messages.
 */
export class Steps {
  readonly #steps = new WeakMap<ModelMessage[], Step>();
  readonly #run: (batch: Batch) => Promise<CallResult[]>;

  constructor(run: (batch: Batch) => Promise<CallResult[]>) {
    this.#run = run;
  }

  announce({ toolCallId, messages, abortSignal }: ExecuteOptions): void {
    const step = this.#step(messages);
    step.announced.push(toolCallId);
    step.signal = abortSignal;
  }

  submit(call: ToolCall, options: ExecuteOptions): Promise<CallResult> {
    const step = this.#step(options.messages);
    return new Promise((resolve) => {
      step.waiting.push({ call, resolve });
      if (++step.arrived === step.announced.length) this.#flush(step, options);
      // An announced call may not come: the SDK holds it for approval, or limits concurrency.
      else step.timer ??= setTimeout(() => this.#flush(step, options));
    });
  }

  #step(messages: ModelMessage[]): Step {
    const step = this.#steps.get(messages) ?? { announced: [], arrived: 0, waiting: [] };
    this.#steps.set(messages, step);
    return step;
  }

  #flush(step: Step, { messages, abortSignal }: ExecuteOptions): void {
    clearTimeout(step.timer);
    step.timer = undefined;
    const place = ({ id }: ToolCall): number => step.announced.indexOf(id);
    const waiting = step.waiting.splice(0).sort((a, b) => place(a.call) - place(b.call));
    const resumed = step.announced.length === 0;
    const calls = waiting.map(({ call }) => call);
    const results = this.#run({
      calls,
      messages,
      resumed,
      signal: resumed ? abortSignal : step.signal,
    });
    for (const [index, { resolve }] of waiting.entries())
      resolve(results.then((all) => all[index] as CallResult));
  }
}
