import { describe, expect, test } from "vitest";
import { OFFICE_RECORDS } from "../../catalog/index.ts";
import { replay } from "../../src/index.ts";
import { call, openApp } from "../support/app.ts";
import { RECORDS, record } from "../support/records.ts";

test("the strictest of a tool's powers wins", async () => {
  const app = await openApp();
  const { setPower } = app.gate.settings;
  await setPower("write", "allow");
  expect([await app.outcome("note"), await app.outcome("post")]).toEqual(["ok", ["power-asks"]]);
  await setPower("outbound", "deny");
  expect(await app.outcome("post")).toBe("DENIED_BY_POLICY");
});

test("the execute power is shown only once a tool declares it", async () => {
  const app = await openApp();
  expect(app.gate.settings.powers()).toEqual(["read", "write", "outbound"]);
  const security = record({ powers: ["execute"], reversibility: "irreversible" });
  app.gate.tools.add([app.tool("shell", { security })]);
  expect(app.gate.settings.powers()).toContain("execute");
});

test("a tool that is off is not offered, and is refused if called", async () => {
  const app = await openApp({
    tools: { rename: { security: { ...RECORDS.rename, defaultMode: "off" } } },
  });
  const hidden = () =>
    app.gate.tools.list().filter((tool) => !app.gate.tools.offered().includes(tool));
  await app.gate.settings.setMode("note", "off");
  expect(hidden().map(({ name }) => name)).toEqual(["note", "rename"]);
  expect([await app.outcome("note", "{"), await app.outcome("rename")]).toEqual([
    "DISABLED",
    "DISABLED",
  ]);
  await app.gate.settings.setMode("note", null);
  await app.gate.settings.setMode("rename", "ask");
  expect(hidden()).toEqual([]);
});

test("a tool set to ask does so although its power is allowed", async () => {
  const app = await openApp({ allow: true });
  await app.gate.settings.setMode("note", "ask");
  expect([await app.outcome("note"), await app.outcome("rename")]).toEqual([["mode-ask"], "ok"]);
});

test("office tools that write or send ask until the person changes that one tool", async () => {
  const tools = Object.fromEntries(
    [...OFFICE_RECORDS].map(([name, security]) => [name, { security }]),
  );
  const app = await openApp({ allow: true, tools });
  expect(await app.outcome("calendar_free_busy")).toBe("ok");
  expect(await app.outcome("mail_draft")).toEqual(["default-mode"]);
  await app.gate.settings.setMode("mail_draft", "auto");
  expect(await app.outcome("mail_draft")).toBe("ok");
  expect(await app.outcome("mail_send")).toEqual(["default-mode"]);
  await app.gate.settings.revoke("mail_draft");
  expect(app.gate.settings.status("mail_draft")).toMatchObject({
    mode: "ask",
    preview: { verdict: "ask" },
  });
});

describe("a grant", () => {
  test("is the mode auto, and holds across reloads and conversations until revoked", async () => {
    const app = await openApp();
    await app.answer(call("note", { n: 1 }), "always");
    await app.reopen();
    expect(app.gate.settings.status("note").mode).toBe("auto");
    expect(replay(await app.chat.events()).grants).toEqual(["note"]);
    expect(await app.outcome("note", { n: 2 }, await app.gate.conversation("other"))).toBe("ok");
    await app.gate.settings.revoke("note");
    expect(await app.outcome("note")).toEqual(["power-asks"]);
    expect(replay(await app.chat.events()).grants).toEqual([]);
  });

  test("revoking none leaves a tool that is off switched off", async () => {
    const app = await openApp({ allow: true });
    await app.gate.settings.setMode("note", "off");
    await app.gate.settings.revoke("note");
    expect(await app.outcome("note")).toBe("DISABLED");
  });

  test.each(["before", "after"])("loses to a power that is denied %s it", async (when) => {
    const app = await openApp();
    const { setMode, setPower } = app.gate.settings;
    if (when === "before") await setPower("write", "deny");
    await setMode("note", "auto");
    if (when === "after") await setPower("write", "deny");
    expect(await app.outcome("note")).toBe("DENIED_BY_POLICY");
  });

  test("does not skip the trifecta's card, but for the three exceptions", async () => {
    const app = await openApp({ allow: true, tools: { web_read: {}, web_search: {} } });
    await app.gate.settings.setMode("web_read", "auto");
    await app.read("inbox");
    expect(await app.outcome("web_read")).toContain("trifecta");
    expect(await app.answer(call("web_search"), "always")).toEqual(["ok"]);
    expect(await app.outcome("web_search")).toBe("ok");
  });

  test("does not silence a tool that always asks", async () => {
    const app = await openApp({ allow: true, tools: { library_context_policy_update: {} } });
    await app.gate.settings.setMode("library_context_policy_update", "auto");
    expect(await app.outcome("library_context_policy_update")).toEqual(["always-asks"]);
  });
});

describe("the trifecta warning", () => {
  async function withoutUntrustedTools() {
    const app = await openApp({ allow: true });
    for (const name of ["page", "inbox", "visit"]) await app.gate.settings.setMode(name, "off");
    await app.gate.settings.setMode("post", "auto");
    return app;
  }

  test("lists the enabled tools that can transmit, and sets them to ask", async () => {
    const app = await withoutUntrustedTools();
    const { settings } = app.gate;
    const warning = { transmitters: ["speak", "post", "send"] };
    expect(settings.warningFor("page")).toEqual(warning);
    expect(await settings.setMode("page", "auto")).toEqual({ warning });
    expect(await app.outcome("post")).toEqual(["mode-ask"]);
    expect(await app.outcome("visit")).toBe("DISABLED");
    expect(settings.grants()).toEqual(["page"]);
    expect(await settings.setMode("inbox", "auto")).toEqual({});
  });

  test("leaves alone those that the person keeps", async () => {
    const app = await withoutUntrustedTools();
    await app.gate.settings.setMode("page", null, { keep: ["post"] });
    expect([await app.outcome("post"), await app.outcome("send")]).toEqual(["ok", ["mode-ask"]]);
  });

  test("covers the very tool that is turned on", async () => {
    const app = await openApp();
    const { settings } = app.gate;
    for (const name of ["visit", "speak", "post", "send"]) await settings.setMode(name, "off");
    expect(await settings.setMode("send", "auto")).toEqual({ warning: { transmitters: ["send"] } });
    expect(settings.status("send").mode).toBe("ask");
  });

  test("is not given for a change that completes nothing", async () => {
    const { settings } = (await withoutUntrustedTools()).gate;
    expect(await settings.setMode("visit", "auto")).toEqual({});
    expect(await settings.setMode("page", "off")).toEqual({});
  });
});
