import type { CallSummary } from "../../machines/replay.ts";
import { paint } from "./terminal.ts";
import { LEGEND } from "./timeline.ts";
import { count, hang, pageWidth } from "./words.ts";

/** Counts by name, listed with the most frequent first. */
export class Counter {
  readonly #counts = new Map<string, number>();

  add(name: string): void {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }

  /** `send_email (3), web_read (1)`; empty when nothing was counted. */
  list(): string {
    return [...this.#counts]
      .sort((a, b) => b[1] - a[1])
      .map(([name, times]) => `${name} (${times.toLocaleString("en")})`)
      .join(", ");
  }
}

/** The summary beneath the timelines. */
export class Tally {
  #conversations = 0;
  #calls = 0;
  #asked = 0;
  readonly #rules = new Counter();
  readonly #tools = new Counter();
  readonly #codes = new Counter();

  get isEmpty(): boolean {
    return this.#conversations === 0;
  }

  add(calls: readonly Omit<CallSummary, "state">[]): void {
    this.#conversations++;
    this.#calls += calls.length;
    for (const { tool, asked, reasons, code } of calls) {
      if (code) this.#codes.add(code);
      if (!asked) continue;
      this.#asked++;
      this.#tools.add(tool);
      for (const rule of new Set(reasons.map((reason) => reason.rule))) this.#rules.add(rule);
    }
  }

  /** `more` follows the counts, and may hold outside text. */
  summary(more: readonly string[]): string {
    const head = `${count(this.#conversations, "conversation")}, ${count(this.#calls, "call")}, ${this.#asked.toLocaleString("en")} asked`;
    const lines = [
      labelled("Asked because", this.#rules),
      labelled("Asked for", this.#tools),
      labelled("Did not succeed", this.#codes),
      ...more,
    ].flatMap((line) => hang(line, pageWidth() - 2));
    return [paint("bold", head), ...lines, paint("dim", LEGEND)].join("\n  ");
  }
}

/** Empty when nothing was counted. */
export function labelled(label: string, counter: Counter): string {
  const list = counter.list();
  return list && `${label}: ${list}.`;
}
