import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Connection, Notice, Row, Store, VaultRecord } from "../../../src/index.ts";

const row = (stream: string, seq: number, byte = seq): Row => ({
  stream,
  seq,
  data: Uint8Array.of(byte),
});
const key = (stream: string, byte = 1) => ({ stream, wrapped: Uint8Array.of(byte) });
const positions = (rows: Row[]) => rows.map(({ seq }) => seq);
const all = (connection: Connection, stream: string) => connection.rows(stream, 1, 1000);
const vault = (revision: number, byte = revision): VaultRecord => ({
  format: 1,
  revision,
  wrapped: Uint8Array.of(byte),
  salt: Uint8Array.of(9),
  iterations: 1,
});

async function connect(store: Store) {
  const notices: Notice[] = [];
  const faults: Error[] = [];
  const connection = await store.connect({
    notice: (notice) => notices.push(notice),
    fault: (error) => faults.push(error),
  });
  onTestFinished(() => connection.close());
  return { connection, notices, faults };
}

/** What the runtime relies on in every store. */
export function describeStore(name: string, newStore: () => Store): void {
  const one = async () => (await connect(newStore())).connection;
  const two = async () => {
    const store = newStore();
    return [(await connect(store)).connection, (await connect(store)).connection] as const;
  };

  describe(`${name}: rows`, () => {
    test("a new store is empty", async () => {
      const db = await one();
      expect(await all(db, "a")).toEqual([]);
      expect(await db.cache("a", 0, 10)).toEqual([]);
      expect(await db.streams()).toEqual([]);
      expect(await db.lastRow("a")).toBeUndefined();
      expect(await db.key("a")).toBeUndefined();
      expect(await db.vault()).toBeUndefined();
    });

    test("rows come back in numeric order, from a position, up to a limit", async () => {
      const db = await one();
      const rows = Array.from({ length: 12 }, (_, index) => row("a", index + 1));
      expect(await db.commit({ rows: rows.toReversed() })).toBe(true);
      expect(await all(db, "a")).toEqual(rows);
      expect(positions(await db.rows("a", 9, 3))).toEqual([9, 10, 11]);
      expect(await db.rows("a", 13, 3)).toEqual([]);
      expect(await db.lastRow("a")).toEqual(row("a", 12));
    });

    test("reading goes on past a gap", async () => {
      const db = await one();
      await db.commit({ rows: [row("a", 1), row("a", 4), row("a", 5)] });
      expect(positions(await db.rows("a", 2, 2))).toEqual([4, 5]);
    });

    test("streams with similar or odd names stay apart", async () => {
      const db = await one();
      const names = ["a", "a:1", "A", "a\0", "a\uffff", "\ud800", "__proto__"];
      const rows = names.map((stream, index) => row(stream, 1, index));
      await db.commit({ rows, keys: names.map((stream) => key(stream)) });
      for (const stored of rows) {
        expect(await all(db, stored.stream)).toEqual([stored]);
        expect(await db.lastRow(stored.stream)).toEqual(stored);
      }
      expect((await db.streams()).toSorted()).toEqual(names.toSorted());
    });

    test("what was committed outlives its connection", async () => {
      const store = newStore();
      const first = await connect(store);
      await first.connection.commit({ rows: [row("a", 1)], keys: [key("a")] });
      first.connection.close();
      const { connection } = await connect(store);
      expect(await all(connection, "a")).toEqual([row("a", 1)]);
      expect(await connection.key("a")).toEqual(key("a"));
      expect(first.faults).toEqual([]);
    });
  });

  describe(`${name}: compare and set`, () => {
    test.each([
      ["a taken position", { rows: [row("b", 1), row("a", 1, 99), row("c", 1)] }],
      ["a taken key", { rows: [row("b", 1)], keys: [key("b"), key("a", 99)] }],
      ["a taken guard", { rows: [row("b", 1)], unless: { stream: "a", seq: 1 } }],
      ["a taken guard, erasing", { rows: [], erase: ["z"], unless: { stream: "a", seq: 1 } }],
      ["a taken position, erasing", { rows: [row("a", 1, 99)], erase: ["z"] }],
    ])("%s changes nothing at all", async (_, commit) => {
      const db = await one();
      await db.commit({ rows: [row("a", 1), row("z", 1)], keys: [key("a"), key("z")] });
      expect(await db.commit(commit)).toBe(false);
      expect(await all(db, "a")).toEqual([row("a", 1)]);
      expect(await all(db, "z")).toEqual([row("z", 1)]);
      expect([...(await all(db, "b")), ...(await all(db, "c"))]).toEqual([]);
      expect(await db.key("a")).toEqual(key("a"));
      expect((await db.streams()).toSorted()).toEqual(["a", "z"]);
    });

    test("a free guard stays free", async () => {
      const db = await one();
      expect(await db.commit({ rows: [row("b", 1)], unless: { stream: "a", seq: 1 } })).toBe(true);
      expect(await all(db, "a")).toEqual([]);
      expect(await db.commit({ rows: [row("a", 1)] })).toBe(true);
    });

    test("of many writers at one position, exactly one wins", async () => {
      const [left, right] = await two();
      const won = await Promise.all(
        Array.from({ length: 20 }, (_, writer) =>
          (writer % 2 ? left : right).commit({
            rows: [row("a", 1, writer), row("own", writer + 1)],
          }),
        ),
      );
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await all(left, "a")).toEqual([row("a", 1, won.indexOf(true))]);
      expect(positions(await all(right, "own"))).toEqual([won.indexOf(true) + 1]);
    });

    test("the vault takes only the next revision, from one writer", async () => {
      const [left, right] = await two();
      expect(await left.putVault(vault(2))).toBe(false);
      const won = await Promise.all([left.putVault(vault(1, 0)), right.putVault(vault(1, 1))]);
      expect(won.toSorted()).toEqual([false, true]);
      expect(await right.vault()).toEqual(vault(1, won.indexOf(true)));
      expect(await left.putVault(vault(3))).toBe(false);
      expect(await left.putVault(vault(2))).toBe(true);
      expect(await right.vault()).toEqual(vault(2));
    });
  });

  describe(`${name}: keys, cache and erasure`, () => {
    test("a key can be replaced", async () => {
      const db = await one();
      await db.commit({ rows: [row("a", 1)], keys: [key("a")] });
      await db.replaceKey(key("a", 2));
      expect(await db.key("a")).toEqual(key("a", 2));
    });

    test("a device key stays usable and cannot be exported", async () => {
      const [left, right] = await two();
      const aes = { name: "AES-GCM", length: 256, iv: new Uint8Array(12) };
      const deviceKey = await crypto.subtle.generateKey(aes, false, ["encrypt", "decrypt"]);
      const wrapped = new Uint8Array(await crypto.subtle.encrypt(aes, deviceKey, Uint8Array.of(7)));
      await left.putVault({ format: 1, revision: 1, wrapped, deviceKey });
      const stored = (await right.vault()) as { deviceKey: CryptoKey; wrapped: typeof wrapped };
      const plain = await crypto.subtle.decrypt(aes, stored.deviceKey, stored.wrapped);
      expect([...new Uint8Array(plain)]).toEqual([7]);
      await expect(crypto.subtle.exportKey("raw", stored.deviceKey)).rejects.toThrow();
    });

    test("the cache overwrites, and stands apart from the rows", async () => {
      const db = await one();
      await db.commit({ rows: [row("a", 1)], keys: [key("a")] });
      await db.putCache("a", [row("a", 0, 1), row("a", 200, 2)]);
      await db.putCache("a", [row("a", 0, 3), row("a", 400, 4)]);
      expect(await db.cache("a", 0, 1)).toEqual([row("a", 0, 3)]);
      expect(positions(await db.cache("a", 1, 400))).toEqual([200, 400]);
      expect(await all(db, "a")).toEqual([row("a", 1)]);
    });

    test("erasing removes one stream's key, rows and cache, and a late cache write", async () => {
      const db = await one();
      const rows = [row("a", 1), row("a", 2), row("ab", 1)];
      await db.commit({ rows, keys: [key("a"), key("ab")] });
      for (const stream of ["a", "ab"]) await db.putCache(stream, [row(stream, 0)]);
      expect(await db.commit({ rows: [row("note", 1)], erase: ["a", "absent"] })).toBe(true);
      await db.putCache("a", [row("a", 200)]);
      expect(await db.streams()).toEqual(["ab"]);
      expect([...(await all(db, "a")), ...(await db.cache("a", 0, 10))]).toEqual([]);
      expect(await all(db, "ab")).toEqual([row("ab", 1)]);
      expect(await db.cache("ab", 0, 10)).toEqual([row("ab", 0)]);
      expect(await db.commit({ rows: [row("a", 1)], keys: [key("a", 2)] })).toBe(true);
    });
  });

  describe(`${name}: several connections`, () => {
    test("notices reach the other open connections, in order, and no one else", async () => {
      const store = newStore();
      const [sender, closed, listener] = [
        await connect(store),
        await connect(store),
        await connect(store),
      ];
      const stranger = await connect(newStore());
      closed.connection.close();
      const sent: Notice[] = [{ type: "appended", streams: ["a"] }, { type: "lock" }];
      for (const notice of sent) sender.connection.announce(notice);
      await vi.waitFor(() => expect(listener.notices).toEqual(sent), 20_000);
      expect([...sender.notices, ...closed.notices, ...stranger.notices]).toEqual([]);
    });

    test("an owner is alive until it lets go, and then its watchers hear", async () => {
      const [left, right] = await two();
      const owner = crypto.randomUUID();
      expect(await right.isHeld(owner)).toBe(false);
      const release = await left.hold(owner);
      const [heard, heardAborted, aborter] = [vi.fn(), vi.fn(), new AbortController()];
      right.whenGone(owner, aborter.signal).then(heardAborted);
      const gone = right.whenGone(owner, new AbortController().signal).then(heard);
      aborter.abort();
      expect([await left.isHeld(owner), await right.isHeld(owner)]).toEqual([true, true]);
      expect(heard).not.toHaveBeenCalled();
      release();
      await gone;
      expect(await right.isHeld(owner)).toBe(false);
      expect(heardAborted).not.toHaveBeenCalled();
    });

    test("an owner that never lived is gone, however many ask at once", async () => {
      const [left, right] = await two();
      const gone = left.whenGone("nobody", new AbortController().signal);
      const held = await Promise.all([left, right, left].map((db) => db.isHeld("nobody")));
      expect(held).toEqual([false, false, false]);
      await gone;
    });

    test("a closed connection refuses everything, and the others go on", async () => {
      const [closed, open] = await two();
      closed.close();
      closed.announce({ type: "vault" });
      for (const attempt of [
        () => closed.commit({ rows: [row("a", 1)] }),
        () => closed.rows("a", 1, 1),
        () => closed.lastRow("a"),
        () => closed.key("a"),
        () => closed.streams(),
        () => closed.cache("a", 0, 1),
        () => closed.vault(),
        () => closed.putVault(vault(1)),
      ]) {
        await expect(attempt()).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
      }
      expect(await open.commit({ rows: [row("a", 1)] })).toBe(true);
    });
  });
}
