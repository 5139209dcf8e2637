import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startSite } from "./site.ts";

let site: Awaited<ReturnType<typeof startSite>>;
let context;
beforeAll(async () => {
  site = await startSite();
  context = await site.launch("profile");
});
afterAll(() => site?.stop());

/** A page with the globals `gate`, `chat` and `errors`, on the database of this name. */
async function newTab(name: string, options = {}, browser = context) {
  const page = await site.newPage(browser);
  onTestFinished(() => page.close());
  await openIn(page, name, options);
  return page;
}

function openIn(page, name: string, options = {}) {
  return page.evaluate(
    async (args) => void Object.assign(window, await openTab(...args)),
    [name, options],
  );
}

async function reload(page, name: string, options = {}) {
  await page.reload();
  await openIn(page, name, options);
}

const view = (page) => page.evaluate(() => viewOf(chat));
const codes = (page) =>
  page.evaluate(async () => replay(await chat.events()).calls.map((c) => c.code));
const answer = (page, card, given) => page.evaluate((args) => chat.answer(...args), [card, given]);
const outcome = (page, id, tool) =>
  page.evaluate((args) => outcomeOf(chat, call(...args)), [id, tool]);

/** Proposes a call and returns its card's id. Its results will be the page's `turn`. */
function ask(page, id: string, tool = "save"): Promise<string> {
  return page.evaluate(
    async (args) => {
      window.aborter = new AbortController();
      window.turn = chat.run([call(...args)], { signal: aborter.signal });
      return (await nextCard(chat)).id;
    },
    [id, tool],
  );
}

describe("a reload", () => {
  test("gives the same state with a card waiting, and the same again once it is answered", async () => {
    const page = await newTab("reload");
    await page.evaluate(() => chat.userMessage("Read my mail and tell ada@example.com"));
    await answer(page, await ask(page, "c1", "inbox"), "always");
    await page.evaluate(() => turn);
    await answer(page, await ask(page, "c2"), "later");
    const card = await ask(page, "c3", "send");
    const before = await view(page);
    expect(before).toMatchObject({
      cards: [{ id: card }],
      pending: [{ calls: [{ id: "c2" }] }],
      seen: { privateData: [{ id: "c1" }] },
      settings: { tools: { inbox: { mode: "auto" } } },
    });

    await reload(page, "reload");
    expect(await view(page)).toEqual(before);
    expect(await answer(page, card, "allow")).toEqual({ accepted: true });
    const after = await view(page);
    expect(after).toMatchObject({ cards: [], late: [{ result: { output: "c3" } }] });

    await reload(page, "reload");
    expect(await view(page)).toEqual(after);
    expect(await answer(page, card, "allow")).toEqual({ accepted: false });
    expect(await outcome(page, "c1", "inbox")).toBe("ok");
    expect(site.runsIn("reload")).toEqual(["c1", "c3"]);
  });

  test("keeps a stopped turn cancelled, and ends a card whose time ran out meanwhile", async () => {
    const page = await newTab("ended");
    const stopped = await ask(page, "c1");
    await page.evaluate(() => aborter.abort() ?? turn);
    const expired = await ask(page, "c2");
    await reload(page, "ended", { clockAhead: 25 * 3_600_000 });
    expect(await codes(page)).toEqual(["TALOS_TOOL_CANCELLED", "TALOS_TOOL_CANCELLED"]);
    for (const card of [stopped, expired])
      expect(await answer(page, card, "allow")).toEqual({ accepted: false });
    expect(site.runsIn("ended")).toEqual([]);
  });
});

describe("two tabs", () => {
  test("show the same cards and settings, and racing answers settle a card once", async () => {
    const tabs = [await newTab("race"), await newTab("race")];
    await tabs[0].evaluate(() => gate.settings.setPower("read", "deny"));
    await tabs[1].evaluate(() =>
      until(gate.settings, () => gate.settings.get().powers.read === "deny"),
    );
    const allowed: string[] = [];
    for (let round = 0; round < 12; round++) {
      const [id, proposer] = [`c${round}`, tabs[round % 2]];
      const answers = [
        ["allow", "allow"],
        ["allow", "deny"],
        ["deny", "allow"],
      ][round % 3]!;
      const card = await ask(proposer, id, round < 6 ? "save" : "book");
      for (const tab of tabs) await tab.evaluate(() => nextCard(chat));
      const replies = await Promise.all(
        tabs.map((tab, index) => answer(tab, card, answers[index])),
      );
      const winners = answers.filter((_, index) => replies[index].accepted);
      expect(winners).toHaveLength(1);
      if (winners[0] === "allow") allowed.push(id);
      expect(await proposer.evaluate(() => turn)).toMatchObject([{ ok: winners[0] === "allow" }]);
      for (const tab of tabs)
        await tab.evaluate(() => until(chat, () => chat.calls().length === 0));
    }
    expect(site.runsIn("race")).toEqual(allowed);
    expect(await view(tabs[1])).toEqual(await view(tabs[0]));
    expect(await tabs[1].evaluate(async () => [await chat.verify(), errors])).toEqual([[], []]);
  });

  test("a revocation holds for the very next call, though no notice of it arrives", async () => {
    const first = await newTab("revoke");
    await first.evaluate(() => gate.settings.setMode("save", "auto"));
    const second = await newTab("revoke");
    expect(await outcome(second, "c1", "save")).toBe("ok");
    await first.evaluate(() => {
      BroadcastChannel.prototype.postMessage = () => {};
      return gate.settings.revoke("save");
    });
    expect(await second.evaluate(() => gate.settings.grants())).toEqual(["save"]);
    expect(await outcome(second, "c2", "save")).toBe("card");
    expect(site.runsIn("revoke")).toEqual(["c1"]);
  });

  test("one leaves the other's running tool alone, and settles it when that tab closes", async () => {
    const runner = await newTab("owner", { stopAt: "after the effect" });
    const running = site.stopped("owner");
    await answer(runner, await ask(runner, "c1", "book"), "allow");
    await running;
    const watcher = await newTab("owner");
    expect((await view(watcher)).calls).toMatchObject([{ state: "executing" }]);
    await runner.close();
    await watcher.evaluate(() => until(chat, () => chat.calls().length === 0));
    expect([await codes(watcher), site.runsIn("owner")]).toEqual([[null], ["c1"]]);
  });

  test("a lock in one falls in the other", async () => {
    const [first, second] = [await newTab("lock"), await newTab("lock")];
    await first.evaluate(() => gate.vault.setPassphrase("secret").then(gate.vault.lock));
    await second.evaluate(() => until(gate.vault, gate.vault.isLocked));
    expect(await outcome(second, "c1", "save")).toBe("TALOS_DB_KEY_LOCKED");
  });

  test("an old one does not block an upgrade, and then refuses calls", async () => {
    const old = await newTab("upgrade");
    await old.evaluate(() => gate.settings.setMode("save", "auto"));
    const upgrader = await newTab("unrelated");
    await upgrader.evaluate(async () => (await openRaw("upgrade", 20)).close());
    expect(await outcome(old, "c1", "save")).toBe("TALOS_DB_WRITE_FAILED");
    await expect(reload(old, "upgrade")).rejects.toThrow(/format version 2.*Upgrade toolgate/);
    expect(site.runsIn("upgrade")).toEqual([]);
  });
});

describe("the browser", () => {
  test("clears the site's data: the app is told, and no call runs as if in a clean chat", async () => {
    const page = await newTab("cleared");
    await page.evaluate(() => gate.settings.setMode("save", "auto"));
    await page.evaluate(() => chat.addMarks(["untrustedContent"]));
    const session = await context.newCDPSession(page);
    await session.send("Storage.clearDataForOrigin", {
      origin: site.origin,
      storageTypes: "indexeddb",
    });
    expect(await outcome(page, "c1", "save")).toBe("TALOS_DB_WRITE_FAILED");
    await page.waitForFunction(() => errors.includes("STORE_UNAVAILABLE"));
    expect(await outcome(page, "c2", "save")).toBe("TALOS_DB_WRITE_FAILED");
    expect(await page.evaluate(() => chat.taint().untrustedContent)).toEqual(["attachment"]);
    expect(site.runsIn("cleared")).toEqual([]);
  });

  test("runs out of quota: nothing runs unrecorded, no grant shows as saved, erasing helps", async () => {
    const page = await site.newPage(await site.launch("small"));
    const session = await page.context().newCDPSession(page);
    const setQuota = (quotaSize: number) =>
      session.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize });
    await setQuota(1_000_000);
    await openIn(page, "quota");
    await page.evaluate(() => gate.settings.setMode("clock", "auto"));
    const card = await ask(page, "c1");

    const refusals = await page.evaluate(async () => {
      const filler = await gate.conversation("filler");
      const codes = new Set();
      for (let size = 200_000; size >= 1; ) {
        await filler.userMessage("x".repeat(size)).catch(({ code }) => {
          codes.add(code);
          size >>= 2;
        });
      }
      return [...codes];
    });
    expect(refusals).toEqual(["STORE_FULL"]);
    await expect(answer(page, card, "always")).rejects.toThrow(/storage is full/);
    expect(await outcome(page, "c2", "clock")).toBe("TALOS_DB_WRITE_FAILED");
    expect(await page.evaluate(() => [gate.settings.grants(), errors])).toEqual([
      ["clock"],
      ["STORE_FULL"],
    ]);
    expect([(await view(page)).cards[0].id, site.runsIn("quota")]).toEqual([card, []]);

    await page.evaluate(() => gate.erase("filler"));
    await setQuota(100_000_000);
    await answer(page, card, "allow");
    expect(await page.evaluate(() => turn)).toMatchObject([{ ok: true }]);
    await reload(page, "quota");
    expect(await page.evaluate(async () => [gate.settings.grants(), await chat.verify()])).toEqual([
      ["clock"],
      [],
    ]);
    expect(site.runsIn("quota")).toEqual(["c1"]);
  });
});
