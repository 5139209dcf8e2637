import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { expectAccessible } from "../accessible.ts";
import { modelServer, type Turn } from "./model-server.ts";
import type { openSite } from "./site.ts";

export const API_KEY = "sk-test-0123456789";

/** What a person does in one tab. */
export class Visitor {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get box() {
    return this.page.getByRole("textbox", { name: "Message" });
  }

  get card() {
    return this.page.locator(".tg-card");
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  link(name: string) {
    return this.page.getByRole("link", { name, exact: true });
  }

  /** Waits for text that is in view, and not only announced. */
  sees(text: string | RegExp) {
    return this.page
      .getByText(text)
      .and(this.page.locator(":not(.tg-unseen, .tg-unseen *)"))
      .first()
      .waitFor();
  }

  async cardFor(title: string | RegExp) {
    await this.page
      .getByRole("region", { name: title })
      .and(this.page.locator("[data-state=armed]"))
      .waitFor();
  }

  async answer(title: string | RegExp, answer: string) {
    await this.cardFor(title);
    await this.button(answer).click();
  }

  async say(text: string) {
    await this.box.fill(text);
    await this.page.locator(".send[aria-disabled=false]").waitFor();
    await this.box.press("Enter");
  }

  /** Reaches a control with Tab alone, and presses a key on it. */
  async keyTo(target: Locator, key = "Enter", tab = "Tab") {
    await target.waitFor();
    for (let tabs = 0; !(await target.evaluate((element) => element.matches(":focus"))); tabs++) {
      expect(tabs, "presses of Tab").toBeLessThan(80);
      await this.page.keyboard.press(tab);
    }
    // Tab may have left the window and come back, and a card then waits again.
    await target.and(this.page.locator(":not([aria-disabled=true])")).waitFor();
    await this.page.keyboard.press(key);
  }

  states() {
    return this.page.locator(".tg-row-state").allTextContents();
  }

  /** The titles in one of the app's tables. */
  stored(table: string): Promise<string[]> {
    return this.page.evaluate(`new Promise((resolve) => {
      indexedDB.open("toolgate-assistant").onsuccess = ({ target: { result: database } }) => {
        const keys = database.transaction("${table}").objectStore("${table}").getAllKeys();
        keys.onsuccess = () => resolve(keys.result);
        database.close();
      };
    })`);
  }

  expectAccessible() {
    return expectAccessible(this.page);
  }

  /** Starts a model on loopback, and connects it through the settings. */
  async connect(turns: Turn[], provider = "openai-compatible") {
    const server = await modelServer(turns);
    onTestFinished(server.close);
    await this.link("connect a model").click();
    await this.page.getByLabel("Provider").selectOption(provider);
    await this.page.getByLabel("Address").fill(server.url);
    await this.page.getByLabel("Model name").fill("claude-sonnet-4-5");
    await this.page.getByLabel("API key").fill(API_KEY);
    await this.button("Save").click();
    await this.link("New conversation").click();
    return server;
  }

  async allowPowers(...powers: string[]) {
    await this.link("Settings").click();
    for (const name of powers) {
      const group = this.page.getByRole("radiogroup", { name });
      await group.getByLabel("Always allow").click();
      await group.getByRole("radio", { name: "Always allow", checked: true }).waitFor();
    }
    await this.link("New conversation").click();
  }

  async secondTab() {
    const page = await this.page.context().newPage();
    await page.goto(this.page.url());
    return new Visitor(page);
  }
}

/** A new browser profile. The test fails on a page error or a breach of the page's policy. */
export async function visit(
  site: Awaited<ReturnType<typeof openSite>>,
  options: BrowserContextOptions = {},
) {
  const context = await site.browser.newContext({ reducedMotion: "reduce", ...options });
  const faults: string[] = [];
  context.on("weberror", (fault) => faults.push(String(fault.error())));
  context.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(site.url);
  return new Visitor(page);
}
