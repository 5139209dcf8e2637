import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { chromiumOptions } from "../../../scripts/chromium.ts";

/** The assistant, built and served on loopback under its Content-Security-Policy, and a browser. */
export async function openSite() {
  const outDir = await mkdtemp(join(tmpdir(), "toolgate-assistant-"));
  const config = {
    configFile: "ui/assistant/vite.config.ts",
    logLevel: "error",
    build: {
      outDir,
      reportCompressedSize: false,
      rolldownOptions: {
        input: ["ui/assistant/index.html", "test/ui/assistant/replay-in-page.ts"].map((file) =>
          resolve(file),
        ),
        output: { entryFileNames: "[name].js" },
      },
    },
    preview: { host: "127.0.0.1", port: 0 },
  } as const;
  const [browser] = await Promise.all([chromium.launch(chromiumOptions()), build(config)]);
  const server = await preview(config);
  return {
    url: server.resolvedUrls!.local[0]!,
    browser,
    async close() {
      await Promise.all([browser.close(), server.close()]);
      await rm(outDir, { recursive: true });
    },
  };
}
