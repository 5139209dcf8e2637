import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createGate, type GateError, indexedDbStore } from "../../../src/index.ts";
import { deaf, openTab, slowWorld } from "../../src/log/gates.ts";
import { call, nextCard, outcomeOf } from "../../src/log/tools.ts";
import { openRaw, readAll, settled, withTable } from "./raw.ts";

function newDatabase() {
  const name = crypto.randomUUID();
  return { name, store: indexedDbStore({ name }) };
}

/** The arguments of every transaction that writes rows from now on. */
function watchWrites() {
  const spy = vi.spyOn(IDBDatabase.prototype, "transaction");
  onTestFinished(() => spy.mockRestore());
  return () =>
    spy.mock.calls.filter(([tables, mode]) => mode === "readwrite" && tables.includes("rows"));
}

describe("transactions", () => {
  const hundred = Array.from({ length: 100 }, (_, index) => call(`c${index}`, "clock"));

  test("an unasked call costs two strict ones, and a call with a card three", async () => {
    const { gate, chat } = await openTab(newDatabase().store);
    await gate.settings.setPower("read", "allow");
    const writes = watchWrites();
    await chat.run([call("c1", "clock")]);
    expect(writes()).toHaveLength(2);
    const turn = chat.run([call("c2", "save")]);
    await chat.answer((await nextCard(chat)).id, "allow");
    await turn;
    expect(writes().map(([, , options]) => options?.durability)).toEqual(Array(5).fill("strict"));
  });

  test.each(["one turn", "separate turns", "separate conversations"])(
    "100 concurrent calls in %s take at most 4",
    async (spread) => {
      const { gate, chat, runs } = await openTab(newDatabase().store);
      await gate.settings.setPower("read", "allow");
      const chats = await Promise.all(
        hundred.map(({ id }) => (spread.endsWith("conversations") ? gate.conversation(id) : chat)),
      );
      const writes = watchWrites();
      const results =
        spread === "one turn"
          ? await chat.run(hundred)
          : (await Promise.all(hundred.map((each, index) => chats[index]!.run([each])))).flat();
      expect(results).toMatchObject(hundred.map(({ id }) => ({ output: id })));
      expect(runs).toHaveLength(100);
      expect(writes().length).toBeLessThanOrEqual(4);
    },
  );
});

describe("at rest", () => {
  const textOf = (tables) =>
    JSON.stringify(tables, (_, value) =>
      value instanceof Uint8Array ? new TextDecoder("latin1").decode(value) : value,
    );

  test("no table holds a message, argument, result, tool name or setting in the clear", async () => {
    const { name, store } = newDatabase();
    const { gate, chat } = await openTab(store);
    await gate.settings.setMode("inbox", "auto");
    await chat.userMessage("canary@example.com");
    await chat.run([call("canary-id", "inbox", { text: "canary ".repeat(200_000) })]);
    await vi.waitFor(async () => expect((await readAll(name)).cache).not.toEqual([]), 20_000);
    const tables = await readAll(name);
    expect(Object.keys(tables)).toEqual(["cache", "keys", "rows", "vault"]);
    expect(textOf(tables)).toContain("conversation:chat");
    expect(/canary|inbox|call\.proposed|modes\.chosen/.test(textOf(tables))).toBe(false);
    expect(tables.vault![0].deviceKey.extractable).toBe(false);
  });

  test("with a passphrase, no key is stored, and a wrong one changes nothing", async () => {
    const { name, store } = newDatabase();
    const first = await openTab(store);
    await first.chat.addMarks(["privateData"]);
    await first.gate.vault.setPassphrase("canary passphrase");
    await first.gate.close();
    const tables = await readAll(name);
    expect(textOf(tables)).not.toMatch(/deviceKey|canary/);

    const { gate, chat, runs } = await openTab(store);
    await expect(gate.vault.unlock("wrong")).rejects.toMatchObject({ code: "WRONG_PASSPHRASE" });
    expect(await outcomeOf(chat, call("c1", "clock"))).toBe("TALOS_DB_KEY_LOCKED");
    expect([runs, await readAll(name)]).toEqual([[], tables]);
    await gate.vault.unlock("canary passphrase");
    expect(chat.taint()).toEqual({ privateData: ["attachment"], untrustedContent: false });
  });

  test("an erased conversation leaves no key, row, cache or name", async () => {
    const { name, store } = newDatabase();
    const { gate, chat } = await openTab(store);
    await chat.userMessage("long ".repeat(300_000));
    await vi.waitFor(async () => expect((await readAll(name)).cache).not.toEqual([]), 20_000);
    await gate.erase("chat");
    expect(textOf(await readAll(name))).not.toContain("conversation:");
  });
});

describe("under a running gate", () => {
  /** Rejects if a connection keeps the request waiting. */
  const unblocked = (request: IDBOpenDBRequest) =>
    new Promise((resolve, reject) => {
      request.onblocked = () => reject(new Error("The gate blocked the request."));
      settled(request).then((db) => resolve(db?.close()), reject);
    });

  test.each([
    ["deleted", (name) => indexedDB.deleteDatabase(name)],
    ["upgraded", (name) => indexedDB.open(name, 20)],
  ])("a database can be %s: the app is told, and nothing more runs", async (word, request) => {
    const { name, store } = newDatabase();
    const { world, running, finish } = slowWorld();
    const { gate, chat, errors, runs } = await openTab(store, world);
    await gate.settings.setMode("save", "auto");
    await chat.addMarks(["untrustedContent"]);
    const turn = chat.run([call("running", "save"), call("waiting", "send")]);
    const card = await nextCard(chat);
    await running;

    await unblocked(request(name));
    const unavailable = { code: "STORE_UNAVAILABLE" };
    expect(errors[0]).toMatchObject({ ...unavailable, message: expect.stringContaining(word) });
    finish();
    expect(await outcomeOf(chat, call("next", "save"))).toBe("TALOS_DB_WRITE_FAILED");
    await expect(chat.answer(card.id, "allow")).rejects.toMatchObject(unavailable);
    await expect(gate.conversation("another")).rejects.toMatchObject(unavailable);
    expect(chat.taint().untrustedContent).toEqual(["attachment"]);
    await gate.close();
    expect(await turn).toMatchObject([{ code: "TALOS_TOOL_EFFECT_UNKNOWN" }, { ok: false }]);
    expect(runs).toEqual(["running"]);
  });

  test("a page that comes back from the back/forward cache goes on, up to date", async () => {
    const { store } = newDatabase();
    const { gate, chat } = await openTab(deaf(store));
    await gate.settings.setMode("save", "auto");
    await gate.settings.setMode("clock", "auto");
    dispatchEvent(new PageTransitionEvent("pagehide", { persisted: true }));
    await (await openTab(store)).gate.settings.revoke("save");
    dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
    expect(await outcomeOf(chat, call("c1", "clock"))).toBe("ok");
    expect(await outcomeOf(chat, call("c2", "save"))).toBe("card");
  });
});

describe("opening", () => {
  const refusal = (store) =>
    createGate({ store }).then(
      (gate) => gate.close(),
      (error) => error,
    );

  test("a blocked upgrade is reported, and goes on once the other connection closes", async () => {
    const { name, store } = newDatabase();
    const blocker = await openRaw(name, 1);
    const errors: GateError[] = [];
    const opening = openTab(store, undefined, { onError: (error) => errors.push(error) });
    await vi.waitFor(() => expect(errors[0]?.code).toBe("STORE_BLOCKED"), 20_000);
    blocker.close();
    expect(await outcomeOf((await opening).chat, call("c1", "save"))).toBe("card");
  });

  test("tabs that open a new database together share one master key", async () => {
    const { store } = newDatabase();
    const tabs = await Promise.all([1, 2, 3, 4].map(() => openTab(store)));
    await Promise.all(tabs.map(({ chat }, index) => chat.userMessage(`from ${index}`)));
    for (const { chat, errors } of tabs) {
      const messages = (await chat.events()).filter(({ type }) => type === "message.received");
      expect([messages.length, errors]).toEqual([4, []]);
    }
  });

  test("a newer database is refused, and left as it is", async () => {
    const { name, store } = newDatabase();
    (await openRaw(name, 20, (db) => db.createObjectStore("future"))).close();
    expect(await refusal(store)).toMatchObject({
      code: "NEWER_FORMAT",
      message: expect.stringMatching(/version 2.*Upgrade toolgate/),
    });
    expect(await readAll(name)).toEqual({ future: [] });
  });

  test("a newer vault record is refused", async () => {
    const { name, store } = newDatabase();
    await (await openTab(store)).gate.close();
    await withTable(name, "vault", (vault) => vault.put({ format: 2, revision: 2 }, 1));
    expect(await refusal(store)).toMatchObject({ code: "NEWER_FORMAT" });
  });

  test.each([1, 10])("the app's own database, at version %i, is left as it is", async (version) => {
    const { name, store } = newDatabase();
    (await openRaw(name, version, (db) => db.createObjectStore("notes").put("mine", 1))).close();
    const refused = await refusal(store);
    expect(await readAll(name)).toEqual({ notes: ["mine"] });
    expect(refused).toMatchObject({ code: "STORE_UNAVAILABLE" });
  });
});
