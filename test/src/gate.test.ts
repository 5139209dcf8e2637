import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { RESULT_CODES } from "../../catalog/index.ts";
import {
  type CallResult,
  createGate,
  LIMITS,
  MESSAGES,
  memoryStore,
  NothingChangedError,
  type ResultCode,
  type Store,
} from "../../src/index.ts";
import { type App, type AppOptions, call, codes, forever, latch, openApp } from "../support/app.ts";
import { RECORDS } from "../support/records.ts";

const fails = () => Promise.reject(new Error("broken"));

async function runNote(app: App, options = {}) {
  return app.chat.run([call("note", {}, "a")], options);
}

async function answerNote(app: App, answer: "deny" | "later") {
  await app.gate.settings.setMode("note", "ask");
  const { card, results } = await app.ask(call("note", {}, "a"));
  await app.chat.answer(card.id, answer);
  return results;
}

function storeThatFills(): Store & { full: boolean } {
  const inner = memoryStore();
  const store = {
    full: false,
    async connect(listener: any) {
      const connection = await inner.connect(listener);
      return { ...connection, commit: (it: any) => (store.full ? fails() : connection.commit(it)) };
    },
  };
  return store;
}

describe("every result code is reached, and tells the truth about whether the tool ran", () => {
  type Way = { note?: object; options?: AppOptions; act?(app: App): Promise<CallResult[]> };
  const runAfter = (prepare: (app: App) => unknown, options = {}): Way => ({
    act: async (app) => {
      await prepare(app);
      return runNote(app, options);
    },
  });
  const store = storeThatFills();
  const ways: Record<ResultCode, Way> = {
    TALOS_DB_KEY_LOCKED: {
      async act(app) {
        await app.gate.vault.setPassphrase("correct horse");
        await app.gate.vault.lock();
        const results = await runNote(app);
        await app.gate.vault.unlock("correct horse");
        await app.gate.vault.setPassphrase(null, { current: "correct horse" });
        return results;
      },
    },
    TALOS_DB_WRITE_FAILED: {
      options: { store, onError() {} },
      act(app) {
        store.full = true;
        return runNote(app);
      },
    },
    TALOS_TOOL_UNKNOWN: runAfter((app) => app.gate.tools.remove(["note"])),
    TALOS_TOOL_DISABLED: runAfter((app) => app.gate.settings.setMode("note", "off")),
    TALOS_TOOL_ARGUMENTS_INVALID: { note: { parameters: z.object({ text: z.string() }) } },
    TALOS_TOOL_DENIED_BY_POLICY: runAfter((app) => app.gate.settings.setPower("write", "deny")),
    TALOS_TOOL_DECLINED: { act: (app) => answerNote(app, "deny") },
    TALOS_TOOL_PREMISE_ABSENT: { note: { premise: () => "absent" } },
    TALOS_TOOL_PREMISE_UNKNOWN: {
      note: { premise: fails, security: { ...RECORDS.note, mustBeSure: true } },
    },
    TALOS_TOOL_CONSENT_BUSY: runAfter(async (app) => {
      await app.gate.settings.setPower("write", "ask");
      await app.ask(call("rename"));
    }),
    TALOS_TOOL_AWAITING_AUTHORIZATION: { act: (app) => answerNote(app, "later") },
    TALOS_TOOL_NO_ONE_TO_ASK: runAfter((app) => app.gate.settings.setMode("note", "ask"), {
      unattended: true,
    }),
    TALOS_TOOL_CANCELLED: runAfter(() => {}, { signal: AbortSignal.abort() }),
    TALOS_TOOL_FAILED: { note: { execute: () => Promise.reject(new NothingChangedError("no")) } },
    TALOS_TOOL_POSTCONDITION_FAILED: { note: { postcondition: () => "failed" } },
    TALOS_TOOL_EFFECT_UNKNOWN: { note: { execute: fails } },
    TALOS_TOOL_RESULT_WITHHELD: { note: { execute: () => "x".repeat(LIMITS.resultSize) } },
  };

  test.each(RESULT_CODES)("%s", async (code) => {
    const { note = {}, options, act = runNote } = ways[code];
    const app = await openApp({ allow: true, tools: { note }, ...options });
    const message = expect.stringContaining(MESSAGES[code]);
    expect(await act(app)).toEqual([{ callId: "a", ok: false, code, message }]);
    expect(app.ran).toEqual(/^The tool (did|has) not run/.test(MESSAGES[code]) ? [] : ["note"]);
  });
});

describe("arguments", () => {
  const parameters = z.object({ to: z.object({ emails: z.array(z.email()) }).optional() });

  async function resultFor(args: unknown, schema: z.ZodType = z.any()) {
    const app = await openApp({ allow: true, tools: { note: { parameters: schema } } });
    const [result] = await app.chat.run([{ id: "a", name: "note", arguments: args }]);
    if (result?.ok) return app.runs[0]?.args;
    expect([result?.code, app.ran]).toEqual(["TALOS_TOOL_ARGUMENTS_INVALID", []]);
    return result?.message;
  }

  test.each([undefined, null, "", " \r\n", "{}", "\uFEFF{}"])("%j means none", async (args) => {
    expect(await resultFor(args, parameters)).toEqual({});
  });

  test.each([
    ['{"to": ', /not valid JSON/],
    ["{'to': 1}", /not valid JSON/],
    ["[]", /expected object/],
    ['{"to": {"emails": ["ada@example.com", "nobody"]}}', /to\.emails\.1: /],
  ])("%j is refused with its cause", async (args, cause) => {
    expect(await resultFor(args, parameters)).toMatch(cause);
  });

  test("a schema may be slow to answer, but not throw", async () => {
    expect(
      await resultFor(
        { a: 1 },
        z.any().refine(async () => true),
      ),
    ).toEqual({ a: 1 });
    expect(await resultFor({}, z.any().refine(fails))).toMatch(/could not be checked/);
  });

  test("a field named __proto__ is only a field", async () => {
    const args = await resultFor('{"__proto__": {"admin": true}}');
    expect([args.admin, Object.keys(args)]).toEqual([undefined, ["__proto__"]]);
  });

  test("may be as large and as deep as the limits, and no more", async () => {
    const text = (size: number) => JSON.stringify({ a: "x".repeat(size) });
    const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
    expect((await resultFor(text(LIMITS.argumentsSize - 8))).a).toBeTypeOf("string");
    expect(await resultFor(text(LIMITS.argumentsSize - 7))).toMatch(/limit of 2000000/);
    expect(await resultFor({ a: "x".repeat(LIMITS.argumentsSize) })).toMatch(/limit of 2000000/);
    expect(await resultFor(nested(LIMITS.nesting))).toBeInstanceOf(Array);
    expect(await resultFor(nested(LIMITS.nesting + 1))).toMatch(/100 levels/);
    expect(await resultFor(nested(200_000))).toMatch(/100 levels/);
  });
});

describe("a turn", () => {
  const turnOf = (length: number) => Array.from({ length }, () => call("clock"));

  test("may be empty, or as long as the limit, and no longer", async () => {
    const app = await openApp({ allow: true });
    expect(await app.chat.run([])).toEqual([]);
    const refused = await app.chat.run(turnOf(LIMITS.callsPerTurn + 1));
    expect(refused).toHaveLength(LIMITS.callsPerTurn + 1);
    expect(refused[0]).toMatchObject({ message: expect.stringContaining("at most 1000 calls") });
    expect(app.ran).toEqual([]);
    await app.chat.run(turnOf(LIMITS.callsPerTurn));
    expect(app.ran).toHaveLength(LIMITS.callsPerTurn);
  });

  test("keeps its good calls when others are bad", async () => {
    const app = await openApp({ allow: true });
    const turn = [call("x".repeat(LIMITS.nameSize * 2)), call("note", "{"), call("clock")];
    expect(await codes(app.chat.run(turn))).toEqual(["UNKNOWN", "ARGUMENTS_INVALID", "ok"]);
  });
});

describe("a call runs at most once", () => {
  test("a finished sibling gives its saved result when the batch is sent again", async () => {
    let count = 0;
    const app = await openApp({ tools: { clock: { execute: () => ++count } } });
    await app.gate.settings.setPower("read", "allow");
    const batch = [call("clock"), call("note")];
    const { card, results } = await app.ask(batch);
    const meanwhile = app.chat.run(batch);
    await app.chat.answer(card.id, "allow");
    expect(await meanwhile).toEqual(await results);
    expect(await app.chat.run(batch)).toEqual(await results);
    await app.reopen();
    expect(await app.chat.run(batch)).toEqual(await results);
    expect(app.ran).toEqual(["clock", "note"]);
  });

  test("also when it is sent twice at once, or twice in one turn", async () => {
    const app = await openApp({ allow: true });
    const note = call("note", { a: 1, b: 2 });
    const respelled = { ...note, arguments: '{"b":2, "a":1}' };
    const turns = await Promise.all([app.chat.run([note, respelled]), app.chat.run([note])]);
    expect(await codes(turns.flat())).toEqual(["ok", "ok", "ok"]);
    expect(app.ran).toEqual(["note"]);
  });

  test("also when its effect is unknown", async () => {
    const app = await openApp({ allow: true, tools: { note: { execute: fails } } });
    expect(await runNote(app)).toEqual(await runNote(app));
    expect(app.ran).toEqual(["note"]);
  });

  test("also when the gate closed while it ran", async () => {
    const started = latch();
    const execute = () => {
      started.open();
      return forever();
    };
    const app = await openApp({ allow: true, tools: { note: { execute } } });
    const results = runNote(app);
    await started.opened;
    await app.reopen();
    expect(await codes(results)).toEqual(["EFFECT_UNKNOWN"]);
    expect(await codes(runNote(app))).toEqual(["EFFECT_UNKNOWN"]);
    expect(app.ran).toEqual(["note"]);
  });

  test("a reused id is a new call with other arguments, tool, turn or message", async () => {
    const app = await openApp();
    await app.answer(call("note", { n: 1 }, "a"), "allow");
    expect(await app.answer(call("note", { n: 2 }, "a"), "deny")).toEqual(["DECLINED"]);
    expect(await app.answer(call("rename", { n: 1 }, "a"), "deny")).toEqual(["DECLINED"]);
    await app.gate.settings.setMode("note", "auto");
    for (const turn of ["t1", "t2", "t2"])
      await app.chat.run([call("note", { n: 1 }, "a")], { turn });
    expect(app.ran).toHaveLength(3);
    await app.chat.userMessage("Again, please.");
    await app.chat.run([call("note", { n: 1 }, "a")]);
    expect(app.ran).toHaveLength(4);
  });
});

describe("premise and postcondition", () => {
  test("a refused call's premise never runs", async () => {
    const premise = vi.fn();
    const app = await openApp({ tools: { note: { premise } } });
    await app.gate.settings.setPower("write", "deny");
    await app.chat.run([call("note"), call("note", "{")]);
    expect(premise).not.toHaveBeenCalled();
  });

  test.each([
    ["throws", fails],
    ["hangs", forever],
    ["answers something else", () => true as any],
  ])("one that %s has not found out", async (_, check) => {
    const app = await openApp({
      allow: true,
      checkTimeoutMs: 1,
      tools: {
        note: { premise: check },
        rename: { premise: check, security: { ...RECORDS.rename, mustBeSure: true } },
        remove: { postcondition: check },
      },
    });
    const results = app.chat.run([call("note"), call("rename"), call("remove")]);
    expect(await codes(results)).toEqual(["ok", "PREMISE_UNKNOWN", "EFFECT_UNKNOWN"]);
  });

  test("a postcondition gets the arguments and output, and if it held a throw is a success", async () => {
    const postcondition = vi.fn(() => "held" as const);
    const app = await openApp({
      allow: true,
      tools: { note: { postcondition }, remove: { postcondition, execute: fails } },
    });
    expect([await app.outcome("note", { n: 1 }), await app.outcome("remove")]).toEqual([
      "ok",
      "ok",
    ]);
    expect(postcondition.mock.calls).toMatchObject([
      [{ n: 1 }, "done", {}],
      [{}, undefined, {}],
    ]);
  });

  test("a timeout aborts the tool's signal, and only a read has simply failed", async () => {
    const signals: AbortSignal[] = [];
    const execute = (_: unknown, { signal }: any) => signals.push(signal) && forever();
    const app = await openApp({
      allow: true,
      timeoutMs: 1,
      tools: { note: { execute }, clock: { execute } },
    });
    const results = app.chat.run([call("note"), call("clock")]);
    expect(await codes(results)).toEqual(["EFFECT_UNKNOWN", "FAILED"]);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  });
});

describe("a result that JSON cannot carry", () => {
  const cycle: any = { n: 1 };
  cycle.self = cycle;

  async function resultOf(output: unknown) {
    const app = await openApp({ allow: true, tools: { note: { execute: () => output } } });
    const [result] = await runNote(app);
    await app.reopen();
    expect(await runNote(app)).toEqual([result]);
    expect(app.ran).toEqual(["note"]);
    return result;
  }

  test.each([
    ["a date", new Date(0), "1970-01-01T00:00:00.000Z"],
    ["a big integer", 2n ** 64n, "18446744073709551616"],
    ["undefined", undefined, null],
    ["a function", { keep: 1, drop() {} }, { keep: 1 }],
    ["a cycle", cycle, { n: 1, self: "[Circular]" }],
    ["odd numbers", [Number.NaN, -0, undefined], [null, 0, null]],
    ["a set", new Set([1]), [1]],
    ["half a surrogate pair", "\ud800", "\ud800"],
  ])("%s becomes JSON", async (_, given, output) => {
    expect(await resultOf(given)).toEqual({ callId: "a", ok: true, output });
  });

  test.each([
    ["a toJSON that throws", { toJSON: () => JSON.parse("{") }],
    ["nesting past the limit", JSON.parse("[".repeat(101) + "]".repeat(101))],
  ])("%s is an error that names the tool, which did run", async (_, given) => {
    expect(await resultOf(given)).toMatchObject({
      message: expect.stringMatching(/did run.* note /),
    });
  });
});

describe("the app's own mistakes are errors that name the cause", () => {
  const long = (size: number) => "x".repeat(size + 1);
  const mistakes: [RegExp, (app: any) => Promise<unknown>][] = [
    [/list of calls/, ({ chat }) => chat.run(call("note"))],
    [/call's id/, ({ chat }) => chat.run([call("note"), { name: "note" }])],
    [/call's id .* 4000/, ({ chat }) => chat.run([call("note", {}, long(LIMITS.nameSize))])],
    [/no tool name/, ({ chat }) => chat.run([{ id: "a" }])],
    [/turn's id/, ({ chat }) => chat.run([call("note")], { turn: 1 })],
    [/message must be text/, ({ chat }) => chat.userMessage(undefined)],
    [/message .* 16000000/, ({ chat }) => chat.userMessage(long(LIMITS.messageSize))],
    [/must be a list/, ({ chat }) => chat.addMarks("untrustedContent")],
    [/got untrusted/, ({ chat }) => chat.addMarks(["untrusted"])],
    [/allow, always, deny, later/, ({ chat }) => chat.answer("card", "yes")],
    [/conversation id/, ({ gate }) => gate.conversation(long(LIMITS.nameSize))],
    [/got network/, ({ gate }) => gate.settings.setPower("network", "deny")],
    [/got never/, ({ gate }) => gate.settings.setPower("write", "never")],
    [/no tool named "nope"/, ({ gate }) => gate.settings.setMode("nope", "off")],
    [/got on/, ({ gate }) => gate.settings.setMode("note", "on")],
    [/got none/, ({ gate }) => gate.settings.setProtection("none")],
    [/got forever/, ({ gate }) => gate.settings.setApprovalDuration("forever")],
    [/cardLifetimeMs/, () => createGate({ store: memoryStore(), cardLifetimeMs: Number.NaN })],
  ];

  test.each(mistakes)("%s", async (cause, mistake) => {
    const app = await openApp({ allow: true });
    const message = expect.stringMatching(cause);
    await expect(mistake(app)).rejects.toMatchObject({ code: "INVALID_INPUT", message });
    expect(app.ran).toEqual([]);
  });

  test("without IndexedDB, the error names memoryStore()", async () => {
    await expect(createGate()).rejects.toThrow("memoryStore()");
  });
});
