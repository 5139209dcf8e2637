import { expect, test } from "vitest";
import { memoryStore } from "../../../src/index.ts";
import { CLEAN, deaf, openTab, slowWorld } from "./gates.ts";
import { call, newWorld, nextCard, outcomeOf } from "./tools.ts";

// The second tab hears no notices, so these hold by compare-and-set alone.

async function twoTabs(world = newWorld()) {
  const store = memoryStore();
  const first = await openTab(store, world);
  for (const tool of ["save", "send"]) await first.gate.settings.setMode(tool, "auto");
  return { store, first, second: await openTab(deaf(store), world), runs: world.runs };
}

test.each([
  ["a revocation", (settings) => settings.revoke("save"), "card"],
  ["a denied power", (settings) => settings.setPower("write", "deny"), "DENIED_BY_POLICY"],
  ["a tool switched off", (settings) => settings.setMode("save", "off"), "DISABLED"],
])("%s holds for the very next call in another tab", async (_, change, outcome) => {
  const { first, second, runs } = await twoTabs();
  await change(first.gate.settings);
  expect(await outcomeOf(second.chat, call("c1", "save"))).toContain(outcome);
  expect(runs).toEqual([]);
});

test("taint from one tab holds for the very next call in another", async () => {
  const { first, second } = await twoTabs();
  await first.chat.addMarks(["privateData", "untrustedContent"]);
  expect(await outcomeOf(second.chat, call("c1", "send"))).toBe("card");
});

test("a power denied in one tab stops a card that is allowed in another", async () => {
  const { first, second, runs } = await twoTabs();
  const turn = second.chat.run([call("c1", "book")]);
  const card = await nextCard(second.chat);
  await first.gate.settings.setPower("write", "deny");
  await second.chat.answer(card.id, "allow");
  expect([await turn, runs]).toMatchObject([[{ code: "TALOS_TOOL_DENIED_BY_POLICY" }], []]);
});

test("a late answer loses, and its grant is not saved", async () => {
  const { first, second, runs } = await twoTabs();
  const turn = second.chat.run([call("c1", "book")]);
  const card = await nextCard(first.chat);
  await nextCard(second.chat);
  expect(await first.chat.answer(card.id, "deny")).toEqual({ accepted: true });
  expect(await second.chat.answer(card.id, "always")).toEqual({ accepted: false });
  expect([await turn, runs]).toMatchObject([[{ code: "TALOS_TOOL_DECLINED" }], []]);
  expect(second.gate.settings.grants()).not.toContain("book");
});

test("the same call, sent in two tabs at once, runs once and answers both", async () => {
  const { store, first, runs } = await twoTabs();
  const other = await openTab(store);
  const results = await Promise.all(
    [first, other].map(({ chat }) => chat.run([call("c", "save")])),
  );
  expect(results).toMatchObject([[{ output: "c" }], [{ output: "c" }]]);
  expect([...runs, ...other.runs]).toEqual(["c"]);
});

test("a tool that runs in another tab is not taken for a crashed one", async () => {
  const { world, running, finish } = slowWorld();
  const { store, first } = await twoTabs(world);
  const turn = first.chat.run([call("c1", "save")]);
  await running;
  const late = await openTab(store);
  expect(late.chat.calls()).toMatchObject([{ state: "executing" }]);
  await late.gate.close();
  finish();
  expect(await turn).toMatchObject([{ ok: true }]);
});

test("a tab cannot write into a conversation that another has erased", async () => {
  const { first, second, runs } = await twoTabs();
  await second.chat.addMarks(["privateData"]);
  await first.gate.erase("chat");
  expect(await outcomeOf(second.chat, call("c1", "save"))).toBe("TALOS_DB_WRITE_FAILED");
  expect([await first.gate.conversations(), runs]).toEqual([[], []]);
  const fresh = await second.gate.conversation("chat");
  expect([fresh.taint(), fresh.damage()]).toEqual([CLEAN, undefined]);
});

test("a conversation that is erased and begun again is not reported as damaged", async () => {
  const { first, second } = await twoTabs();
  await second.chat.userMessage("old");
  await first.gate.erase("chat");
  const again = await first.gate.conversation("chat");
  for (const text of ["one", "two"]) await again.userMessage(text);
  await expect(second.chat.userMessage("stale")).rejects.toMatchObject({ code: "CLOSED" });
  expect([await again.verify(), second.errors]).toEqual([[], []]);
});

test("a tab that waits on a card is released when another erases the conversation", async () => {
  const { store, first } = await twoTabs();
  const other = await openTab(store);
  const turn = other.chat.run([call("c1", "book")]);
  await nextCard(other.chat);
  await first.gate.erase("chat");
  expect(await turn).toMatchObject([{ ok: false }]);
  expect(other.chat.cards()).toEqual([]);
});

test("a busy tab does not starve another", async () => {
  const { store, first } = await twoTabs();
  const tabs = [first, await openTab(store), await openTab(deaf(store))];
  await Promise.all(
    tabs.map(async ({ chat }, tab) => {
      for (let index = 0; index < 120; index++)
        expect(await chat.run([call(`${tab}.${index}`, "save")])).toMatchObject([{ ok: true }]);
    }),
  );
  expect(await first.chat.verify()).toEqual([]);
});
