import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, type Page } from "playwright-core";
import { build, type InlineConfig, mergeConfig, preview } from "vite";
import { chromiumOptions } from "../../scripts/chromium.ts";
import { sourceAliases } from "../../scripts/entries.ts";
import type { Probes } from "./in-page.ts";
import { reportProfile } from "./profile.ts";

/** Beside the checkout, because the system's temporary folder may be in memory. */
const SCRATCH = fileURLToPath(new URL("../../node_modules/.cache", import.meta.url));

const HEADERS = {
  "Content-Security-Policy": "connect-src 'self' blob: data:",
  // An isolated page gets a clock with steps of 5 µs in place of 100 µs.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

export interface BenchPage<Functions> {
  page: Page;
  /** The functions that the page gave to `expose`. Arguments and results must be plain data. */
  remote: Functions;
}

export interface PageOptions {
  /** Records what the page wraps in `profiled`, and leaves the build unminified. */
  profile?: boolean;
  vite?: InlineConfig;
}

/**
 * Builds `root/index.html` for production, serves it on loopback and opens it in Chromium. The
 * browser's profile is on disk: in a private window, IndexedDB lives in memory.
 */
export async function withPage<Functions extends object>(
  root: URL,
  { profile = false, vite = {} }: PageOptions,
  use: (bench: BenchPage<Functions>) => Promise<void>,
): Promise<void> {
  mkdirSync(SCRATCH, { recursive: true });
  const scratch = mkdtempSync(join(SCRATCH, "bench-"));
  const config: InlineConfig = mergeConfig(vite, {
    root: fileURLToPath(root),
    configFile: false,
    logLevel: "error",
    resolve: { alias: sourceAliases },
    build: { outDir: join(scratch, "site"), minify: !profile },
    preview: { host: "127.0.0.1", port: 0, headers: HEADERS },
  } satisfies InlineConfig);
  const cleanUps: (() => unknown)[] = [() => rmSync(scratch, { recursive: true })];
  try {
    await build(config);
    const server = await preview(config);
    cleanUps.push(() => server.close());
    const context = await chromium.launchPersistentContext(
      join(scratch, "profile"),
      chromiumOptions(),
    );
    cleanUps.push(() => context.close());
    const page = await context.newPage();
    page.on("pageerror", (error) => console.error(error));
    await lendProbes(page, profile);
    await page.goto(server.resolvedUrls?.local[0] as string);
    console.log(
      `Chromium ${context.browser()?.version()}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}\n`,
    );
    await use({ page, remote: remoteOf(page) });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}

function remoteOf<Functions extends object>(page: Page): Functions {
  return new Proxy({} as Functions, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        page.evaluate(([key, input]) => Reflect.get(globalThis, "benchmarks")[key](...input), [
          name,
          args,
        ] as const),
  });
}

async function lendProbes(page: Page, profile: boolean): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  const probes: Probes = {
    async heapUsed() {
      await devtools.send("HeapProfiler.collectGarbage");
      const { usedSize, backingStorageSize } = await devtools.send("Runtime.getHeapUsage");
      return usedSize + backingStorageSize;
    },
    async startProfile() {
      if (!profile) return;
      await devtools.send("Profiler.enable");
      await devtools.send("Profiler.setSamplingInterval", { interval: 200 });
      await devtools.send("Profiler.start");
    },
    async stopProfile(name) {
      if (profile) reportProfile(name, (await devtools.send("Profiler.stop")).profile);
    },
  };
  for (const [name, probe] of Object.entries(probes)) await page.exposeFunction(name, probe);
}
