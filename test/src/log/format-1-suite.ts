import { expect, test } from "vitest";
import { audit, readLogs, replay, type Store } from "../../../src/index.ts";
import { PASSPHRASE, parseDump, WRITTEN_AT } from "../../fixtures/database.ts";
import database from "../../fixtures/format-1.database.json?raw";
import exported from "../../fixtures/format-1.jsonl?raw";
import { openTab } from "./gates.ts";
import { call, newWorld, nextCard } from "./tools.ts";

const TAINT = { privateData: ["mail"], untrustedContent: ["mail", "attachment"] };
const CODES = {
  granted: null,
  step1: null,
  step2: null,
  mail: null,
  unknown: "TALOS_TOOL_UNKNOWN",
  invalid: "TALOS_TOOL_ARGUMENTS_INVALID",
  declined: "TALOS_TOOL_DECLINED",
  late: null,
  crashed: "TALOS_TOOL_EFFECT_UNKNOWN",
  waiting: "TALOS_TOOL_AWAITING_AUTHORIZATION",
};

const codesOf = (events) => Object.fromEntries(replay(events).calls.map((c) => [c.id, c.code]));

/** What users of format 1 have stored. Every later version must pass this with the same files. */
export function testFormat1(restore: (tables: ReturnType<typeof parseDump>) => Promise<Store>) {
  async function open(tables = parseDump(database)) {
    const tab = await openTab(await restore(tables), newWorld(), { now: () => WRITTEN_AT });
    expect(tab.gate.vault.isLocked()).toBe(true);
    await tab.gate.vault.unlock(PASSPHRASE);
    return tab;
  }

  test("a format 1 database opens with its settings, taint, results and waiting card", async () => {
    const { gate, chat, runs, errors } = await open();
    expect((await gate.conversations()).map(({ id }) => id).sort()).toEqual(["chat", "long"]);
    expect(gate.settings.get()).toMatchObject({ powers: { read: "allow" }, autoLockMinutes: 15 });
    expect(gate.settings.status("save")).toMatchObject({ mode: "auto", lapsed: false });
    expect([chat.taint(), codesOf(await chat.events())]).toEqual([TAINT, CODES]);
    expect(await chat.run([call("granted", "save")])).toMatchObject([{ output: "granted" }]);
    await chat.answer(chat.cards()[0]!.id, "allow");
    expect([runs, await chat.verify(), errors]).toEqual([["waiting"], [], []]);
  });

  test("what lies behind its snapshot is remembered", async () => {
    const tables = parseDump(database);
    expect(tables.cache).not.toEqual([]);
    const { gate, runs, errors } = await open(tables);
    const long = await gate.conversation("long");
    expect(await long.run([call("early", "inbox")])).toMatchObject([{ output: "early" }]);
    long.run([call("next", "send", { to: "ada@example.com" })]);
    expect((await nextCard(long)).calls[0]!.origins).toMatchObject([{ from: "person" }]);
    expect([runs, await long.verify(), errors]).toEqual([[], [], []]);
  });

  test("a format 1 export replays, audits and imports", async () => {
    const [{ events, problem }] = readLogs(exported) as [any];
    expect([problem, codesOf(events), audit(events)]).toEqual([undefined, CODES, []]);
    expect(replay(events)).toMatchObject({ taint: TAINT, grants: ["save"] });
    const { gate } = await open();
    await gate.import(exported, { id: "copy" });
    expect((await gate.conversation("copy")).taint()).toEqual(TAINT);
    const newer = gate.import(exported.replace('"version":1', '"version":2'), { id: "newer" });
    await expect(newer).rejects.toMatchObject({ code: "NEWER_FORMAT" });
  });
}
