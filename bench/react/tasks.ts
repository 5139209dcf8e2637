import type { Browser, Page } from "playwright-core";
import { check } from "../support/in-page.ts";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds on the clock, and on the processor. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

export interface Tasks {
  took: number;
  longest: number;
  /** Leaves out the time in which other programs had the processor. */
  longestOnCpu: number;
}

/** Traces the page's main thread during the work: script, style, layout and paint. */
export async function traceTasks(page: Page, work: () => Promise<unknown>): Promise<Tasks> {
  const browser = page.context().browser() as Browser;
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  const start = performance.now();
  await work();
  const took = performance.now() - start;
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;

  const thread = ({ pid, tid }: TraceEvent): string => `${pid} ${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(thread));
  const tasks = events.filter((event) => event.name === "RunTask" && main.has(thread(event)));
  check(tasks.length > 0, "the trace holds the page's tasks");
  const most = (field: "dur" | "tdur"): number =>
    tasks.reduce((longest, task) => Math.max(longest, task[field] ?? 0), 0) / 1000;
  return { took, longest: most("dur"), longestOnCpu: most("tdur") };
}
