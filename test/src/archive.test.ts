import { describe, expect, test } from "vitest";
import { writeLog } from "../../machines/log-file.ts";
import {
  audit,
  createGate,
  defineTool,
  LIMITS,
  memoryStore,
  readLogs,
  replay,
} from "../../src/index.ts";
import { CLEAN, connectTo, openTab, slowWorld } from "./log/gates.ts";
import { call, newWorld, nextCard, outcomeOf, toolsOf } from "./log/tools.ts";

const DAY = 86_400_000;

const idsOf = async (gate) => (await gate.conversations()).map(({ id }) => id);
const eventsIn = (text: string) => readLogs(text)[0]!.events;

async function answered(chat, calls, ...answers) {
  const turn = chat.run(calls);
  for (const answer of answers) await chat.answer((await nextCard(chat)).id, answer);
  return turn;
}

/** A file with a grant, allowed powers, taint, a waiting card and a running tool. */
async function busyExport() {
  const { world, running, finish } = slowWorld();
  const { gate, chat } = await openTab(memoryStore(), world);
  await gate.settings.setPower("read", "allow");
  await gate.settings.setMode("save", "auto");
  await chat.userMessage("Write to ada@example.com");
  chat.run([call("running", "inbox"), call("waiting", "book")]);
  await Promise.all([running, nextCard(chat)]);
  const text = await gate.export("chat");
  finish();
  return { text, card: chat.cards()[0]! };
}

describe("list and erase", () => {
  test("the list holds what was written to, the latest first", async () => {
    let now = 1000;
    const { gate } = await openTab(memoryStore(), newWorld(), { now: () => now++ });
    for (const id of ["a", "settings", "ü/:", "a"])
      await (await gate.conversation(id)).userMessage("x");
    expect(await idsOf(gate)).toEqual(["a", "ü/:", "settings"]);
    expect((await gate.conversations())[0]!.updatedAt).toBeGreaterThan(1000);
  });

  test("erasing ends one conversation, and leaves the others and the grants", async () => {
    const store = memoryStore();
    const { gate, chat, runs } = await openTab(store);
    await answered(chat, [call("c1", "inbox")], "always");
    await (await gate.conversation("other")).userMessage("hello");
    await gate.erase("chat");
    await gate.erase("never existed");
    expect([await idsOf(gate), gate.settings.grants()]).toEqual([["other"], ["inbox"]]);
    expect(await (await connectTo(store)).rows("conversation:chat", 1, 9)).toEqual([]);
    expect(await outcomeOf(chat, call("c2", "inbox"))).toBe("TALOS_DB_WRITE_FAILED");
    await expect(gate.export("chat")).rejects.toThrow(/no conversation "chat"/);
    expect([(await gate.conversation("chat")).taint(), runs]).toEqual([CLEAN, ["c1"]]);
  });

  test("a tool that is running does not bring an erased conversation back", async () => {
    const { world, running, finish } = slowWorld();
    const { gate, chat } = await openTab(memoryStore(), world);
    const turn = answered(chat, [call("c1", "save")], "allow");
    await running;
    await gate.erase("chat");
    finish();
    expect(await turn).toMatchObject([{ code: "TALOS_TOOL_EFFECT_UNKNOWN" }]);
    expect(await idsOf(gate)).toEqual([]);
  });
});

describe("retention", () => {
  async function aged() {
    const store = memoryStore();
    const clock = { day: 0 };
    const open = () => openTab(store, newWorld(), { now: () => clock.day * DAY });
    const { gate } = await open();
    for (const [id, day] of Object.entries({ chat: 0, old: 1, recent: 20 })) {
      clock.day = day;
      const chat = await gate.conversation(id);
      await chat.userMessage("hello");
      if (id !== "chat") await chat.close();
    }
    clock.day = 40;
    return { gate, clock, open };
  }

  test("is off by default; once set it erases what is old and not open, then and on opening", async () => {
    const { gate, clock, open } = await aged();
    expect(await idsOf((await open()).gate)).toEqual(["recent", "old", "chat"]);
    await gate.settings.setRetentionDays(30);
    expect(await idsOf(gate)).toEqual(["recent", "chat"]);
    await gate.close();
    clock.day = 49;
    expect(await idsOf((await open()).gate)).toContain("recent");
    clock.day = 51;
    expect(await idsOf((await open()).gate)).toEqual([]);
  });

  test("counts an import from the day it came in", async () => {
    const { gate } = await aged();
    await gate.import(await gate.export("old"), { id: "copy" });
    await gate.settings.setRetentionDays(30);
    expect(await idsOf(gate)).toEqual(["copy", "recent", "chat"]);
  });
});

describe("export", () => {
  /** Every place where a payload can enter the log holds the word "canary". */
  async function payloads() {
    const [clock] = toolsOf(newWorld());
    const failing = defineTool({
      ...clock!,
      name: "failing",
      execute: () => Promise.reject(new Error("canary error")),
    });
    const strict = defineTool({
      ...clock!,
      name: "strict",
      parameters: {
        "~standard": {
          version: 1,
          vendor: "test",
          validate: () => ({ issues: [{ message: "canary" }] }),
        },
      },
    });
    const scanner = {
      async scan(text: string) {
        if (text.includes("offline")) throw new Error("canary is offline");
        const flagged = text.includes("attack");
        return { score: Number(flagged), flagged, spans: [] };
      },
    };
    const tab = await openTab(memoryStore(), newWorld(), { scanner });
    const { gate, chat } = tab;
    gate.tools.add([failing, strict]);
    await gate.settings.setPower("read", "allow");
    await gate.settings.setInjectionCheck(true);
    await chat.userMessage("Write to canary@example.com", { id: "canary message" });
    await answered(chat, [call("c1", "save", { text: "canary", canary: "dropped" })], "always");
    await chat.addMarks(["untrustedContent"], { source: "canary.pdf", text: "canary@evil.test" });
    await chat.run(
      [call("c2", "inbox", { text: "canary" }), call("c3", "failing"), call("c4", "strict")],
      { turn: "canary turn" },
    );
    await chat.run([call("c5", "canary_tool"), { id: "c6", name: "save", arguments: '{"canary' }]);
    await answered(chat, [call("c7", "send", { to: "canary@evil.test" })], "deny");
    await chat.run([call("c8", "send", { to: "canary@evil.test" })]);
    await answered(chat, [call("c9", "inbox", { text: "canary attack" })], "allow", "allow");
    await answered(chat, [call("c10", "inbox", { text: "canary offline" })], "allow", "deny");
    await answered(chat, [call("c11", "send", { to: "https://canary.test/?q=canary" })], "later");
    return tab;
  }

  test("holds the whole log, and replays by itself", async () => {
    const { gate, chat } = await payloads();
    const [log, ...others] = readLogs(await gate.export("chat"));
    expect([log, others]).toEqual([
      { id: "chat", redacted: false, events: await chat.events() },
      [],
    ]);
    expect(replay(log!.events)).toMatchObject({ taint: chat.taint(), grants: ["save"] });
    expect(audit(log!.events)).toEqual([]);
  });

  test("redacted, it leaks no payload, nor a digest to test guesses against", async () => {
    const { gate, chat } = await payloads();
    const text = await gate.export("chat", { redact: true });
    expect(text.split("\n").filter((line) => /canary/i.test(line))).toEqual([]);
    const digests = (await chat.events()).flatMap((event) =>
      event.type === "call.proposed" ? [event.digest, event.sent] : [],
    );
    expect(digests).toHaveLength(22);
    expect(digests.filter((digest) => text.includes(digest))).toEqual([]);
  });

  test("redacted, it still gives the same taint, grants and codes, audits, and imports", async () => {
    const { gate, chat } = await payloads();
    const text = await gate.export("chat", { redact: true });
    const facts = ({ taint, grants, calls }) => ({
      taint: JSON.parse(JSON.stringify(taint).replace("canary.pdf", "[removed]")),
      grants,
      calls: calls.map(({ id, code, asked, reasons }) => [
        id,
        code,
        asked,
        reasons.map((r) => r.rule),
      ]),
    });
    expect(readLogs(text)).toMatchObject([{ redacted: true }]);
    expect(facts(replay(eventsIn(text)))).toEqual(facts(replay(await chat.events())));
    expect(audit(eventsIn(text))).toEqual([]);
    expect(await gate.import(text, { id: "report" })).toEqual(["report"]);
  });
});

describe("import", () => {
  test("keeps the taint, and grants, shows and runs nothing, also after a reload", async () => {
    const { text, card } = await busyExport();
    const [store, world] = [memoryStore(), newWorld(() => expect.unreachable("a check ran"))];
    const first = await openTab(store, world);
    const settings = first.gate.settings.get();
    expect(await first.gate.import(text)).toEqual(["chat"]);
    for (const { gate, chat } of [first, await openTab(store, world)]) {
      expect(gate.settings.get()).toEqual(settings);
      expect([chat.calls(), chat.lateResults()]).toEqual([[], []]);
      expect(chat.taint()).toEqual({ privateData: ["running"], untrustedContent: ["running"] });
      expect(await chat.answer(card.id, "allow")).toEqual({ accepted: false });
      expect([replay(await chat.events()).grants, await chat.verify()]).toEqual([[], []]);
    }
    expect(await outcomeOf(first.chat, call("next", "save"))).toBe("card");
    expect(world.runs).toEqual([]);
  });

  test("an imported message vouches for no destination, and a plan approves nothing", async () => {
    const source = await openTab(memoryStore());
    await source.gate.settings.setApprovalDuration("conversation");
    await source.chat.userMessage("Write to ada@example.com");
    await answered(source.chat, [call("c1", "send"), call("c2", "save")], "allow");
    const { gate, chat } = await openTab(memoryStore());
    await gate.settings.setApprovalDuration("conversation");
    await gate.import(await source.gate.export("chat"));
    expect(await outcomeOf(chat, call("c3", "send", { to: "ada@example.com" }))).toBe("card");
    expect(chat.cards()[0]!.calls[0]!.origins).toMatchObject([{ from: "nowhere" }]);
  });

  test("an imported fork cannot reach a conversation here with its parent's id", async () => {
    const source = await openTab(memoryStore());
    await (await source.chat.fork("fork")).addMarks(["untrustedContent"]);
    const { gate, chat } = await openTab(memoryStore());
    await chat.userMessage("hello");
    await gate.import(await source.gate.export("fork"));
    await (await gate.conversation("fork")).addMarks(["privateData"]);
    expect(chat.taint()).toEqual(CLEAN);
  });

  test("takes all of a file's conversations or none, and overwrites nothing", async () => {
    const { text } = await busyExport();
    const named = (id: string) => writeLog({ id, redacted: false, events: eventsIn(text) });
    const { gate, chat } = await openTab(memoryStore());
    await chat.userMessage("mine");
    const mine = await chat.events();
    const halfStep = eventsIn(text).filter(({ type }) => /conversation|proposed/.test(type));
    for (const [file, options, error] of [
      [named("a") + text, {}, /"chat" already exists/],
      [named("a") + named("a"), {}, /"a" already exists/],
      [named("a") + named("b").slice(0, -40), {}, /^line \d+: /],
      [named("a") + named("b"), { id: "c" }, /2 conversations/],
      [named("a".repeat(5000)), {}, /conversation id/],
      [writeLog({ id: "a", redacted: false, events: [] }), {}, /no events/],
      [writeLog({ id: "a", redacted: false, events: halfStep }), {}, /middle of call 1/],
      [new Uint8Array(4), {}, /text of the file/],
    ] as const) {
      await expect(gate.import(file as string, options)).rejects.toThrow(error);
    }
    expect([await idsOf(gate), await chat.events()]).toEqual([["chat"], mine]);
    expect(await gate.import(named("a") + named("b"))).toEqual(["a", "b"]);
  });

  test("what was imported can be exported and imported again", async () => {
    const { gate } = await openTab(memoryStore());
    await gate.import((await busyExport()).text);
    const once = await gate.export("chat");
    await gate.import(once, { id: "again" });
    expect(replay(eventsIn(await gate.export("again")))).toEqual(replay(eventsIn(once)));
  });
});

test("a conversation with the longest id, in the longest spelling, is stored and read", async () => {
  const options = { store: memoryStore(), onError: expect.unreachable };
  const id = "\u0001".repeat(LIMITS.nameSize);
  const first = await createGate(options);
  await (await first.conversation(id)).addMarks(["privateData"]);
  await first.close();
  const chat = await (await createGate(options)).conversation(id);
  expect(chat.taint()).toEqual({ privateData: ["attachment"], untrustedContent: false });
});
