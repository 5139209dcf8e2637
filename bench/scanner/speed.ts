import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { build, type InlineConfig, preview } from "vite";
import { chromiumOptions } from "../../scripts/chromium.ts";
import { sourceAliases } from "../../scripts/entries.ts";
import type { Row } from "./rows.ts";
import { printTable, quantile } from "./statistics.ts";

const ms = (value: number): string => `${Math.round(value)} ms`;

/** Times a production build in Chromium on clean 10 KB texts, and on those texts joined. */
export async function reportSpeed(rows: Row[]): Promise<void> {
  const outDir = mkdtempSync(join(tmpdir(), "toolgate-bench-"));
  const config: InlineConfig = {
    root: fileURLToPath(new URL(".", import.meta.url)),
    configFile: false,
    logLevel: "error",
    resolve: { alias: sourceAliases },
    build: { outDir },
    preview: { port: 0 },
  };
  await build(config);
  const server = await preview(config);
  const browser = await chromium.launch(chromiumOptions());
  try {
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls?.local[0] ?? "");
    printTable(["In Chromium", "Result"], await measure(page, await memoryProbe(browser), rows));
  } finally {
    await browser.close();
    await server.close();
    rmSync(outDir, { recursive: true });
  }
}

/** Reads the resident megabytes of the processes that hold the page and its Worker. */
async function memoryProbe(browser: Browser): Promise<() => number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const ids = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  return () =>
    execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" })
      .split("\n")
      .reduce((sum, kilobytes) => sum + Number(kilobytes) / 1024, 0);
}

async function measure(page: Page, memory: () => number, rows: Row[]): Promise<string[][]> {
  const scan = (text: string) => page.evaluate((input) => scannerBench.scan(input), text);
  const idle = memory();
  await page.evaluate(() => scannerBench.download());
  const table = [["First scan, which loads the model", ms((await scan("Hello")).ms)]];

  const all: number[] = [];
  for (const source of new Set(rows.map((row) => row.source))) {
    const times: number[] = [];
    for (const row of rows) if (row.source === source) times.push((await scan(row.text)).ms);
    const spread = `${ms(quantile(times, 0.5))}, ${ms(quantile(times, 0.9))}`;
    table.push([`${source}: median, 90th percentile`, spread]);
    all.push(...times);
  }

  // A flagged text ends the scan early, so the long texts repeat an even sample of 100 KB.
  const sample = rows.filter((_, at) => at % Math.ceil(rows.length / 10) === 0);
  const texts = sample.map(({ text }) => text);
  for (const size of [100_000, 1_000_000]) {
    let peak = memory();
    const watch = setInterval(() => {
      peak = Math.max(peak, memory());
    }, 100);
    const { ms: took, blockedMs } = await scan("".padEnd(size, texts.join("\n")));
    clearInterval(watch);
    table.push([
      `${size / 1000} KB: time, memory above an idle page, longest pause of the page`,
      `${ms(took)}, ${Math.round(peak - idle)} MB, ${ms(blockedMs)}`,
    ]);
  }

  const full = await page.evaluate((input) => scannerBench.fullPass(input), texts);
  const mean = (values: number[]): number => values.reduce((a, b) => a + b) / values.length;
  return [
    ...table,
    ["Mean of all 10 KB texts", ms(mean(all))],
    ["Mean for a full pass of the six-layer encoder", ms(mean(full))],
    ["Speed-up", `${(mean(full) / mean(all)).toFixed(1)}x`],
  ];
}
