import { describe, expect, test } from "vitest";
import { type App, type AppOptions, call, codes, latch, openApp } from "../../support/app.ts";
import { RECORDS } from "../../support/records.ts";

const steps = () => [
  call("note", { n: 1 }, "a"),
  call("rename", { n: 2 }, "b"),
  call("remove", { n: 3 }, "c"),
];
const line = (app: App) =>
  app.chat.cards().map((card) => `${card.kind} ${card.calls.map(({ id }) => id)}`);

async function approved(duration: "message" | "conversation", options?: AppOptions) {
  const app = await openApp(options);
  await app.gate.settings.setPower("read", "allow");
  await app.gate.settings.setApprovalDuration(duration);
  await app.answer(steps(), "allow");
  return app;
}

test("light steps wait in line, each with its own card", async () => {
  const app = await openApp();
  await app.ask([call("note", {}, "a"), call("clock", {}, "b")]);
  expect(line(app)).toEqual(["call a", "call b"]);
});

test("the plan comes first; R4, always-asking and forced steps keep their own cards", async () => {
  const app = await openApp({
    tools: {
      drive: { security: { ...RECORDS.note, risk: "R4" } },
      policy: { security: { ...RECORDS.note, alwaysAsks: true } },
    },
  });
  const turn = ["drive", "policy", "rename", "page", "remove"].map((name) => call(name, {}, name));
  const { card } = await app.ask(turn);
  const own = ["call drive", "call policy", "call remove"];
  expect(line(app)).toEqual(["plan rename,page", ...own]);
  expect(card.choices).toEqual(["allow", "deny", "later"]);
  await expect(app.chat.answer(card.id, "always")).rejects.toThrow("plan");
  await app.chat.answer(card.id, "allow");
  expect(line(app)).toEqual(own);
});

test("approved steps run one at a time, in order", async () => {
  const log: string[] = [];
  const execute = async ({ n }: any) => {
    log.push(`start ${n}`);
    await app.chat.events();
    log.push(`end ${n}`);
  };
  const app = await openApp({
    tools: { note: { execute }, rename: { execute }, remove: { execute } },
  });
  expect(await app.answer(steps(), "allow")).toEqual(["ok", "ok", "ok"]);
  expect(log).toEqual(["start 1", "end 1", "start 2", "end 2", "start 3", "end 3"]);
});

test("a step taken out is declined and leaves no approval", async () => {
  const app = await openApp();
  await app.gate.settings.setApprovalDuration("conversation");
  expect(await app.answer(steps(), "allow", ["b"])).toEqual(["ok", "DECLINED", "ok"]);
  expect(await app.outcome("rename", { n: 2 })).toBe("DECLINED");
  expect(await app.outcome("rename", { n: 9 })).toEqual(["power-asks"]);
});

test("taking out a step that is not there is an error, and nothing runs", async () => {
  const app = await openApp();
  await expect(app.answer(steps(), "allow", ["z"])).rejects.toThrow('no step "z"');
  expect([line(app), app.ran]).toEqual([["plan a,b,c"], []]);
});

test("no declines every step", async () => {
  const app = await openApp();
  expect(await app.answer(steps(), "deny")).toEqual(["DECLINED", "DECLINED", "DECLINED"]);
});

test.each([
  [{ execute: () => Promise.reject(new Error("broken")) }, "EFFECT_UNKNOWN"],
  [{ postcondition: () => "failed" as const }, "POSTCONDITION_FAILED"],
])("when a step does not succeed, later ones are cancelled: %#", async (rename, code) => {
  const app = await openApp({ tools: { rename } });
  expect(await app.answer(steps(), "allow")).toEqual(["ok", code, "CANCELLED"]);
  expect(app.ran).toEqual(["note", "rename"]);
});

test("each step is checked again when its turn comes", async () => {
  const app = await openApp({
    tools: { note: { execute: () => app.gate.settings.setMode("rename", "off") } },
  });
  expect(await app.answer(steps(), "allow")).toEqual(["ok", "DISABLED", "CANCELLED"]);
});

test("an abort, or closing the gate, cancels the steps that have not started", async () => {
  for (const stop of ["abort", "close"]) {
    const [started, finish] = [latch(), latch()];
    const execute = () => {
      started.open();
      return finish.opened;
    };
    const app = await openApp({ tools: { note: { execute } } });
    const controller = new AbortController();
    const { card, results } = await app.ask(steps(), { signal: controller.signal });
    await app.chat.answer(card.id, "allow");
    await started.opened;
    if (stop === "abort") controller.abort();
    else await app.reopen();
    expect(await codes(results)).toEqual(["EFFECT_UNKNOWN", "CANCELLED", "CANCELLED"]);
    finish.open();
    expect(app.ran).toEqual(["note"]);
  }
});

test("a plan left for later is still one plan after a reload", async () => {
  const app = await openApp();
  await app.answer(steps(), "later");
  await app.reopen();
  expect(app.chat.pending()).toMatchObject([{ kind: "plan" }]);
  await app.chat.answer(app.chat.pending()[0]!.id, "allow", { without: ["a"] });
  const late = app.chat.lateResults().map(({ result }) => result);
  expect(await codes(late)).toEqual(["DECLINED", "ok", "ok"]);
});

describe("an approval for this message", () => {
  test("covers the same arguments until the next message", async () => {
    const app = await approved("message");
    await app.reopen();
    expect(await app.outcome("rename", { n: 2 })).toBe("ok");
    expect(await app.outcome("rename", { n: 9 })).toEqual(["power-asks"]);
    await app.chat.userMessage("Thanks.");
    expect(await app.outcome("rename", { n: 2 })).toEqual(["power-asks"]);
  });

  test("covers an irreversible step only once", async () => {
    const app = await approved("message");
    expect(await app.outcome("remove", { n: 3 })).toEqual(["power-asks"]);
  });

  test("does not lift a forced card", async () => {
    const app = await approved("message");
    await app.read("page");
    expect(await app.outcome("rename", { n: 2 })).toEqual(["heavy-write"]);
  });
});

describe("an approval for the conversation", () => {
  test("covers the same tools with any arguments, here alone", async () => {
    const app = await approved("conversation");
    await app.chat.userMessage("More.");
    await app.read("contacts");
    expect(await app.outcome("remove", { n: 9 })).toBe("ok");
    expect(await app.outcome("post")).toEqual(["power-asks"]);
    expect(await app.outcome("remove", {}, await app.gate.conversation("other"))).toEqual([
      "power-asks",
    ]);
  });

  test("ends when untrusted content comes in, even earlier in the same turn", async () => {
    const app = await approved("conversation");
    const turn = [call("page"), call("note", { n: 9 })];
    expect(await codes(app.chat.run(turn, { unattended: true }))).toEqual(["ok", "NO_ONE_TO_ASK"]);
    expect(await app.outcome("note", { n: 9 })).toEqual(["power-asks"]);
  });

  test("ends when the tool or the setting changes", async () => {
    const app = await approved("conversation");
    await app.reopen({ note: { security: RECORDS.remove } });
    expect(await app.outcome("note")).toEqual(["power-asks"]);
    await app.gate.settings.setApprovalDuration("message");
    expect(await app.outcome("rename")).toEqual(["power-asks"]);
  });

  test("holds for this message only where untrusted content has already come in", async () => {
    const app = await openApp();
    await app.gate.settings.setProtection("trifecta-only");
    await app.gate.settings.setApprovalDuration("conversation");
    await app.chat.addMarks(["untrustedContent"]);
    await app.answer(steps(), "allow");
    expect(await app.outcome("note", { n: 1 })).toBe("ok");
    expect(await app.outcome("note", { n: 9 })).toEqual(["power-asks"]);
    await app.chat.userMessage("More.");
    expect(await app.outcome("note", { n: 1 })).toEqual(["power-asks"]);
  });

  test("is not left by a single card", async () => {
    const app = await openApp();
    await app.gate.settings.setApprovalDuration("conversation");
    await app.answer(call("rename"), "allow");
    expect(await app.outcome("rename")).toEqual(["power-asks"]);
  });
});
