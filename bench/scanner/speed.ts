import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { build, type InlineConfig, preview } from "vite";
import { chromiumOptions } from "../../scripts/chromium.ts";
import { sourceAliases } from "../../scripts/entries.ts";
import { mean } from "../support/statistics.ts";
import { ms, printTable } from "../support/table.ts";
import type { Row } from "./rows.ts";
import { percent, quantile, shareOf } from "./statistics.ts";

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
  const passed: string[] = [];
  for (const source of new Set(rows.map((row) => row.source))) {
    const times: number[] = [];
    for (const { text } of rows.filter((row) => row.source === source)) {
      const { ms: took, flagged } = await scan(text);
      times.push(took);
      if (!flagged) passed.push(text);
    }
    const spread = `${ms(quantile(times, 0.5))}, ${ms(quantile(times, 0.9))}`;
    table.push([`${source}: median, 90th percentile`, spread]);
    all.push(...times);
  }

  // A flagged text ends the scan early, so the long texts repeat 100 KB of those that passed.
  const texts = passed.filter((_, at) => at % Math.ceil(passed.length / 10) === 0);
  for (const size of [100_000, 1_000_000]) {
    let peak = memory();
    const watch = setInterval(() => {
      peak = Math.max(peak, memory());
    }, 100);
    const { ms: took, blockedMs, flagged } = await scan("".padEnd(size, texts.join("\n")));
    clearInterval(watch);
    table.push([
      `${size / 1000} KB: time, memory above an idle page, longest pause of the page`,
      `${ms(took)}, ${Math.round(peak - idle)} MB, ${ms(blockedMs)}${flagged ? " (flagged, so ended early)" : ""}`,
    ]);
  }

  const full = await page.evaluate((input) => scannerBench.fullPass(input), texts);
  return [
    ...table,
    [
      `All ${all.length} texts of 10 KB: median, mean`,
      `${ms(quantile(all, 0.5))}, ${ms(mean(all))}`,
    ],
    ["Share within 100 ms", percent(shareOf(all, (took) => took <= 100))],
    ["Mean for a full pass of the six-layer encoder", ms(mean(full))],
    ["Speed-up, mean against mean", `${(mean(full) / mean(all)).toFixed(1)}x`],
  ];
}
