import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { chromiumOptions } from "../../scripts/chromium.ts";
import { serveInspector } from "../../src/cli/inspect.ts";
import { expectAccessible } from "../ui/accessible.ts";
import { sampleChat, sampleLog } from "../ui/inspector/sample.ts";

const PATIENT = { timeout: 20_000 };
const outDir = mkdtempSync(join(tmpdir(), "toolgate-inspector-"));
let browser: Browser;
let log: string;

beforeAll(async () => {
  const config = new URL("../../ui/inspector/page/vite.config.ts", import.meta.url);
  await build({ configFile: fileURLToPath(config), logLevel: "error", build: { outDir } });
  [browser, log] = await Promise.all([chromium.launch(chromiumOptions()), sampleLog()]);
});
afterAll(async () => {
  await browser?.close();
  rmSync(outDir, { recursive: true });
});

/** Every test also checks that the page logs no error and asks only its own server. */
async function open(text = log, hash = "") {
  const { url, server } = await serveInspector(text, { page: outDir });
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, permissions });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    server.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url + hash);
  await page.locator(".tgi-verdict[data-tone]").waitFor();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const position = async () => Number(await page.getByLabel("Position").inputValue());
  const current = page.locator('.tgi-state[data-standing="current"]').last();
  return { page, button, position, state: () => current.getAttribute("data-state") };
}

test("finds a call by its rule, steps through it by keyboard, and links to the position", async () => {
  const { page, button, position, state } = await open();
  await page.getByLabel("Filter by rule").selectOption({ label: "trifecta (2)" });
  await page.locator(".tgi-tool").first().click();
  expect(await state()).toBe("declined");
  await page.keyboard.press("ArrowLeft");
  expect(await state()).toBe("consent.asking.waiting");
  expect(await page.getByLabel("What flowed into it").innerText()).toMatch(
    /read_notes.*read_page/s,
  );
  const asked = await position();

  await button("Copy link").click();
  await button("Copied").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.getByLabel("Position").press("Home");
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("ArrowRight");
  expect(await position()).toBe(11);
  await page.waitForURL(/at=11/);
  await page.goto(link);
  await expect.poll(position, PATIENT).toBe(asked);
  await page.reload();
  expect(await state()).toBe("consent.asking.waiting");
  expect(await page.locator(".tgi-tool").count()).toBe(2);
  await page.locator(".tgi-workbench:focus").waitFor();
  await page.keyboard.press("ArrowDown");
  expect(await state()).toBe("consent.asking.pending");
});

test("as the browser sets them, no texts of a chart overlap, and all are in sight", async () => {
  const { page, button } = await open();
  for (const machine of ["Call", "Conversation", "Vault"]) {
    await button(machine).click();
    const frame = (await page.locator(".tgi-chart").boundingBox())!;
    const texts = await page
      .locator(".tgi-chart text")
      .evaluateAll((all) =>
        all.map((each) => ({ name: each.textContent, ...each.getBoundingClientRect().toJSON() })),
      );
    expect(texts.length).toBeGreaterThan(10);
    // A line's box is a little taller than its letters.
    const touch = (a, b) =>
      a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    const clashes = texts.flatMap((a, index) => texts.slice(index + 1).filter((b) => touch(a, b)));
    expect(clashes).toEqual([]);
    const outside = ({ left, right, top, bottom }) =>
      left < frame.x ||
      right > frame.x + frame.width ||
      top < frame.y ||
      bottom > frame.y + frame.height;
    expect(texts.filter(outside)).toEqual([]);
  }
});

test("each panel is accessible: light and wide, then dark on a phone", async () => {
  const { page, button } = await open(log, "#at=39");
  for (const tab of ["Why", "State", "Event", "What if", "Audit"]) {
    await button(tab).press("Enter");
    await expectAccessible(page);
  }
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 320, height: 640 });
  await button("Why").press("Enter");
  await expectAccessible(page);
});

test("the chart pans, zooms and fits", async () => {
  const { page, button } = await open();
  const box = async () => (await page.locator('[data-state="invalid"] rect').boundingBox())!;
  const start = await box();
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x - 100, start.y + 50, { steps: 3 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await box()).x - start.x), PATIENT).toBe(-100);
  await page.mouse.wheel(0, -300);
  await expect.poll(async () => (await box()).width, PATIENT).toBeGreaterThan(start.width * 1.5);
  await button("Fit").click();
  expect(await box()).toEqual(start);
});

test("what-if names the calls that differ, and log text stays text", async () => {
  const { page, button } = await open(log, "#tab=what-if");
  await page.getByLabel("Power read").selectOption({ label: "deny" });
  await page.getByText("4 decisions would differ").waitFor();
  expect(await page.locator(".tgi-row[data-differs]").count()).toBe(4);
  await button("Why").click();
  await page.locator(".tgi-tool", { hasText: "read_page" }).click();
  expect(await page.getByLabel("The model was told").innerText()).toContain("<b>bold</b>");
  expect(await page.locator("img").count()).toBe(0);
});

test("a long log that is cut short opens at a linked position, and scrolls", async () => {
  const { gate, chat } = await sampleChat();
  for (let turn = 0; turn < 10; turn++)
    await chat.run(
      Array.from({ length: 20 }, (_, index) => ({ id: `${turn}.${index}`, name: "clock" })),
    );
  // Past a megabyte, the page shows the start before it loads the rest.
  await chat.userMessage("word ".repeat(250_000));
  const text = await gate.export("trip");
  await gate.close();
  const { page, position } = await open(text.slice(0, -50), "#at=1500");
  expect(await page.getByRole("alert").innerText()).toMatch(/Reading stopped at line \d+/);
  expect(await position()).toBe(1500);
  const list = (await page.locator(".tgi-rows").boundingBox())!;
  const row = (await page.locator('.tgi-row[aria-current="true"]').boundingBox())!;
  expect(row.y >= list.y && row.y < list.y + list.height).toBe(true);
  expect(await page.locator(".tgi-row").count()).toBeLessThan(40);
  await page.locator(".tgi-rows").evaluate((rows) => rows.scrollTo(0, 0));
  await page.getByText("When does the museum open?").waitFor();
  expect(await position()).toBe(1500);
});
