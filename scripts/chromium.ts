import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** Playwright launch options for the Chromium named by `CHROMIUM`, or else the one on PATH. */
export function chromiumOptions(): { executablePath: string; args: string[] } {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? [...onPath, MAC_CHROME].find(existsSync);
  if (!executablePath) {
    throw new Error("Chromium was not found. Install it, or set CHROMIUM to its path.");
  }
  return {
    executablePath,
    args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
  };
}
