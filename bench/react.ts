import { parseArgs } from "node:util";
import type { Page } from "playwright-core";
import type { Benchmarks } from "./react/page.tsx";
import { traceTasks } from "./react/tasks.ts";
import { count, ms, printTable, verdict } from "./support/table.ts";
import { withPage } from "./support/with-page.ts";

const { values } = parseArgs({
  options: {
    calls: { type: "string", default: "2000" },
    tools: { type: "string", default: "1000" },
  },
});
const calls = Number(values.calls);
const tools = Number(values.tools);
const ANSWERS = 5;
const SCROLLS = 50;
const LONG_TASK_MS = 50;

/** Plain selectors throughout: Playwright's own would be the longest tasks on a page this size. */
function until(page: Page, selector: string, atLeast = 1): Promise<unknown> {
  return page.waitForFunction(
    ([query, least]) => document.querySelectorAll(query).length >= least,
    [selector, atLeast] as const,
    { polling: 30, timeout: 120_000 },
  );
}

async function click(page: Page, selector: string): Promise<void> {
  await until(page, selector);
  const { x, y } = await page.evaluate((query) => {
    const element = document.querySelector(query) as Element;
    element.scrollIntoView({ block: "nearest" });
    return element.getBoundingClientRect().toJSON();
  }, selector);
  await page.mouse.click(x + 8, y + 8);
}

/** A model that answers each message with one call, and each result with a word. */
async function serveModel(page: Page): Promise<void> {
  let id = 0;
  await page.route("**/v1/chat/completions", (route) => {
    const asked = route.request().postDataJSON().messages.at(-1).role === "user";
    const call = { name: "tasks_create", arguments: JSON.stringify({ title: `Task ${++id}` }) };
    const delta = asked
      ? { tool_calls: [{ index: 0, id: `new${id}`, function: call }] }
      : { content: "Added." };
    const chunk = { choices: [{ index: 0, delta, finish_reason: asked ? "tool_calls" : "stop" }] };
    return route.fulfill({ body: `data: ${JSON.stringify(chunk)}\n\n` });
  });
}

async function scroll(page: Page): Promise<void> {
  const height = await page.evaluate(() => document.querySelector(".thread")?.clientHeight ?? 0);
  await page.mouse.move(700, 300);
  for (const direction of [-1, 1]) {
    for (let turn = 0; turn < SCROLLS; turn++) {
      await page.mouse.wheel(0, (direction * height) / SCROLLS);
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
  }
}

async function answerCards(page: Page): Promise<void> {
  for (let answered = 1; answered <= ANSWERS; answered++) {
    await click(page, "textarea");
    await page.keyboard.type("Add a task\n");
    await click(page, "[data-state=armed] [data-answer=allow]");
    await until(page, "[data-tool=tasks_create][data-state=succeeded]", answered);
    await page.waitForFunction(() => !document.querySelector(".stop"), null, { polling: 30 });
  }
}

await withPage<Benchmarks>(new URL("./react/", import.meta.url), {}, async ({ page, remote }) => {
  await serveModel(page);
  await remote.seed(calls);
  await page.reload();
  // Playwright sets itself up in the page on first use, in a long task of its own.
  await until(page, "#app");
  await page.evaluate(() => {});

  const rows: string[][] = [];
  async function measure(name: string, work: () => Promise<unknown>): Promise<void> {
    const { took, longest, longestOnCpu } = await traceTasks(page, work);
    const met = verdict(`no task over ${LONG_TASK_MS} ms`, longest <= LONG_TASK_MS);
    rows.push([name, ms(took), ms(longest), ms(longestOnCpu), ...met]);
  }

  await measure(`Open ${count(calls)} calls, to the last row`, async () => {
    await remote.open();
    await until(page, ".tg-call", calls);
  });
  await measure("Scroll to the start and back", () => scroll(page));
  await measure(`Send ${ANSWERS} messages and allow their cards`, () => answerCards(page));

  await measure("Leave the conversation", async () => {
    await click(page, "a[href='#/']");
    await until(page, ".welcome");
  });

  await remote.fillTools(tools);
  await measure(`Open the settings with ${count(tools)} tools`, async () => {
    await click(page, "a[href='#/settings']");
    await until(page, ".tg-tool");
  });
  await measure("Search, show more, change a mode and a power", async () => {
    await click(page, "[type=search]");
    await page.keyboard.type("server_7");
    await until(page, ".tg-tool:first-child [aria-label*=server_7]");
    await click(page, ".tg-group > .tg-more");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("End");
    await until(page, ".tg-tool[data-mode=auto]");
    await click(page, ".tg-segments label:last-child");
    await until(page, ".tg-segments label:last-child :checked");
  });
  printTable(["The reference assistant", "Took", "Longest task", "On the CPU", "Target", ""], rows);
});
