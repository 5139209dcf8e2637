import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** The Chromium named by `CHROMIUM`, else one on PATH, else the one that Playwright downloaded. */
export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return (
    process.env.CHROMIUM ?? [...onPath, MAC_CHROME, chromium.executablePath()].find(existsSync)
  );
}

/** Launch options for Playwright. */
export function chromiumOptions(): { executablePath: string; args: string[] } {
  const executablePath = findChromium();
  if (!executablePath) {
    throw new Error("Chromium was not found. Install it, or set CHROMIUM to its path.");
  }
  return {
    executablePath,
    args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
  };
}
