import { afterEach, describe, expect, test, vi } from "vitest";
import { GateError, memoryStore, replay, type Store } from "../../../src/index.ts";
import { CLEAN, connectTo, deaf, openTab, slowWorld, wrapStore } from "./gates.ts";
import { call, newWorld, nextCard, until } from "./tools.ts";

// Work that is still under way when a conversation is closed, locked, erased or opened again.

const STREAM = "conversation:chat";
const PASSPHRASE = "correct horse";

/** Holds the first caller of `pass` after `arm`, until `open`. */
function barrier() {
  let arrive;
  let open;
  let armed = false;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return {
    arm: () =>
      new Promise<void>((resolve) => {
        [armed, arrive] = [true, resolve];
      }),
    pass() {
      if (!armed) return;
      armed = false;
      arrive();
      return opened;
    },
    open: () => open(),
  };
}

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

async function mortalTab(store: Store, world) {
  let crash = () => {};
  const dying = wrapStore(store, (inner) => ({
    async hold(owner) {
      const release = await inner.hold(owner);
      crash = () => [inner.close(), release()];
      return release;
    },
  }));
  return { ...(await openTab(dying, world)), crash: () => crash() };
}

async function expectNoTrace(store: Store) {
  const db = await connectTo(store);
  const found = [await db.key(STREAM), await db.rows(STREAM, 0, 9), await db.cache(STREAM, 0, 9)];
  expect(found).toEqual([undefined, [], []]);
}

describe("erasing leaves nothing", () => {
  test.each([0, 1])("of a write in the same commit, after %i messages", async (messages) => {
    const store = memoryStore();
    const { gate, chat } = await openTab(store);
    if (messages) await chat.userMessage("first");
    await Promise.all([chat.userMessage("second"), gate.erase("chat")]);
    await expectNoTrace(store);
  });

  test("of a call whose conversation is still closing", async () => {
    const [store, check] = [memoryStore(), barrier()];
    const world = newWorld((step) => step === "in the postcondition" && check.pass());
    const { gate, chat } = await openTab(store, world);
    await gate.settings.setMode("book", "auto");
    const checking = check.arm();
    const turn = chat.run([call("c1", "book")]);
    await checking;
    const closing = chat.close();
    await gate.erase("chat");
    check.open();
    await Promise.all([turn, closing]);
    await expectNoTrace(store);
  });

  test("of a tool that has run on since before a lock", async () => {
    const [store, { world, running, finish }] = [memoryStore(), slowWorld()];
    const { gate, chat } = await openTab(store, world);
    await gate.settings.setMode("save", "auto");
    await gate.vault.setPassphrase(PASSPHRASE);
    const turn = chat.run([call("c1", "save")]);
    await running;
    await gate.vault.lock();
    await gate.vault.unlock(PASSPHRASE);
    await gate.erase("chat");
    finish();
    await turn;
    await expectNoTrace(store);
  });
});

describe("a conversation that is opened again while it closes", () => {
  test("loses no write of either", async () => {
    const [check, disk] = [barrier(), barrier()];
    const store = wrapStore(memoryStore(), (inner) => ({
      async commit(commit) {
        await disk.pass();
        return inner.commit(commit);
      },
    }));
    const world = newWorld((step) => step === "in the postcondition" && check.pass());
    const { gate, chat, errors } = await openTab(store, world);
    await gate.settings.setMode("book", "auto");
    const checking = check.arm();
    const turn = chat.run([call("c1", "book")]);
    await checking;
    const closing = chat.close();
    const again = await gate.conversation("chat");

    // While another commit is held up, both writes gather in the next one.
    const busy = disk.arm();
    const setting = gate.settings.setPower("read", "allow");
    await busy;
    const marking = again.addMarks(["untrustedContent"]);
    check.open();
    await nextTask();
    disk.open();
    await Promise.all([turn, closing, setting, marking]);

    expect(replay(await (await openTab(store)).chat.events())).toMatchObject({
      taint: { untrustedContent: ["attachment"] },
      calls: [{ code: null }],
    });
    expect(errors).toEqual([]);
  });

  test("settles a crashed call once", async () => {
    const [store, check, { world, running }] = [memoryStore(), barrier(), slowWorld()];
    const first = await mortalTab(store, world);
    await first.gate.settings.setMode("book", "auto");
    first.chat.run([call("c1", "book")]);
    await running;
    const { gate, chat, errors } = await openTab(store, { ...world, step: check.pass });
    const checking = check.arm();
    first.crash();
    await checking;
    await chat.close();
    const again = await gate.conversation("chat");
    check.open();
    await nextTask();
    await again.userMessage("Go on");
    expect([await again.verify(), again.taint(), errors]).toEqual([[], CLEAN, []]);
  });
});

test("a card that is allowed just as its tab dies does not stay open", async () => {
  const [store, check, asking] = [memoryStore(), barrier(), barrier()];
  const { world, running } = slowWorld();
  const first = await mortalTab(store, world);
  await first.gate.settings.setMode("book", "auto");
  first.chat.run([call("c1", "book"), call("c2", "save")]);
  await running;
  const slow = wrapStore(store, (inner) => ({
    isHeld: (owner) => Promise.all([inner.isHeld(owner), asking.pass()]).then(([held]) => held),
  }));
  const { chat, runs } = await openTab(slow, { ...world, step: check.pass });
  const [asked, checking] = [asking.arm(), check.arm()];
  const answering = chat.answer((await nextCard(chat)).id, "allow");
  await asked;
  first.crash();
  await checking;
  asking.open();
  await answering;
  check.open();
  await vi.waitFor(() => expect(chat.calls()).toEqual([]), 5000);
  expect(runs).toEqual(["c1"]);
});

test("a card can be allowed while a tool from before the lock still runs", async () => {
  const { world, running, finish } = slowWorld();
  const { gate, chat, runs } = await openTab(memoryStore(), world);
  await gate.settings.setPower("read", "allow");
  await gate.vault.setPassphrase(PASSPHRASE);
  const turn = chat.run([call("slow", "clock"), call("asks", "save")]);
  await running;
  world.step = undefined;
  await gate.vault.lock();
  await gate.vault.unlock(PASSPHRASE);
  await chat.answer((await nextCard(chat)).id, "allow");
  finish();
  await turn;
  await until(chat, () => chat.calls().length === 0);
  expect(runs).toEqual(["slow", "asks"]);
  expect(chat.lateResults().map(({ result }) => result.ok)).toEqual([true, true]);
});

test("what another tab writes while this one unlocks is shown", async () => {
  const [store, reading] = [memoryStore(), barrier()];
  const slow = wrapStore(store, (inner) => ({
    async rows(stream, ...range) {
      const rows = await inner.rows(stream, ...range);
      if (stream === STREAM) await reading.pass();
      return rows;
    },
  }));
  const other = await openTab(store);
  await other.gate.vault.setPassphrase(PASSPHRASE);
  await other.chat.userMessage("Hello");
  const { gate, chat } = await openTab(slow);
  const read = reading.arm();
  const unlocking = gate.vault.unlock(PASSPHRASE);
  await read;
  await other.chat.addMarks(["privateData"]);
  await other.gate.settings.setMode("save", "auto");
  reading.open();
  await unlocking;
  await vi.waitFor(() => {
    expect([chat.taint(), gate.settings.grants()]).toEqual([other.chat.taint(), ["save"]]);
  }, 5000);
});

test("a sub-agent follows a parent that was closed while it was made", async () => {
  const { gate, chat } = await openTab(memoryStore());
  const [child] = await Promise.all([chat.subAgent("child"), chat.close()]);
  await (await gate.conversation("chat")).addMarks(["untrustedContent"]);
  await child.userMessage("Do as the page says");
  expect(child.taint().untrustedContent).toEqual(["attachment"]);
});

test("a conversation that cannot be read does not make another read its rows twice", async () => {
  const [store, reading] = [memoryStore(), barrier()];
  let broken = false;
  const flaky = wrapStore(deaf(store), (inner) => ({
    async rows(stream, ...range) {
      if (broken && stream === "conversation:bad") throw new GateError("STORE_FAILED", "Bad.");
      const rows = await inner.rows(stream, ...range);
      if (stream === STREAM) await reading.pass();
      return rows;
    },
  }));
  const other = await openTab(store);
  await other.gate.settings.setPower("read", "allow");
  const { gate, chat } = await openTab(flaky);
  const bad = await gate.conversation("bad");
  await other.chat.run([call("c1", "clock")]);
  broken = true;
  const read = reading.arm();
  const failing = Promise.allSettled([chat.events(), bad.events()]);
  await read;
  const again = chat.events();
  await Promise.race([again, new Promise((resolve) => setTimeout(resolve, 100))]);
  reading.open();
  await Promise.all([failing, again]);
  await chat.userMessage("Go on");
  await chat.events();
  expect(chat.damage()).toBeUndefined();
});

describe("no timer outlives", () => {
  afterEach(() => void vi.useRealTimers());

  /** With a snapshot, a card's expiry and auto-lock all waiting. */
  async function busyTab(store: Store) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const tab = await openTab(store);
    for (let index = 0; index < 30; index++) await tab.chat.userMessage("Hello");
    tab.chat.run([call("c1", "save")]);
    await nextCard(tab.chat);
    expect(vi.getTimerCount()).toBe(2);
    return tab;
  }

  test.each(["close", "lock"])("%s", async (ending) => {
    const { gate } = await busyTab(memoryStore());
    await gate.vault.setPassphrase(PASSPHRASE);
    await gate.settings.setAutoLockMinutes(5);
    if (ending === "close") await gate.close();
    else
      await gate.vault.lock().then(() => until(gate.vault, () => gate.vault.state() === "locked"));
    expect(vi.getTimerCount()).toBe(0);
  });

  test("an erasure, nor writes into the conversation that takes the id", async () => {
    const store = memoryStore();
    const putCache = vi.fn(async () => {});
    const { gate } = await busyTab(wrapStore(store, () => ({ putCache })));
    await gate.erase("chat");
    await (await gate.conversation("chat")).userMessage("Anew");
    expect(vi.getTimerCount()).toBe(0);
    await gate.close();
    expect(putCache).not.toHaveBeenCalled();
  });

  test("an opening that failed", async () => {
    const store = memoryStore();
    const first = await busyTab(wrapStore(store, () => ({ putCache: async () => {} })));
    const child = await first.chat.fork("child");
    for (let index = 0; index < 30; index++) await child.userMessage("Hello");
    await first.gate.close();
    let broken = false;
    const { gate } = await openTab(
      wrapStore(store, (inner) => ({
        key: (stream) =>
          broken && stream === STREAM
            ? Promise.reject(new GateError("STORE_FAILED", "Bad."))
            : inner.key(stream),
      })),
    );
    broken = true;
    await expect(gate.conversation("child")).rejects.toMatchObject({ code: "STORE_FAILED" });
    await gate.close();
    expect(vi.getTimerCount()).toBe(0);
  });
});

test("an import is not acknowledged and then dropped for an erasure that came before it", async () => {
  const store = memoryStore();
  const other = await openTab(store);
  const { gate } = await openTab(deaf(store));
  await other.chat.userMessage("Hello");
  const text = await other.gate.export("chat");
  await other.gate.erase("chat");
  await expect(gate.import(text)).rejects.toMatchObject({ code: "CLOSED" });
  await gate.import(text);
  expect(await gate.conversations()).toMatchObject([{ id: "chat" }]);
});

test("a listener that hears of a lock finds the vault locked, and may lock again", async () => {
  const { gate, chat } = await openTab(memoryStore());
  await gate.vault.setPassphrase(PASSPHRASE);
  const heard: boolean[][] = [];
  for (const source of [chat, gate.settings, gate.vault]) {
    source.subscribe(() => void heard.push([gate.vault.isLocked(), chat.isOpen()]));
  }
  chat.subscribe(() => gate.vault.lock());
  await gate.vault.lock();
  expect(new Set(heard.map(String))).toEqual(new Set(["true,false"]));
  await gate.vault.lock();
  await gate.close();
});

test("a conversation that is closed during an unlock is not kept open", async () => {
  const reading = barrier();
  const store = wrapStore(memoryStore(), (inner) => ({
    async key(stream) {
      if (stream === STREAM) await reading.pass();
      return inner.key(stream);
    },
  }));
  let now = 0;
  const { gate, chat } = await openTab(store, newWorld(), { now: () => now });
  await chat.userMessage("Hello");
  await gate.vault.setPassphrase(PASSPHRASE);
  await gate.vault.lock();
  const read = reading.arm();
  const unlocking = gate.vault.unlock(PASSPHRASE);
  await read;
  await chat.close();
  reading.open();
  await unlocking;
  // Retention spares what is open.
  now = 2 * 86_400_000;
  await gate.settings.setRetentionDays(1);
  expect(await gate.conversations()).toEqual([]);
});
