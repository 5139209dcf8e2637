import assert from "node:assert/strict";
import { cp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { chromium, type Page } from "playwright-core";
import { preview } from "vite";
import { chromiumOptions } from "../chromium.ts";
import { run } from "./run.ts";

const POLICY = "default-src 'self'; object-src 'none'; require-trusted-types-for 'script'";
const PACKAGES = [
  "vite",
  "react",
  "react-dom",
  "@xstate/react",
  "@types/react",
  "@types/react-dom",
];
const PAGES = { build: { rolldownOptions: { input: ["index.html", "quick-start.html"] } } };
const TYPE_CHECK =
  "--noEmit --strict --jsx react-jsx --module preserve --target es2023 --types vite/client";

async function buildApp(app: string): Promise<void> {
  await run(app, "npm", "install", ...PACKAGES);
  await cp("examples/react-app", app, { recursive: true });
  await cp("examples/quick-start.ts", join(app, "quick-start.ts"));
  const script = '<script type="module" src="./quick-start.ts"></script>';
  await writeFile(join(app, "quick-start.html"), script);
  await writeFile(join(app, "vite.config.js"), `export default ${JSON.stringify(PAGES)};`);
  const tsc = resolve("node_modules/.bin/tsc");
  await run(app, tsc, ...TYPE_CHECK.split(" "), "main.tsx", "quick-start.ts");
  await run(app, "npm", "exec", "--no", "vite", "build");
}

async function tryApp(page: Page, address: string): Promise<void> {
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  const declined = page.waitForEvent("console", (line) => /TALOS_TOOL_DECLINED/.test(line.text()));
  await page.goto(`${address}quick-start.html`);
  await declined;

  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", ({ violatedDirective }) =>
      reportError(new Error(`Blocked by ${violatedDirective}`)),
    ),
  );
  await page.goto(address);
  const allow = page.getByRole("button", { name: "Allow", exact: true });
  await page.getByRole("button", { name: "Propose a call" }).click();
  await allow.waitFor();
  await page.reload();
  await allow.waitFor();
  assert.equal(await page.evaluate(() => localStorage.note), undefined);
  await allow.click();
  await page.waitForFunction(() => localStorage.note === "Buy milk");
  assert.deepEqual(faults, []);
}

/** The quick start and a card that survives a reload, in a new Vite React app under a strict CSP. */
export async function checkInBrowser(app: string): Promise<void> {
  await buildApp(app);
  const server = await preview({
    root: app,
    logLevel: "error",
    preview: { host: "127.0.0.1", port: 0, headers: { "Content-Security-Policy": POLICY } },
  });
  const browser = await chromium.launch(chromiumOptions());
  try {
    await tryApp(await browser.newPage(), server.resolvedUrls?.local[0] as string);
  } finally {
    await browser.close();
    await server.close();
  }
}
