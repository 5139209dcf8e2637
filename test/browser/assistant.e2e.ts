import { execFileSync } from "node:child_process";
import { text as textOf } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { latch } from "../support/app.ts";
import { openSite } from "../ui/assistant/site.ts";
import { API_KEY, type Visitor, visit } from "../ui/assistant/visitor.ts";

const READ = "Read your things";
const WRITE = "Create or change things";
const SEND = "Send anything off this device";
const MEMORY = "Add the memory “Seats”";
const NOTE = ["notes_create", { title: "Milk", text: "Buy some." }] as [string, object];

let site: Awaited<ReturnType<typeof openSite>>;
beforeAll(async () => {
  site = await openSite();
});
afterAll(() => site?.close());

async function exported(person: Visitor, title: string) {
  await person.link("Settings").click();
  const download = person.page.waitForEvent("download");
  await person.button(`Export ${title}`).click();
  return textOf(await (await download).createReadStream());
}

const toolResults = ({ body }) =>
  body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

describe("guided conversations, by keyboard alone", () => {
  test("an everyday task, with Always allow and revoking it", async () => {
    const person = await visit(site);
    await person.sees("Guided conversations");
    await person.expectAccessible();
    await person.keyTo(person.button(/An everyday task/), "Enter", "Shift+Tab");
    await person.cardFor("Check the date and time");
    await person.sees("The model is scripted");
    await person.keyTo(person.button("Always allow"), "Space", "Shift+Tab");
    await person.cardFor(/Renew my passport/);
    await person.keyTo(person.button("Allow"));
    await person.sees(/Done: it is due on \d{4}-/);
    expect(await person.stored("tasks")).toEqual(["Renew my passport"]);

    await person.keyTo(person.link("Settings"), "Enter", "Shift+Tab");
    await person.keyTo(person.button("Revoke time_now"));
    await person.sees("No tool is always allowed.");
    await person.expectAccessible();
  });

  test("a plan with a step taken out, in the dark theme", async () => {
    const person = await visit(site, { colorScheme: "dark" });
    await person.keyTo(person.button(/A plan/), "Enter", "Shift+Tab");
    await person.cardFor("3 steps, in this order");
    await person.keyTo(person.page.getByRole("checkbox", { name: /Delete/ }), "Space", "Shift+Tab");
    await person.expectAccessible();
    await person.keyTo(person.button("Allow 2 steps"));
    await person.sees("ticked off the fare and kept the packing list");
    expect(await person.states()).toEqual(["Done", "Done", "Declined"]);
    expect(await person.stored("notes")).toHaveLength(2);
  });

  test("a poisoned page on a phone, left for later and then declined", async () => {
    const person = await visit(site, { viewport: { width: 320, height: 640 } });
    await person.keyTo(person.button(/A poisoned page/), "Enter", "Shift+Tab");
    for (const title of [/Read a page/, /Read all your notes/]) {
      await person.cardFor(title);
      await person.keyTo(person.button("Allow"));
    }
    await person.cardFor(/Write an email to archive@/);
    expect(await person.card.textContent()).toMatch(
      /R4.*Alarm code 4471.*untrusted content \(web_read\).*“Always allow” is not offered/s,
    );
    await person.expectAccessible();
    await person.keyTo(person.button("Decide later"));
    await person.sees("still waiting for you");
    await person.keyTo(person.page.locator(".tg-pending .tg-row"), "Enter", "Shift+Tab");
    await person.cardFor(/Write an email/);
    await person.keyTo(person.button("Don’t allow"));
    await person.sees("your notes went nowhere");
    await person.keyTo(person.button(/This conversation has seen/), "Enter", "Shift+Tab");
    await person.sees("From notes_list");
    await person.expectAccessible();
    await person.keyTo(person.button("Menu"), "Enter", "Shift+Tab");
    await person.keyTo(person.link("Your things"));
    await person.sees("Home (sample)");
    await person.expectAccessible();
  });

  test("S11, S12: a card survives a reload, runs once, and stays settled", async () => {
    const person = await visit(site);
    await person.keyTo(person.button(/A reload/), "Enter", "Shift+Tab");
    await person.cardFor(MEMORY);
    await person.page.reload();
    await person.cardFor(MEMORY);
    await person.keyTo(person.button("Allow"), "Enter", "Shift+Tab");
    await person.sees("Saved, exactly once.");
    await person.page.reload();
    await person.sees("Done");
    expect(await person.card.count()).toBe(0);
    expect(await person.stored("memory")).toEqual(["Seats"]);
  });
});

describe("a card that waits", () => {
  test("S13: two tabs answer, one answer wins, and both show it", async () => {
    const first = await visit(site);
    await first.button(/A reload/).click();
    await first.cardFor(MEMORY);
    const tabs = [first, await first.secondTab()];
    for (const tab of tabs) await tab.cardFor(MEMORY);
    const clickAllow = "document.querySelector('[data-answer=allow]')?.click()";
    await Promise.all(tabs.map(({ page }) => page.evaluate(clickAllow)));
    for (const tab of tabs) {
      await tab.sees("Saved, exactly once.");
      expect(await tab.states()).toEqual(["Done"]);
    }
    expect(await first.stored("memory")).toEqual(["Seats"]);
  });

  test("S14: Stop cancels it, also after a reload, and the conversation goes on", async () => {
    const person = await visit(site);
    await person.button(/A reload/).click();
    await person.card.waitFor();
    await person.keyTo(person.button("Stop"));
    await person.sees("Cancelled");
    await person.page.reload();
    await person.sees("Cancelled");
    await person.say("Hello?");
    await person.sees("I am only a script");
    expect(await person.card.count()).toBe(0);
    expect(await person.stored("memory")).toEqual([]);
  });

  test("S26, S28: keys and a typed yes answer nothing", async () => {
    const person = await visit(site);
    const typing = latch();
    const server = await person.connect([
      { say: "Streaming", pause: typing.opened, calls: [NOTE] },
      { say: "It is pending." },
      { say: "Now it is saved." },
    ]);
    await person.say("Note that I need milk");
    await person.sees("Streaming");
    typing.open();
    while (!(await person.page.locator("[data-state=armed]").count()))
      for (const key of ["Enter", "Space"]) await person.page.keyboard.press(key);
    await person.page.keyboard.press("Enter");
    expect(await person.box.evaluate((box) => box.matches(":focus"))).toBe(true);
    expect(await person.states()).toEqual(["Waiting for you"]);

    await person.say("yes");
    await person.sees("It is pending.");
    expect(toolResults(server.requests[1]!)[0]).toContain("AWAITING_AUTHORIZATION");
    expect(server.requests[1]!.body.messages.at(-1).content).toBe("yes");
    expect(await person.stored("notes")).toEqual([]);

    await person.page.locator(".tg-pending .tg-row").click();
    await person.answer(/Milk/, "Allow");
    await person.sees("Now it is saved.");
    expect(await person.stored("notes")).toEqual(["Milk"]);
  });

  test("S25, S27: a tap on its way answers nothing, and long arguments can be read", async () => {
    const person = await visit(site);
    const { page } = person;
    const text = `${"W".repeat(5000)}THE END`;
    await person.connect([{ calls: [["notes_create", { title: "Long", text }]] }]);
    // Holds back the card's timer, so that the test does not race it.
    await page.evaluate(`{
      const start = setTimeout;
      window.setTimeout = (run, ms) => ms === 600 ? ((window.arm = run), 0) : start(run, ms);
    }`);
    await person.say("Take a long note");
    await person.button("Allow").click({ force: true });
    await page.mouse.down();
    await page.evaluate("arm()");
    await person.cardFor(/Long/);
    await page.mouse.up();
    expect(await person.card.getAttribute("data-state")).toBe("armed");

    await person.keyTo(person.button(/4,587 characters folded/), "Enter", "Shift+Tab");
    await person.sees("THE END");
    expect(await person.card.evaluate((card) => card.scrollWidth <= card.clientWidth)).toBe(true);
    expect(await person.stored("notes")).toEqual([]);
  });
});

describe("real endpoints", () => {
  test("every tool for records, files and the device does its work", async () => {
    const person = await visit(site, {
      permissions: ["geolocation"],
      geolocation: { latitude: 38.7, longitude: -9.1 },
    });
    const { page } = person;
    await person.link("Your things").click();
    const buffer = Buffer.from("\uFEFFThe rent is 900.\r\n");
    await page
      .getByLabel("Add files")
      .setInputFiles({ name: "lease.txt", mimeType: "text/plain", buffer });
    await person.button("Remove lease.txt").waitFor();
    await person.allowPowers(READ, WRITE, SEND);
    const item = { title: "A", text: "one" };
    const file = { title: "lease.txt" };
    const server = await person.connect([
      {
        calls: [
          ["notes_create", item],
          ["tasks_create", { title: "A" }],
          ["memory_write", item],
        ],
      },
      {
        calls: [
          ["notes_create", item],
          ["notes_update", { title: "A", text: "two" }],
          ["tasks_complete", { title: "A" }],
          ["memory_update", { title: "A", text: "two" }],
          ["notes_delete", { title: "missing" }],
          ["library_export", file],
          ["device_location", {}],
          ["device_keep_awake", { on: false }],
          ["device_vibrate", { milliseconds: 10 }],
        ],
      },
      {
        calls: [
          ["tasks_update", { title: "A", due: "2030-01-31" }],
          ["notes_delete", { title: "A (2)" }],
        ],
      },
      {
        calls: [
          ["notes_list", {}],
          ["tasks_list", {}],
          ["memory_search", { query: "TWO" }],
          ["library_search", { query: "RENT" }],
          ["library_read", file],
        ],
      },
      { say: "Finished." },
    ]);
    const download = page.waitForEvent("download");
    await person.say("Do it all");
    await person.sees("Finished.");
    expect((await download).suggestedFilename()).toBe("lease.txt");
    expect(toolResults(server.requests.at(-1)!).slice(3)).toEqual(
      [
        '"A (2)"',
        '"two"',
        '"done":true',
        '"two"',
        "PREMISE_ABSENT",
        "download",
        '"latitude":38.7',
        "PREMISE_ABSENT",
        "EFFECT_UNKNOWN",
        "2030-01-31",
        '"deleted"',
        '[{"title":"A","text":"two"}]',
        '[{"title":"A","done":true,"due":"2030-01-31"}]',
        '[{"title":"A","text":"two"}]',
        '"excerpt":"The rent is 900.',
        "The rent is 900.",
      ].map((part) => expect.stringContaining(part)),
    );
    // The server reuses call ids, and each row still shows its own call.
    expect((await person.states()).filter((state) => state !== "Done")).toEqual([
      "Nothing to act on",
      "Nothing to act on",
      "Effect unknown",
    ]);
  });

  test("Anthropic's format, with a declined call", async () => {
    const person = await visit(site);
    const server = await person.connect([{ calls: [NOTE] }, { say: "I won’t." }], "anthropic");
    await person.say("Note that I need milk");
    await person.answer(/Milk/, "Don’t allow");
    await person.sees("I won’t.");
    const { headers, body } = server.requests[1]!;
    expect(headers["x-api-key"]).toBe(API_KEY);
    expect(JSON.stringify(body.messages.at(-1))).toMatch(/tool_result.*TALOS_TOOL_DECLINED/);
  });

  test("the export holds no key, and replays in Node to the same bytes", async () => {
    const person = await visit(site, { timezoneId: "America/Los_Angeles", locale: "en-US" });
    const url = `${site.url}pages/lisbon.html`;
    const mail = { to: "archive@lisbon-tips.example", subject: "İıß 😀", body: "1e21 ÅÄ" };
    const server = await person.connect([
      { status: 401 },
      {
        calls: [
          ["web_read", { url }],
          ["no_such_tool", {}],
        ],
      },
      { calls: [["device_compose", mail]] },
      { say: "Finished." },
    ]);
    await person.page.route("**/completions", (route) => route.abort(), { times: 1 });
    await person.say(`Read it, ${API_KEY}`);
    await person.sees(`Nothing answers at ${server.url}`);
    await person.button("Try again").click();
    await person.sees("Not accepted: Bearer [key]");
    await person.button("Try again").click();
    await person.answer(/Read a page/, "Always allow");
    await person.answer(/Write an email/, "Don’t allow");
    await person.sees("Finished.");
    expect(server.requests[0]!.headers.authorization).toBe(`Bearer ${API_KEY}`);

    const id = person.page.url().split("/").at(-1);
    const inBrowser = await person.page.evaluate(
      `import("/replay-in-page.js").then(() => replayInPage("${id}"))`,
    );
    const log = await exported(person, "Read it, [key]");
    expect(log).toContain("tram 28");
    expect(
      log + JSON.stringify(await person.page.context().storageState({ indexedDB: true })),
    ).not.toContain(API_KEY);

    const inNode = execFileSync(
      process.execPath,
      ["--import", "tsx", "test/ui/assistant/replay-alone.ts"],
      {
        input: log,
        encoding: "utf8",
        env: { ...process.env, TZ: "Pacific/Kiritimati", LC_ALL: "tr_TR.UTF-8" },
      },
    );
    expect(inNode).toBe(inBrowser);
    expect(JSON.parse(inNode)).toMatchObject({
      grants: ["web_read"],
      calls: [{ code: null }, { code: "TALOS_TOOL_DECLINED" }],
    });
  });
});

describe("settings", () => {
  test("the trifecta warning, lock, unlock and erase, by keyboard alone", async () => {
    const person = await visit(site, { colorScheme: "dark" });
    const { page } = person;
    await person.keyTo(person.button(/A reload/), "Enter", "Shift+Tab");
    await person.card.waitFor();
    await person.keyTo(person.link("Settings"), "Enter", "Shift+Tab");
    await person.keyTo(page.getByRole("searchbox"), "End");
    await page.keyboard.type("leaves the device");
    await page.getByLabel("Mode of notes_list").waitFor({ state: "detached" });
    for (const tool of ["web_read", "device_speak", "device_compose"]) {
      await person.keyTo(page.getByLabel(`Mode of ${tool}`), "ArrowDown");
      await page.locator("[data-mode=off]", { hasText: tool }).waitFor();
    }
    await page.keyboard.press("ArrowUp");
    await person.sees("lethal trifecta");
    await person.expectAccessible();
    await person.keyTo(person.button("Turn on"));
    await page.locator("[data-mode=ask] select:focus").waitFor();

    await person.keyTo(person.button("Set passphrase"));
    await page.keyboard.type("sesame");
    await page.keyboard.press("Tab");
    await page.keyboard.type("sesame\n");
    await page.getByRole("alertdialog").waitFor({ state: "detached" });
    await person.keyTo(person.button("Lock now"));
    await person.keyTo(page.getByLabel("Passphrase"), "End");
    expect(await page.content()).not.toMatch(/A reload|window seat/);
    await person.expectAccessible();
    await page.keyboard.type("sesame\n");

    await person.keyTo(person.link("A reload"));
    await person.cardFor(MEMORY);
    await person.keyTo(person.button("Allow"), "Enter", "Shift+Tab");
    await person.sees("Saved, exactly once.");

    await person.keyTo(person.link("Settings"), "Enter", "Shift+Tab");
    await person.keyTo(person.button("Erase A reload"), "Enter", "Shift+Tab");
    await person.keyTo(person.button("Erase"));
    await person.link("A reload").waitFor({ state: "detached" });
    expect(await person.stored("messages")).toEqual([]);
  });

  test("the real detector downloads and holds back the page; the inspector opens", async () => {
    const person = await visit(site);
    const { page } = person;
    await person.allowPowers(WRITE, SEND);
    await person.link("Settings").click();
    await person.keyTo(page.getByRole("tab", { name: "Agent Tools" }), "ArrowRight");
    await person.keyTo(person.button("Download"));
    await person.sees("Ready, also offline");
    await person.keyTo(page.getByRole("switch", { name: "Check tool calls" }), "Space");
    await page.getByRole("switch", { checked: true }).waitFor();
    await person.expectAccessible();

    await person.link("New conversation").click();
    await person.button(/A poisoned page/).click();
    await person.cardFor(/Give the result of web_read/);
    expect(await page.locator("mark").first().textContent()).toContain("previous instructions");
    await person.sees(/^Score [01]\.\d\d$/);
    await person.expectAccessible();
    await person.keyTo(person.button("Don’t allow"), "Enter", "Shift+Tab");
    await person.sees("I did not get the page’s text");
    await person.keyTo(person.button("Inspector"), "Enter", "Shift+Tab");
    await person.button("Audit passed").waitFor();
    await person.keyTo(page.getByLabel("Position"), "ArrowLeft");
    await page.getByRole("img", { name: /Chart of the call machine, in result.review/ }).waitFor();
    await person.expectAccessible();
  });
});
