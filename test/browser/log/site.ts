import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BrowserContext, chromium, type Page } from "playwright-core";
import { build, preview } from "vite";
import { chromiumOptions } from "../../../scripts/chromium.ts";

/** Builds and serves the test page, and keeps the record of what its tools did. */
export async function startSite() {
  const folder = await mkdtemp(join(tmpdir(), "toolgate-log-"));
  const config = {
    root: import.meta.dirname,
    configFile: false,
    logLevel: "error",
    build: { outDir: join(folder, "site"), minify: false },
    preview: { port: 0, host: "127.0.0.1" },
  } as const;
  await build(config);
  const server = await preview(config);
  const url = server.resolvedUrls!.local[0]!;
  const runs: [database: string, callId: string][] = [];
  const runsIn = (database: string) =>
    runs.filter(([name]) => name === database).map(([, id]) => id);
  const stops = new Map<string, () => void>();
  const contexts = new Set<BrowserContext>();

  return {
    origin: new URL(url).origin,
    runsIn,
    /** Resolves when the tab on this database reaches its `stopAt`. */
    stopped: (database: string) => new Promise<void>((resolve) => stops.set(database, resolve)),

    /** A browser whose profile is on disk, and is the same for the same name. */
    async launch(profile: string): Promise<BrowserContext> {
      const context = await chromium.launchPersistentContext(
        join(folder, profile),
        chromiumOptions(),
      );
      contexts.add(context);
      context.on("close", () => contexts.delete(context));
      await context.exposeFunction("act", (name, id) => runs.push([name, id]));
      await context.exposeFunction("happened", (name, id) => runsIn(name).includes(id));
      await context.exposeFunction("stopHere", (name) => stops.get(name)?.());
      return context;
    },

    async newPage(context: BrowserContext): Promise<Page> {
      const page = await context.newPage();
      await page.goto(url);
      return page;
    },

    async stop(): Promise<void> {
      await Promise.all([...contexts].map((context) => context.close()));
      await server.close();
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Returns the function that ends this browser and its children with SIGKILL. */
export async function killerOf(context: BrowserContext): Promise<() => Promise<void>> {
  const session = await context.browser()!.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const { id } = processInfo.find(({ type }) => type === "browser")!;
  return async () => {
    const closed = context.waitForEvent("close");
    // Playwright starts each browser as the leader of its own process group.
    process.kill(-id, "SIGKILL");
    await closed;
  };
}
