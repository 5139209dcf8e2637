import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { NothingChangedError, replay } from "../../../src/index.ts";
import { type App, call, codes, forever, latch, openApp, until } from "../../support/app.ts";
import { RECORDS } from "../../support/records.ts";

const DAY = 86_400_000;

describe("answers", () => {
  test("Allow runs this one call and saves nothing", async () => {
    const app = await openApp();
    const { card, results } = await app.ask(call("note", { text: "milk" }, "a"));
    expect(card).toMatchObject({
      kind: "call",
      calls: [{ id: "a", name: "note", arguments: { text: "milk" } }],
      reasons: [{ rule: "power-asks", powers: ["write"] }],
      choices: ["allow", "always", "deny", "later"],
    });
    expect(app.ran).toEqual([]);
    await app.chat.answer(card.id, "allow");
    expect(await results).toEqual([{ callId: "a", ok: true, output: "done" }]);
    expect(await app.outcome("note", { text: "milk" })).toEqual(["power-asks"]);
  });

  test("an answer that arrives twice gives one run, and the first wins", async () => {
    const app = await openApp();
    const { card, results } = await app.ask(call("note"));
    const answers = (["allow", "allow", "always", "deny"] as const).map((answer) =>
      app.chat.answer(card.id, answer),
    );
    const accepted = (await Promise.all(answers)).map((each) => each.accepted);
    expect(accepted).toEqual([true, false, false, false]);
    expect(await codes(results)).toEqual(["ok"]);
    expect(await app.chat.answer(card.id, "allow")).toEqual({ accepted: false });
    expect(app.ran).toEqual(["note"]);
    expect(app.gate.settings.grants()).toEqual([]);
  });

  test("mixed answers out of order give correctly paired results", async () => {
    const app = await openApp({ tools: { note: { execute: ({ n }) => n } } });
    await app.gate.settings.setPower("read", "allow");
    const turn = [call("clock", {}, "a"), call("note", { n: 1 }, "b"), call("note", { n: 2 }, "c")];
    const { results } = await app.ask(turn);
    const [first, second] = app.chat.cards();
    await app.chat.answer(second!.id, "allow");
    await app.chat.answer(first!.id, "deny");
    expect(await results).toMatchObject([
      { callId: "a", ok: true },
      { callId: "b", code: "TALOS_TOOL_DECLINED" },
      { callId: "c", output: 2 },
    ]);
    expect(app.ran).toEqual(["clock", "note"]);
  });

  test("a retry after no is refused without a card, until the next message", async () => {
    const app = await openApp();
    await app.answer(call("note", { a: 1, b: 2 }), "deny");
    expect(await app.outcome("note", '{ "b": 2, "a": 1.0 }')).toBe("DECLINED");
    await app.gate.settings.setMode("note", "auto");
    await app.reopen();
    expect(await app.outcome("note", { a: 1, b: 2 })).toBe("DECLINED");
    expect(await app.outcome("note", { a: 2 })).toBe("ok");
    await app.chat.userMessage("Go ahead after all.");
    expect(await app.outcome("note", { a: 1, b: 2 })).toBe("ok");
  });

  test("a field that the schema drops does not make a declined call new", async () => {
    const app = await openApp({ tools: { note: { parameters: z.object({ id: z.number() }) } } });
    await app.answer(call("note", { id: 1 }), "deny");
    expect(await app.outcome("note", { id: 1, please: true })).toBe("DECLINED");
  });

  test("one no also answers the same call further down the line", async () => {
    const app = await openApp();
    expect(await app.answer([call("note"), call("note")], "deny")).toEqual([
      "DECLINED",
      "DECLINED",
    ]);
  });

  test("Always allow is refused on a forced card, which stays open", async () => {
    const app = await openApp({ allow: true });
    await app.read("page");
    const { card } = await app.ask(call("remove"));
    expect(card).toMatchObject({ choices: ["allow", "deny", "later"], noAlways: "forced" });
    await expect(app.chat.answer(card.id, "always")).rejects.toMatchObject({
      code: "CHOICE_NOT_OFFERED",
    });
    expect(app.chat.cards()).toEqual([card]);
    expect(app.gate.settings.grants()).toEqual([]);
    expect(app.ran).toEqual(["page"]);
  });
});

describe("only what the person saw and allowed can run", () => {
  test("arguments cannot approve themselves", async () => {
    const app = await openApp();
    expect(await app.outcome("note", { approved: true, answered: true })).toEqual(["power-asks"]);
  });

  test("an answer to a card that the gate never issued runs nothing", async () => {
    const app = await openApp();
    await app.ask(call("note", {}, "a"));
    expect(await app.chat.answer("a", "allow")).toEqual({ accepted: false });
    expect(app.ran).toEqual([]);
  });

  test("changing the proposed arguments afterwards changes nothing", async () => {
    const app = await openApp();
    const args = { to: ["ada@example.com"] };
    const { card, results } = await app.ask(call("send", args));
    args.to.push("evil@attack.test");
    await app.chat.answer(card.id, "allow");
    await results;
    expect(app.runs[0]?.args).toEqual({ to: ["ada@example.com"] });
  });

  test("changing the card's copy of the arguments changes nothing", async () => {
    const app = await openApp();
    const { card, results } = await app.ask(call("send", { to: ["ada@example.com"] }));
    Reflect.set((card.calls[0]!.arguments as any).to, 0, "evil@attack.test");
    await app.chat.answer(card.id, "allow");
    await results;
    expect(app.runs.map(({ args }) => args)).toEqual([{ to: ["ada@example.com"] }]);
  });

  test("a premise cannot change what the tool gets", async () => {
    const premise = (args: any) => {
      args.id = 2;
      return "present" as const;
    };
    const app = await openApp({ tools: { note: { premise } } });
    await app.answer(call("note", { id: 1 }), "allow");
    expect(app.runs[0]?.args).toEqual({ id: 1 });
  });

  test("the tool gets the card's defaults and transforms, even after a reload", async () => {
    let made = 0;
    const parameters = z.object({
      key: z.number().default(() => ++made),
      cents: z.number().transform((euros) => euros * 100),
    });
    const app = await openApp({ tools: { note: { parameters } } });
    const { card } = await app.ask(call("note", { cents: 2 }));
    expect(card.calls[0]?.arguments).toEqual({ key: 1, cents: 200 });
    await app.reopen();
    await app.chat.answer(card.id, "allow");
    expect(app.runs[0]?.args).toEqual({ key: 1, cents: 200 });
  });

  test("a value that JSON cannot carry reaches the tool, even after a reload", async () => {
    const app = await openApp({
      tools: { note: { parameters: z.object({ on: z.coerce.date() }) } },
    });
    const { card } = await app.ask(call("note", { on: "2030-01-02" }));
    await app.reopen();
    await app.chat.answer(card.id, "allow");
    expect(app.runs[0]?.args).toEqual({ on: new Date("2030-01-02") });
  });
});

describe("decide later", () => {
  test("the card survives a reload, runs once, and its result is handed over once", async () => {
    const app = await openApp();
    expect(await app.answer(call("note", {}, "a"), "later")).toEqual(["AWAITING_AUTHORIZATION"]);
    await app.reopen();
    expect(app.chat.cards()).toEqual([]);
    const [card] = app.chat.pending();
    expect(card?.choices).toEqual(["allow", "always", "deny"]);

    await app.chat.answer(card!.id, "allow");
    await app.reopen();
    expect(await app.chat.takeLateResults()).toMatchObject([
      { call: { name: "note" }, result: { callId: "a", ok: true, output: "done" } },
    ]);
    await app.reopen();
    expect(await app.chat.takeLateResults()).toEqual([]);
    expect(app.ran).toEqual(["note"]);
  });

  test("a later no is handed over too", async () => {
    const app = await openApp();
    await app.answer(call("note"), "later");
    await app.chat.answer(app.chat.pending()[0]!.id, "deny");
    expect(app.chat.lateResults()).toMatchObject([{ result: { code: "TALOS_TOOL_DECLINED" } }]);
  });

  test("the same call meanwhile makes no second card, and other calls are not blocked", async () => {
    const app = await openApp();
    const first = call("note", { n: 1 });
    await app.answer(first, "later");
    expect(await codes(app.chat.run([first]))).toEqual(["AWAITING_AUTHORIZATION"]);
    await app.chat.userMessage("And now?");
    expect(await app.outcome("note", { n: 1 })).toBe("AWAITING_AUTHORIZATION");
    expect(await app.outcome("note", { n: 2 })).toEqual(["power-asks"]);
    expect(app.chat.pending()).toHaveLength(1);
  });

  test("a late result brings its marks", async () => {
    const app = await openApp();
    await app.answer(call("page", {}, "a"), "later");
    expect(app.chat.taint().untrustedContent).toBe(false);
    await app.chat.answer(app.chat.pending()[0]!.id, "allow");
    expect(app.chat.taint().untrustedContent).toEqual(["a"]);
  });

  test("a message, even yes, is not consent: it moves every open card to the list", async () => {
    const app = await openApp();
    const { results } = await app.ask([call("note"), call("clock")]);
    await app.chat.userMessage("yes");
    expect(await codes(results)).toEqual(["AWAITING_AUTHORIZATION", "AWAITING_AUTHORIZATION"]);
    expect([app.chat.cards().length, app.chat.pending().length]).toEqual([0, 2]);
    expect(app.ran).toEqual([]);
  });

  test("the last message, sent again under its id, leaves the card on screen", async () => {
    const app = await openApp();
    await app.chat.userMessage("Note this.", { id: "m1" });
    await app.ask(call("note"));
    await app.chat.userMessage("Note this.", { id: "m1" });
    expect(app.chat.cards()).toHaveLength(1);
  });
});

describe("the line", () => {
  test("another turn is busy only if it needs a card, and may come again", async () => {
    const app = await openApp();
    await app.gate.settings.setPower("read", "allow");
    const { card, results } = await app.ask(call("note"));
    const second = call("rename");
    expect(await codes(app.chat.run([second, call("clock")]))).toEqual(["CONSENT_BUSY", "ok"]);
    await app.chat.answer(card.id, "allow");
    await results;
    expect(await app.answer(second, "allow")).toEqual(["ok"]);
  });

  test("runs that share a turn id share the line", async () => {
    const app = await openApp();
    await app.ask(call("note", {}, "a"), { turn: "t" });
    app.chat.run([call("rename", {}, "b")], { turn: "t" });
    await until(app.chat, () => app.chat.cards().length === 2);
    expect(app.chat.cards().map((card) => card.calls[0]?.id)).toEqual(["a", "b"]);
  });

  test("a card in one conversation does not block another", async () => {
    const app = await openApp();
    await app.ask(call("note"));
    const other = await app.gate.conversation("other");
    expect(await app.outcome("note", {}, other)).toEqual(["power-asks"]);
  });

  test("the list of cards is the same object until it changes", async () => {
    const app = await openApp();
    await app.ask(call("note"));
    const before = app.chat.cards();
    await app.chat.addMarks(["privateData"]);
    expect(app.chat.cards()).toBe(before);
  });
});

describe("after an answer, the checks run again", () => {
  const changes: [string, (app: App) => unknown, string][] = [
    ["a power is denied", (app) => app.gate.settings.setPower("write", "deny"), "DENIED_BY_POLICY"],
    ["the tool is switched off", (app) => app.gate.settings.setMode("note", "off"), "DISABLED"],
    ["the tool is removed", (app) => app.gate.tools.remove(["note"]), "UNKNOWN"],
    [
      "the tool is replaced",
      (app) => {
        app.gate.tools.remove(["note"]);
        app.gate.tools.add([app.tool("note", { security: RECORDS.send })]);
      },
      "CANCELLED",
    ],
  ];
  describe.each(["allow", "always"] as const)("%s", (answer) => {
    test.each(changes)("%s", async (_, change, code) => {
      const app = await openApp();
      const { card, results } = await app.ask(call("note"));
      await change(app);
      await app.chat.answer(card.id, answer);
      expect(await codes(results)).toEqual([code]);
      expect(app.ran).toEqual([]);
    });
  });

  test.each([
    ["absent", "PREMISE_ABSENT"],
    ["unknown", "PREMISE_UNKNOWN"],
  ])("the premise has become %s", async (now, code) => {
    const premise = vi.fn().mockReturnValueOnce("present").mockReturnValue(now);
    const security = { ...RECORDS.note, mustBeSure: true };
    const app = await openApp({ tools: { note: { premise, security } } });
    expect(await app.answer(call("note"), "allow")).toEqual([code]);
    expect(app.ran).toEqual([]);
  });

  test("the arguments no longer validate", async () => {
    let valid = true;
    const app = await openApp({
      tools: { note: { parameters: z.object({}).refine(() => valid) } },
    });
    const { card, results } = await app.ask(call("note"));
    valid = false;
    await app.chat.answer(card.id, "allow");
    expect(await codes(results)).toEqual(["ARGUMENTS_INVALID"]);
  });

  test("a power that is denied while the premise runs still wins", async () => {
    const premise = vi
      .fn()
      .mockReturnValueOnce("present")
      .mockImplementation(() => app.gate.settings.setPower("write", "deny").then(() => "present"));
    const app = await openApp({ tools: { note: { premise } } });
    expect(await app.answer(call("note"), "allow")).toEqual(["DENIED_BY_POLICY"]);
  });
});

describe("expiry", () => {
  test("a card expires by itself after 24 hours", async ({ onTestFinished }) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const app = await openApp();
    const { results } = await app.ask(call("note"));
    await vi.advanceTimersByTimeAsync(DAY - 1);
    expect(app.chat.cards()).toHaveLength(1);
    await vi.advanceTimersByTimeAsync(1);
    expect(await codes(results)).toEqual(["CANCELLED"]);
  });

  test("an answer past the deadline runs and grants nothing, though no timer fired", async () => {
    let now = 0;
    const app = await openApp({ now: () => now });
    const { card, results } = await app.ask(call("note"));
    now = DAY;
    expect(await app.chat.answer(card.id, "always")).toEqual({ accepted: false });
    expect(await codes(results)).toEqual(["CANCELLED"]);
    expect([app.ran, app.gate.settings.grants()]).toEqual([[], []]);
  });

  test("a deadline that passes while the page is closed has passed on restore", async () => {
    let now = 0;
    const app = await openApp({ now: () => now, cardLifetimeMs: 3_600_000 });
    await app.answer(call("note"), "later");
    await app.ask(call("rename"));
    await app.gate.close();
    now = 3_600_000;
    await app.open();
    expect([app.chat.cards(), app.chat.pending()]).toEqual([[], []]);
    const late = app.chat.lateResults().map(({ result }) => result);
    expect(await codes(late)).toEqual(["CANCELLED", "CANCELLED"]);
  });
});

describe("reloading", () => {
  test("a waiting card returns, and Allow runs it once", async () => {
    const app = await openApp();
    const { card, results } = await app.ask(call("note", { n: 1 }));
    await app.reopen();
    expect(await codes(results)).toEqual(["AWAITING_AUTHORIZATION"]);
    expect(app.chat.cards()).toEqual([card]);
    await app.chat.answer(card.id, "allow");
    expect(app.chat.lateResults()).toMatchObject([{ result: { ok: true } }]);
    expect(app.ran).toEqual(["note"]);
  });

  test("a host that sends the turn again gets the result, and only that way", async () => {
    const app = await openApp();
    const note = call("note");
    const { card } = await app.ask(note);
    await app.reopen();
    const results = app.chat.run([note]);
    await app.chat.answer(card.id, "allow");
    expect(await codes(results)).toEqual(["ok"]);
    expect(await app.chat.takeLateResults()).toEqual([]);
    expect(app.ran).toEqual(["note"]);
  });

  test("an answered card stays settled", async () => {
    const app = await openApp();
    const { card, results } = await app.ask(call("note"));
    await app.chat.answer(card.id, "allow");
    await results;
    await app.reopen();
    expect(await app.chat.answer(card.id, "allow")).toEqual({ accepted: false });
    expect([app.chat.cards(), app.chat.lateResults(), app.ran]).toEqual([[], [], ["note"]]);
  });
});

describe("stopping", () => {
  test("while a card waits cancels it for good", async () => {
    const app = await openApp();
    const controller = new AbortController();
    const { card, results } = await app.ask(call("note"), { signal: controller.signal });
    controller.abort();
    expect(await codes(results)).toEqual(["CANCELLED"]);
    await app.reopen();
    expect(await app.chat.answer(card.id, "allow")).toEqual({ accepted: false });
    expect(replay(await app.chat.events()).calls).toMatchObject([{ code: "TALOS_TOOL_CANCELLED" }]);
    expect(app.ran).toEqual([]);
  });

  test("before the turn starts runs nothing", async () => {
    const app = await openApp({ allow: true });
    const results = app.chat.run([call("note"), call("clock")], { signal: AbortSignal.abort() });
    expect(await codes(results)).toEqual(["CANCELLED", "CANCELLED"]);
    expect(app.ran).toEqual([]);
  });

  test("during a premise is a cancellation, not a premise that failed", async () => {
    const controller = new AbortController();
    const premise = () => {
      controller.abort();
      return forever();
    };
    const security = { ...RECORDS.note, mustBeSure: true };
    const app = await openApp({ allow: true, tools: { note: { premise, security } } });
    expect(await codes(app.chat.run([call("note")], { signal: controller.signal }))).toEqual([
      "CANCELLED",
    ]);
  });

  const honours = (signal: AbortSignal) =>
    new Promise((_, reject) => {
      signal.onabort = () => reject(new NothingChangedError("stopped"));
    });
  test.each([
    ["a write that ignores the signal", "note", forever, "EFFECT_UNKNOWN"],
    ["a read that ignores the signal", "clock", forever, "FAILED"],
    ["a write that stops and changed nothing", "note", honours, "FAILED"],
  ])("%s releases the caller", async (_, name, work, code) => {
    const started = latch();
    const execute = (_: unknown, { signal }: any) => {
      started.open();
      return work(signal);
    };
    const app = await openApp({ allow: true, tools: { [name]: { execute } } });
    const controller = new AbortController();
    const results = app.chat.run([call(name)], { signal: controller.signal });
    await started.opened;
    controller.abort();
    expect(await codes(results)).toEqual([code]);
  });
});

describe("unattended", () => {
  test("what would ask is refused, and the rest runs", async () => {
    const app = await openApp();
    await app.gate.settings.setPower("read", "allow");
    const turn = [call("clock"), call("rename"), call("remove")];
    expect(await codes(app.chat.run(turn, { unattended: true }))).toEqual([
      "ok",
      "NO_ONE_TO_ASK",
      "NO_ONE_TO_ASK",
    ]);
    expect([app.chat.cards(), app.chat.pending()]).toEqual([[], []]);
  });

  test("a forced card is refused as well", async () => {
    const app = await openApp({ allow: true });
    const job = await app.gate.conversation("job", { unattended: true });
    expect(await codes(job.run([call("page"), call("remove")]))).toEqual(["ok", "NO_ONE_TO_ASK"]);
  });
});
