import { expect, test, vi } from "vitest";
import { GateError, memoryStore, replay } from "../../../src/index.ts";
import { CLEAN, openTab, wrapStore } from "./gates.ts";
import { call, newWorld, nextCard, outcomeOf } from "./tools.ts";

/** A tab whose commits fail while `disk.full`, which a tool sets on reaching `fillsAt`. */
async function tabWithDisk(fillsAt?: string) {
  const disk = { full: false, lands: false, commits: 0 };
  const inner = memoryStore();
  const store = wrapStore(inner, (connection) => ({
    async commit(commit) {
      disk.commits++;
      if (!disk.full) return connection.commit(commit);
      if (disk.lands) await connection.commit(commit);
      throw new GateError("STORE_FULL", "Storage is full.");
    },
  }));
  const world = newWorld((step) => {
    disk.full ||= step === fillsAt;
  });
  return { ...(await openTab(store, world)), disk, inner, world };
}

/** Fails sooner than the test's own timeout would. */
async function settles<Value>(promise: Promise<Value>): Promise<Value> {
  const settled = vi.fn();
  promise.then(settled, settled);
  await vi.waitFor(() => expect(settled, "the caller is released").toHaveBeenCalled(), 5000);
  return promise;
}

test("a call whose start cannot be stored does not run, and works once there is room", async () => {
  const { gate, chat, disk, runs, errors } = await tabWithDisk();
  await gate.settings.setMode("save", "auto");
  disk.full = true;
  expect(await outcomeOf(chat, call("c1", "save"))).toBe("TALOS_DB_WRITE_FAILED");
  expect([runs, errors[0]?.code]).toEqual([[], "STORE_FULL"]);
  disk.full = false;
  expect(await outcomeOf(chat, call("c1", "save"))).toBe("ok");
});

test("a result that cannot be stored is not handed out, and is settled later", async () => {
  const { gate, chat, disk, runs } = await tabWithDisk("after the effect");
  await gate.settings.setPower("read", "allow");
  const results = await chat.run([call("c1", "inbox", { text: "secret" })]);
  expect(results).toMatchObject([{ ok: false }]);
  expect(JSON.stringify(results)).not.toMatch(/secret|did not run/);
  disk.full = false;
  await chat.userMessage("Again");
  await vi.waitFor(() => expect(chat.calls()).toEqual([]), 20_000);
  expect([runs, await chat.verify()]).toEqual([["c1"], []]);
});

test("a plan whose first result cannot be stored releases its caller and goes no further", async () => {
  const { chat, disk, runs } = await tabWithDisk("after the effect");
  const turn = chat.run([call("c1", "send"), call("c2", "send")]);
  await chat.answer((await nextCard(chat)).id, "allow");
  expect(await settles(turn)).toMatchObject([
    { ok: false },
    { message: expect.stringContaining("did not run") },
  ]);
  disk.full = false;
  await chat.userMessage("Again");
  await vi.waitFor(() => expect(chat.calls()).toEqual([]), 20_000);
  expect(runs).toEqual(["c1"]);
});

test.each([
  ["start", "in the premise", []],
  ["result", "after the effect", ["c1"]],
])("answering a pending card returns when the call's %s cannot be stored", async (_, at, ran) => {
  const { chat, disk, runs, world } = await tabWithDisk();
  const turn = chat.run([call("c1", "book")]);
  const card = await nextCard(chat);
  await chat.answer(card.id, "later");
  await turn;
  world.step = (step) => {
    disk.full ||= step === at;
  };
  await settles(chat.answer(card.id, "allow").catch(() => {}));
  expect(runs).toEqual(ran);
});

test.each([
  ["result", "after the effect", false],
  ["result", "after the effect", true],
  ["start", "in the premise", false],
  ["start", "in the premise", true],
])("a call whose %s was not stored can be sent again (%s, still full: %s)", async (_, at, full) => {
  const { chat, disk, runs, world } = await tabWithDisk();
  const turn = chat.run([call("c1", "book")]);
  const card = await nextCard(chat);
  world.step = (step) => {
    disk.full ||= step === at;
  };
  await chat.answer(card.id, "allow");
  await turn;
  const ran = [...runs];
  disk.full = full;
  const results = await settles(chat.run([call("c1", "book")]));
  expect([results[0]?.ok, runs]).toEqual([!full && ran.length > 0, ran]);
});

test("a crashed call that cannot be settled still answers whoever sends it again", async () => {
  const { gate, chat, inner, world } = await tabWithDisk("after the effect");
  await gate.settings.setMode("save", "auto");
  await chat.run([call("c1", "save")]);
  await gate.close();
  const commit = () => Promise.reject(new GateError("STORE_FULL", "Storage is full."));
  const reloaded = await openTab(
    wrapStore(inner, () => ({ commit })),
    world,
  );
  const results = await settles(reloaded.chat.run([call("c1", "save")]));
  expect([results, world.runs]).toMatchObject([[{ code: "TALOS_TOOL_EFFECT_UNKNOWN" }], ["c1"]]);
});

test("a card whose expiry cannot be stored releases its caller", async () => {
  let full = false;
  const store = wrapStore(memoryStore(), (inner) => ({
    async commit(commit) {
      if (full) throw new GateError("STORE_FULL", "Storage is full.");
      full = true;
      return inner.commit(commit);
    },
  }));
  const { chat } = await openTab(store, newWorld(), { cardLifetimeMs: 10 });
  const results = await settles(chat.run([call("c1", "save")]));
  expect(results).toMatchObject([{ code: "TALOS_TOOL_CANCELLED" }]);
});

test("a start that lands while reporting failure never runs", async () => {
  const { gate, chat, disk, runs } = await tabWithDisk();
  await gate.settings.setMode("book", "auto");
  Object.assign(disk, { full: true, lands: true });
  expect(await outcomeOf(chat, call("c1", "book"))).toBe("TALOS_DB_WRITE_FAILED");
  disk.full = false;
  await chat.userMessage("Again");
  await vi.waitFor(() => expect(chat.calls()).toEqual([]), 20_000);
  expect(runs).toEqual([]);
  expect(replay(await chat.events()).calls[0]?.code).toBe("TALOS_TOOL_POSTCONDITION_FAILED");
});

test("a full disk is not tried again and again", async () => {
  const { gate, chat, disk } = await tabWithDisk("after the effect");
  await gate.settings.setMode("save", "auto");
  await chat.run([call("c1", "save")]);
  await gate.close();
  expect(disk.commits).toBeLessThan(10);
});

test("a conversation that cannot be read does not open as a clean one", async () => {
  const { chat, inner } = await tabWithDisk();
  await chat.addMarks(["untrustedContent"]);
  let broken = false;
  const store = wrapStore(inner, (connection) => ({
    rows: (...args) =>
      broken ? Promise.reject(new GateError("STORE_FAILED", "Bad.")) : connection.rows(...args),
  }));
  const tab = await openTab(store);
  await tab.chat.close();
  broken = true;
  await expect(tab.gate.conversation("chat")).rejects.toMatchObject({ code: "STORE_FAILED" });
  broken = false;
  expect((await tab.gate.conversation("chat")).taint()).not.toEqual(CLEAN);
});

test("a revocation that another tab cannot read at once is not forgotten", async () => {
  const { gate, inner } = await tabWithDisk();
  await gate.settings.setMode("save", "auto");
  let broken = false;
  const other = await openTab(
    wrapStore(inner, (connection) => ({
      rows: (...args) =>
        broken ? Promise.reject(new GateError("STORE_FAILED", "Bad.")) : connection.rows(...args),
    })),
  );
  broken = true;
  await gate.settings.revoke("save");
  expect(await outcomeOf(other.chat, call("c1", "save"))).toBe("TALOS_DB_WRITE_FAILED");
  broken = false;
  expect(await outcomeOf(other.chat, call("c2", "save"))).toBe("card");
});
