import { afterEach, describe, expect, test, vi } from "vitest";
import { DEFAULT_SETTINGS } from "../../catalog/settings.ts";
import { memoryStore } from "../../src/index.ts";
import { connectTo, deaf, openTab, slowWorld, wrapStore } from "./log/gates.ts";
import { call, newWorld, nextCard, outcomeOf, until, viewOf } from "./log/tools.ts";

const PASSPHRASE = "correct horse";
const WRONG = { code: "WRONG_PASSPHRASE" };
const MINUTE = 60_000;

async function protectedTab(world = newWorld(), options = {}) {
  const store = memoryStore();
  const tab = await openTab(store, world, options);
  await tab.gate.settings.setPower("read", "allow");
  await tab.gate.vault.setPassphrase(PASSPHRASE);
  return { ...tab, store, vault: tab.gate.vault };
}

afterEach(() => vi.useRealTimers());

describe("the passphrase", () => {
  test("without one, the log is open and cannot be locked", async () => {
    const { vault } = (await openTab(memoryStore())).gate;
    await expect(vault.lock()).rejects.toThrow(/Set one first/);
    for (const bad of ["", undefined, 5])
      await expect(vault.setPassphrase(bad as any)).rejects.toThrow(/must be text/);
    expect([vault.state(), vault.isLocked()]).toEqual(["deviceKey", false]);
  });

  test("with one, a gate starts locked, and only that passphrase opens it", async () => {
    const { store, chat } = await protectedTab();
    await chat.run([call("c1", "inbox")]);
    const later = await openTab(store);
    const states = [later.gate.vault.state()];
    later.gate.vault.subscribe(() => states.push(later.gate.vault.state()));
    await expect(later.gate.vault.unlock("Correct horse")).rejects.toMatchObject(WRONG);
    await later.gate.vault.unlock(PASSPHRASE);
    expect(states.slice(0, 5).join()).toBe("locked,unlocking,locked,unlocking,unlocked");
    expect(viewOf(later.chat)).toEqual(viewOf(chat));
  });

  test("a wrong one is refused even when the log is already open", async () => {
    const { vault } = await protectedTab();
    await expect(vault.unlock("wrong")).rejects.toMatchObject(WRONG);
    await vault.unlock(PASSPHRASE);
    expect(vault.state()).toBe("unlocked");
  });

  test("changing it needs the current one, retires it, and rewrites no row", async () => {
    const { store, chat, vault } = await protectedTab();
    await chat.userMessage("hello");
    const db = await connectTo(store);
    const rows = await db.rows("conversation:chat", 1, 10);
    await expect(vault.setPassphrase("new")).rejects.toMatchObject(WRONG);
    await expect(vault.setPassphrase(null, { current: "wrong" })).rejects.toMatchObject(WRONG);
    await vault.setPassphrase("caf\u00e9", { current: PASSPHRASE });
    await vault.lock();
    await expect(vault.unlock(PASSPHRASE)).rejects.toMatchObject(WRONG);
    // The same word, as another keyboard composes it.
    await vault.unlock("cafe\u0301");
    expect([await chat.verify(), await db.rows("conversation:chat", 1, 10)]).toEqual([[], rows]);
  });

  test("setting and removing it reach the other tabs", async () => {
    const store = memoryStore();
    const [{ vault }, { vault: other }] = [
      (await openTab(store)).gate,
      (await openTab(store)).gate,
    ];
    await vault.setPassphrase(PASSPHRASE);
    await until(other, () => other.state() === "unlocked");
    const locked = (await openTab(store)).gate.vault;
    await vault.setPassphrase(null, { current: PASSPHRASE });
    for (const each of [vault, other, locked])
      await until(each, () => each.state() === "deviceKey");
    expect((await openTab(store)).gate.vault.isLocked()).toBe(false);
  });

  test("of two tabs that set one at once, one is told that it failed", async () => {
    const store = memoryStore();
    const tabs = [await openTab(store), await openTab(store)];
    const tries = await Promise.allSettled(
      tabs.map(({ gate }, index) => gate.vault.setPassphrase(`phrase ${index}`)),
    );
    const statuses = tries.map(({ status }) => status);
    expect(statuses.toSorted()).toEqual(["fulfilled", "rejected"]);
    await (await openTab(store)).gate.vault.unlock(`phrase ${statuses.indexOf("fulfilled")}`);
  });

  test.each([0, 1.5, 2 ** 31, "many"])("a record with %s iterations is damage", async (count) => {
    const record = {
      format: 1,
      revision: 1,
      wrapped: new Uint8Array(76),
      salt: new Uint8Array(16),
    };
    const store = wrapStore(memoryStore(), () => ({
      vault: async () => ({ ...record, iterations: count as number }),
    }));
    await expect(openTab(store).then(() => "opened")).rejects.toMatchObject({
      code: "LOG_DAMAGED",
    });
  });
});

describe("the lock", () => {
  test("hides everything at once, refuses all work, and loses nothing", async () => {
    const { gate, chat, vault, runs } = await protectedTab();
    await gate.settings.setMode("book", "auto");
    await chat.userMessage("canary");
    await chat.run([call("canary-1", "inbox")]);
    const exported = await gate.export("chat");
    const turn = chat.run([call("canary-2", "save")]);
    const card = await nextCard(chat);
    const before = viewOf(chat);
    const reading = Promise.allSettled([chat.events(), gate.export("chat"), gate.conversations()]);

    const locking = vault.lock();
    expect(vault.isLocked()).toBe(true);
    expect(JSON.stringify([viewOf(chat), chat.taint(), chat.lastMessage()])).not.toContain(
      "canary",
    );
    expect([chat.lastMessage(), gate.settings.get()]).toEqual([undefined, DEFAULT_SETTINGS]);
    expect(Object.values(chat.taint())).not.toContain(false);
    await locking;
    expect(await reading).toMatchObject(Array(3).fill({ reason: { code: "LOCKED" } }));
    expect(await turn).toMatchObject([{ code: "TALOS_TOOL_AWAITING_AUTHORIZATION" }]);
    for (const refused of [call("c3", "clock"), call("canary-1", "inbox")])
      expect(await outcomeOf(chat, refused)).toBe("TALOS_DB_KEY_LOCKED");
    for (const attempt of [
      () => chat.events(),
      () => chat.verify(),
      () => chat.answer(card.id, "allow"),
      () => chat.userMessage("hello"),
      () => chat.addMarks(["privateData"]),
      () => chat.takeLateResults(),
      () => chat.fork("fork"),
      () => gate.conversations(),
      () => gate.export("chat"),
      () => gate.import(exported, { id: "copy" }),
      () => gate.erase("chat"),
      () => gate.settings.setPower("write", "allow"),
      () => vault.setPassphrase(null, { current: PASSPHRASE }),
    ]) {
      await expect(attempt(), String(attempt)).rejects.toMatchObject({ code: "LOCKED" });
    }

    await vault.unlock(PASSPHRASE);
    expect(viewOf(chat)).toEqual(before);
    await chat.answer(card.id, "allow");
    expect(runs).toEqual(["canary-1", "canary-2"]);
  });

  test.each(["before", "after"])(
    "a running tool that finishes %s the unlock keeps its outcome and its marks",
    async (when) => {
      const { world, running, finish } = slowWorld();
      const { chat, vault, runs } = await protectedTab(world);
      const turn = chat.run([call("c1", "inbox", { text: "secret" })]);
      await running;
      await vault.lock();
      expect(vault.state()).toBe("locking");
      if (when === "after") await vault.unlock(PASSPHRASE);
      finish();
      expect(await turn).toMatchObject([{ code: "TALOS_TOOL_RESULT_WITHHELD" }]);
      if (when === "before") {
        await until(vault, () => vault.state() === "locked");
        expect(chat.lateResults()).toEqual([]);
        await vault.unlock(PASSPHRASE);
      }
      await until(chat, () => chat.lateResults().length > 0);
      expect(await chat.takeLateResults()).toMatchObject([{ result: { output: "secret" } }]);
      expect([chat.taint().privateData, runs, await chat.verify()]).toEqual([["c1"], ["c1"], []]);
    },
  );

  test("falls in every tab, while unlocking opens only one", async () => {
    const { store, vault } = await protectedTab();
    const other = await openTab(store);
    await other.gate.vault.unlock(PASSPHRASE);
    await vault.lock();
    await until(other.gate.vault, other.gate.vault.isLocked);
    await vault.unlock(PASSPHRASE);
    expect(await outcomeOf(other.chat, call("c1", "clock"))).toBe("TALOS_DB_KEY_LOCKED");
  });

  test("works in a tab that has not heard of the passphrase", async () => {
    const store = memoryStore();
    const { vault } = (await openTab(deaf(store))).gate;
    await (await openTab(store)).gate.vault.setPassphrase(PASSPHRASE);
    await vault.lock();
    expect(vault.isLocked()).toBe(true);
  });

  test("wins over an unlock that is under way", async () => {
    const { vault, chat } = await protectedTab();
    await vault.lock();
    await Promise.all([vault.unlock(PASSPHRASE), vault.lock()]);
    expect(await outcomeOf(chat, call("c1", "clock"))).toBe("TALOS_DB_KEY_LOCKED");
  });

  test("after the gate is closed, the vault says so", async () => {
    const { gate, vault } = await protectedTab();
    await gate.close();
    for (const attempt of [vault.lock(), vault.unlock(PASSPHRASE), vault.setPassphrase("new")])
      await expect(attempt).rejects.toMatchObject({ code: "CLOSED" });
  });
});

describe("auto-lock", () => {
  async function idleTab(minutes: number) {
    const tab = await protectedTab();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
    await tab.gate.settings.setAutoLockMinutes(minutes);
    return tab;
  }

  test("is put off by the person, and not by the model", async () => {
    const { chat, vault } = await idleTab(5);
    for (const activity of [() => chat.userMessage("hello"), () => vault.touch()]) {
      vi.advanceTimersByTime(4 * MINUTE);
      await activity();
    }
    vi.advanceTimersByTime(4 * MINUTE);
    expect(await outcomeOf(chat, call("c1", "clock"))).toBe("ok");
    vi.advanceTimersByTime(MINUTE);
    expect(vault.isLocked()).toBe(true);
  });

  test("starts again with each unlock, and can be switched off", async () => {
    const { gate, vault } = await idleTab(5);
    vi.advanceTimersByTime(5 * MINUTE);
    await vault.unlock(PASSPHRASE);
    vi.advanceTimersByTime(5 * MINUTE);
    expect(vault.isLocked()).toBe(true);
    await vault.unlock(PASSPHRASE);
    await gate.settings.setAutoLockMinutes(null);
    vi.advanceTimersByTime(60 * MINUTE);
    expect(vault.isLocked()).toBe(false);
  });

  test.each([
    ["within seconds", () => vi.advanceTimersByTime(5000)],
    ["before a touch can put it off", (vault) => vault.touch()],
  ])("counts the time that a device slept, and falls %s", async (_, wake) => {
    const { vault } = await idleTab(30);
    vi.setSystemTime(Date.now() + 8 * 60 * MINUTE);
    wake(vault);
    expect(vault.isLocked()).toBe(true);
  });
});
