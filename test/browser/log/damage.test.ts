import { describe, expect, test, vi } from "vitest";
import { indexedDbStore, readLogs, replay } from "../../../src/index.ts";
import { CLEAN, openTab } from "../../src/log/gates.ts";
import { call, nextCard, outcomeOf } from "../../src/log/tools.ts";
import { readTable, settled, withTable } from "./raw.ts";

const CHAT = "conversation:chat";
const TAINTED = { privateData: expect.any(Array), untrustedContent: expect.any(Array) };

const get = (rows: IDBObjectStore, stream: string, seq: number) => settled(rows.get([stream, seq]));

/** Each damages the row at `seq`, and no row before it. */
const DAMAGE: Record<string, (rows: IDBObjectStore, stream: string, seq: number) => unknown> = {
  async "an edited"(rows, stream, seq) {
    const row = await get(rows, stream, seq);
    row.data[row.data.length >> 1] ^= 1;
    rows.put(row);
  },
  async "a reordered"(rows, stream, seq) {
    const [first, second] = [await get(rows, stream, seq), await get(rows, stream, seq + 1)];
    rows.put({ ...first, data: second.data });
    rows.put({ ...second, data: first.data });
  },
  async "a swapped-in"(rows, stream, seq) {
    rows.put({ ...(await get(rows, "conversation:other", 1)), stream, seq });
  },
  "a removed": (rows, stream, seq) => rows.delete([stream, seq]),
  "a mistyped": (rows, stream, seq) => rows.put({ stream, seq, data: "text" }),
};

/** A clean "chat" of `rows` rows, an "other" beside it, and settings that allow and grant. */
async function prepare({ rows = 8, settingsRows = 8 } = {}) {
  const name = crypto.randomUUID();
  const store = indexedDbStore({ name });
  const { gate, chat } = await openTab(store);
  await gate.settings.setMode("send", "auto");
  for (let row = 1; row < settingsRows; row++) await gate.settings.setPower("read", "allow");
  for (let row = 0; row < rows; row++) await chat.userMessage(`message ${row}`);
  await (await gate.conversation("other")).userMessage("hello");
  if (Math.max(rows, settingsRows) > 200)
    await vi.waitFor(async () => expect(await readTable(name, "cache")).not.toEqual([]), 20_000);
  await gate.close();
  const tamper = (table: string, change) => withTable(name, table, change);
  return { store, tamper };
}

function reportOf(row: number) {
  return expect.objectContaining({
    code: "LOG_DAMAGED",
    message: expect.stringContaining(`Row ${row} of`),
  });
}

async function expectDistrusted({ gate, chat, errors, runs }, row: number) {
  expect(chat.damage()?.row).toBe(row);
  expect(errors).toContainEqual(reportOf(row));
  expect(chat.taint()).toEqual(TAINTED);
  expect(await outcomeOf(chat, call("c1", "send"))).toBe("card");
  const other = await gate.conversation("other");
  expect([other.taint(), other.damage()]).toEqual([CLEAN, undefined]);
  expect(await outcomeOf(other, call("o1", "send"))).toBe("ok");
  expect(runs).toEqual(["o1"]);
}

describe.each(Object.entries(DAMAGE))("%s row", (_, damage) => {
  test.each([1, 4])("at position %i taints its conversation, and only that", async (seq) => {
    const { store, tamper } = await prepare();
    await tamper("rows", (rows) => damage(rows, CHAT, seq));
    await expectDistrusted(await openTab(store), seq);
  });

  test("before a snapshot is found by verify, and stays found; after one, on opening", async () => {
    const { store, tamper } = await prepare({ rows: 206 });
    const original = await tamper("rows", (rows) => settled(rows.getAll()));
    await tamper("rows", (rows) => damage(rows, CHAT, 203));
    const after = await openTab(store);
    expect([after.chat.damage()?.row, after.chat.taint()]).toEqual([203, TAINTED]);
    await after.gate.close();

    await tamper("rows", (rows) => {
      for (const row of original) rows.put(row);
      return damage(rows, CHAT, 50);
    });
    const before = await openTab(store);
    expect((await before.chat.verify())[0]?.message).toMatch(/^Row 50 is damaged/);
    await before.gate.close();
    await expectDistrusted(await openTab(store), 50);
  });

  test("in the settings withdraws grants and allowed powers, which can be set again", async () => {
    const { store, tamper } = await prepare();
    await tamper("rows", (rows) => damage(rows, "settings", 4));
    const { gate, chat, errors } = await openTab(store);
    expect(errors).toContainEqual(reportOf(4));
    expect(gate.settings.grants()).toEqual([]);
    expect(await outcomeOf(chat, call("c1", "send"))).toBe("card");
    await gate.settings.setMode("book", "auto");
    await gate.close();
    expect((await openTab(store)).gate.settings.grants()).toEqual(["book"]);
  });
});

test.each(["an edited", "a removed"])(
  "%s revocation does not bring the grant back",
  async (how) => {
    for (const [settingsRows, later] of [
      [2, 1],
      [203, 1],
      [190, 15],
    ]) {
      const { store, tamper } = await prepare({ settingsRows });
      const { gate } = await openTab(store);
      await gate.settings.revoke("send");
      for (let row = 0; row < later; row++) await gate.settings.setProtection("standard");
      await gate.close();
      await tamper("rows", (rows) => DAMAGE[how]!(rows, "settings", settingsRows + 1));
      expect(await outcomeOf((await openTab(store)).chat, call("c1", "send"))).toBe("card");
    }
  },
);

test("an edited last row is noticed", async () => {
  const { store, tamper } = await prepare();
  await tamper("rows", (rows) => DAMAGE["an edited"]!(rows, CHAT, 8));
  await expectDistrusted(await openTab(store), 8);
});

test("a tail removed from under a snapshot is noticed", async () => {
  const { store, tamper } = await prepare({ rows: 206 });
  await tamper("rows", (rows) => rows.delete(IDBKeyRange.bound([CHAT, 200], [CHAT, Infinity])));
  await expectDistrusted(await openTab(store), 200);
});

test("a conversation whose key is there and whose rows are all gone is not clean", async () => {
  const { store, tamper } = await prepare();
  await tamper("rows", (rows) => rows.delete(IDBKeyRange.bound([CHAT, 0], [CHAT, Infinity])));
  const tab = await openTab(store);
  await expectDistrusted(tab, 1);
  await tab.gate.close();
  expect((await openTab(store)).chat.taint()).toEqual(TAINTED);
});

test.each(
  Object.entries({
    removed: (keys) => keys.delete(CHAT),
    edited: (keys) => keys.put({ stream: CHAT, wrapped: new Uint8Array(76) }),
    swapped: async (keys) =>
      keys.put({ ...(await settled<any>(keys.get("conversation:other"))), stream: CHAT }),
  }),
)("a %s key taints its conversation, which can go on", async (_, damage) => {
  const { store, tamper } = await prepare();
  await tamper("keys", damage);
  const tab = await openTab(store);
  await expectDistrusted(tab, 1);
  await tab.gate.close();
  const { chat } = await openTab(store);
  expect([chat.taint(), chat.cards().length]).toEqual([TAINTED, 1]);
});

test("a card whose answer was in a damaged row does not come back to run twice", async () => {
  const { store, tamper } = await prepare();
  const first = await openTab(store);
  const turn = first.chat.run([call("c1", "save")]);
  const card = await nextCard(first.chat);
  await first.chat.answer(card.id, "allow");
  await turn;
  await first.gate.close();
  await tamper("rows", (rows) => DAMAGE["an edited"]!(rows, CHAT, 10));

  const { chat, runs } = await openTab(store);
  expect(chat.cards()).toEqual([]);
  expect(await chat.answer(card.id, "allow")).toEqual({ accepted: false });
  expect(await outcomeOf(chat, call("c1", "save"))).toBe("TALOS_TOOL_EFFECT_UNKNOWN");
  expect(runs).toEqual([]);
});

test("a damaged conversation can be listed, exported and erased", async () => {
  const { store, tamper } = await prepare();
  await tamper("rows", (rows) => DAMAGE["an edited"]!(rows, CHAT, 8));
  const { gate } = await openTab(store);
  expect(await gate.conversations()).toContainEqual({ id: "chat", updatedAt: undefined });
  const [log] = readLogs(await gate.export("chat"));
  expect([log!.problem, replay(log!.events).taint]).toEqual([undefined, TAINTED]);
  await gate.erase("chat");
  expect((await gate.conversation("chat")).taint()).toEqual(CLEAN);
});

test.each(
  Object.entries({
    edited: async (vault) =>
      vault.put({ ...(await settled<any>(vault.get(1))), wrapped: new Uint8Array(76) }, 1),
    emptied: (vault) => vault.put({}, 1),
    removed: (vault) => vault.clear(),
  }),
)("with its master key %s, the log is refused and left as it is", async (_, damage) => {
  const { store, tamper } = await prepare();
  const record = await tamper("vault", (vault) => settled(vault.get(1)));
  await tamper("vault", damage);
  await expect(openTab(store).then(() => "opened")).rejects.toMatchObject({ code: "LOG_DAMAGED" });
  await tamper("vault", (vault) => vault.put(record, 1));
  expect((await openTab(store)).chat.taint()).toEqual(CLEAN);
});
