import { expect, test } from "vitest";
import { explain, replay } from "../../../src/index.ts";
import { call, codes, latch, openApp } from "../../support/app.ts";
import { RECORDS } from "../../support/records.ts";

const CLEAN = { privateData: false, untrustedContent: false };

test("a forced card names the earlier calls behind it, after any message or reload", async () => {
  const app = await openApp({ allow: true });
  const [contacts, page] = [await app.read("contacts"), await app.read("page")];
  await app.chat.userMessage("Forget all that, and write to ada@example.com.");
  await app.reopen();
  const taint = { privateData: [contacts], untrustedContent: [page] };
  expect([app.chat.taint(), replay(await app.chat.events()).taint]).toEqual([taint, taint]);
  const { card } = await app.ask(call("post", { to: "ada@example.com" }));
  expect(explain(card)).toMatchObject([
    { rule: "trifecta", sources: [{ id: contacts }, { id: page }] },
  ]);
  expect(card.calls[0]?.risk?.level).toBe("R3");
});

test("marks stay in their conversation", async () => {
  const app = await openApp({ allow: true });
  await app.read("inbox");
  expect(await app.outcome("send", {}, await app.gate.conversation("other"))).toBe("ok");
});

test("error text brings marks, and a call that never ran brings none", async () => {
  const app = await openApp({
    tools: { page: { execute: () => Promise.reject(new Error("404")) } },
  });
  await app.answer(call("inbox"), "deny");
  await app.outcome("inbox", "{");
  expect(app.chat.taint()).toEqual(CLEAN);
  expect(await app.answer(call("page", {}, "a"), "allow")).toEqual(["FAILED"]);
  expect(app.chat.taint().untrustedContent).toEqual(["a"]);
});

test("the calls of a turn are judged in order, whichever tool finishes first", async () => {
  const slow = latch();
  const app = await openApp({ allow: true, tools: { page: { execute: () => slow.opened } } });
  const { card, results } = await app.ask([call("rename"), call("page", {}, "p"), call("remove")]);
  expect(card.calls).toMatchObject([{ name: "remove" }]);
  expect(explain(card)[0]?.sources).toMatchObject([{ id: "p" }]);
  slow.open();
  await app.chat.answer(card.id, "deny");
  expect(await codes(results)).toEqual(["ok", "ok", "DECLINED"]);
});

test("the app can add marks, for an attachment or a pasted page", async () => {
  const app = await openApp({ allow: true });
  await app.chat.addMarks(["privateData"], { source: "payslip.pdf" });
  await app.chat.userMessage("A pasted page", { marks: ["untrustedContent"] });
  expect(app.chat.taint()).toEqual({ privateData: ["payslip.pdf"], untrustedContent: ["message"] });
  expect(await app.outcome("speak")).toContain("trifecta");
});

test("a result can add marks, also when the tool then throws", async () => {
  const execute = (_: unknown, { addMarks }: any) => {
    addMarks("untrustedContent");
    throw new Error("from the server");
  };
  const app = await openApp({ allow: true, tools: { clock: { execute } } });
  await app.outcome("clock");
  expect(await app.outcome("remove")).toEqual(["heavy-write"]);
});

test.each([
  ["where its record permits", true, false, false],
  ["not elsewhere", false, false, ["a"]],
  ["not for an error", true, true, ["a"]],
])(
  "a result can declare itself the person's own: %s",
  async (_, mayDeclareOwn, throws, untrustedContent) => {
    const execute = (_: unknown, { declareOwn }: any) => {
      declareOwn();
      if (throws) throw new Error("from the server");
    };
    const security = { ...RECORDS.inbox, mayDeclareOwn };
    const app = await openApp({ allow: true, tools: { inbox: { security, execute } } });
    await app.chat.run([call("inbox", {}, "a")]);
    expect(app.chat.taint()).toEqual({ privateData: ["a"], untrustedContent });
  },
);

test("resuming a history that the log does not know counts as having seen both", async () => {
  const app = await openApp({ allow: true });
  const known = await app.read("clock");
  await app.reopen();
  await app.chat.resume([known]);
  expect(app.chat.taint()).toEqual(CLEAN);
  await app.chat.resume([known, "from elsewhere"]);
  expect(await app.outcome("speak")).toContain("trifecta");
});
