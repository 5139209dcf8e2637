import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { chromium, type Page } from "playwright-core";
import { createGate, defineTool, type LogEvent, memoryStore } from "toolgate";
import { writeLog } from "toolgate/machines";
import { build } from "vite";
import * as z from "zod";
import { chromiumOptions } from "../scripts/chromium.ts";
import { serveInspector } from "../src/cli/inspect.ts";
import { median } from "./support/statistics.ts";
import { count, ms, printTable, verdict } from "./support/table.ts";

const OPENINGS = 3;
const SEEKS = 100;

/** Reads, trifecta cards, writes and unknown tools, played through a real gate. */
async function recordedEvents(atLeast: number): Promise<LogEvent[]> {
  const tools = ["notes_list", "web_read", "notes_create", "send_email"].map((name) =>
    defineTool({
      name,
      parameters: z.object({ text: z.string() }),
      execute: ({ text }) => `${name}: ${text}. `.repeat(10),
    }),
  );
  const gate = await createGate({ tools, store: memoryStore() });
  await gate.settings.setPower("read", "allow");
  const chat = await gate.conversation("long");
  chat.subscribe(() => {
    const [card] = chat.cards();
    if (card) void chat.answer(card.id, "allow");
  });
  const names = [...tools.map(({ name }) => name), "no_such_tool"];
  const exchange = async (turn: number): Promise<void> => {
    await chat.userMessage(`Request number ${turn}`);
    await chat.run(
      names.map((name) => ({ id: `${turn} ${name}`, name, arguments: { text: `item ${turn}` } })),
    );
  };
  let events: LogEvent[] = [];
  for (let turn = 0; events.length < atLeast; events = await chat.events()) {
    const more = turn === 0 ? 10 : ((atLeast - events.length) * turn) / events.length;
    for (const last = turn + more; turn < last; turn++) await exchange(turn);
  }
  await gate.close();
  return events;
}

/** Runs in the page: the time since navigation of the frame that first shows each selector. */
function watchFor(selectors: string[]): void {
  const shown = selectors.map(
    (selector) =>
      new Promise((resolve) => {
        const look = (): unknown =>
          document.querySelector(selector)
            ? setTimeout(() => resolve(performance.now()))
            : requestAnimationFrame(look);
        look();
      }),
  );
  Reflect.set(globalThis, "shown", shown);
}

/** Runs in the page: for each position, the time from the scrubber's input to the end of its frame. */
async function timeSeeks(positions: number[]): Promise<number[]> {
  const scrubber = document.querySelector("input[type=range]") as HTMLInputElement;
  const times: number[] = [];
  for (const position of positions) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    // Past React's own setter, as a drag is.
    Reflect.set(HTMLInputElement.prototype, "value", String(position), scrubber);
    scrubber.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve));
    times.push(performance.now() - start);
    if (document.querySelector(".tgi-position b")?.textContent !== String(position))
      throw new Error(`The inspector did not reach event ${position}.`);
  }
  return times;
}

async function measure(page: Page, url: string, length: number): Promise<string[][]> {
  // tsx names inner functions with a helper that the page lacks.
  await page.addInitScript("globalThis.__name = (value) => value");
  await page.addInitScript(watchFor, [".tgi-row", ".tgi-verdict[data-tone=good]"]);
  const shownAt = (index: number): Promise<number> => page.evaluate(`shown[${index}]`);
  const firstScreens: number[] = [];
  for (let opening = 0; opening < OPENINGS; opening++) {
    await page.goto("about:blank");
    await page.goto(url);
    firstScreens.push(await shownAt(0));
  }
  const first = median(firstScreens);
  const rows = [
    [`First screen, median of ${OPENINGS}`, ms(first), ...verdict("1,000 ms", first <= 1_000)],
    ["All read, checked and audited", ms(await shownAt(1))],
  ];
  for (const tab of ["Why", "State"]) {
    await page.getByRole("button", { name: tab, exact: true }).click();
    // Steps of the golden ratio jump far and cover the log evenly.
    const positions = Array.from({ length: SEEKS }, (_, index) =>
      Math.floor((((index + 1) * 0.618_034) % 1) * length),
    );
    const times = await page.evaluate(timeSeeks, [...positions, length, 0]);
    const slowest = Math.max(...times);
    rows.push(
      [`Seek, ${tab} panel, median`, ms(median(times))],
      [
        `Seek, ${tab} panel, slowest of ${times.length}`,
        ms(slowest),
        ...verdict("50 ms", slowest < 50),
      ],
    );
  }
  return rows;
}

const { values } = parseArgs({ options: { events: { type: "string", default: "100000" } } });
const events = await recordedEvents(Number(values.events));
const log = writeLog({ id: "long", redacted: false, events });
const outDir = mkdtempSync(join(tmpdir(), "toolgate-inspector-"));
const configFile = fileURLToPath(new URL("../ui/inspector/page/vite.config.ts", import.meta.url));
await build({ configFile, logLevel: "error", build: { outDir } });
const { url, server } = await serveInspector(log, { page: outDir });
rmSync(outDir, { recursive: true });
const browser = await chromium.launch(chromiumOptions());
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const rows = await measure(page, url, events.length);
  console.log(
    `Chromium ${browser.version()}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}\n`,
  );
  printTable(
    [
      `Inspector: ${count(events.length)} events, ${count(log.length / 1e6)} MB`,
      "Measured",
      "Target",
      "",
    ],
    rows,
  );
} finally {
  await browser.close();
  server.close();
}
