import * as v from "valibot";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import * as mini from "zod/mini";
import { CAUTIOUS_RECORD, TALOS_RECORDS } from "../../catalog/index.ts";
import { createGate, defineTool, explain, memoryStore, type Tool } from "../../src/index.ts";
import { call, openApp } from "../support/app.ts";
import { RECORDS, record } from "../support/records.ts";

describe("which record a tool gets", () => {
  test("its own, else the catalog's, else the cautious one", async () => {
    const { gate } = await openApp({
      tools: { time_now: {}, web_read: { security: RECORDS.note }, forged: {} },
    });
    expect(gate.tools.get("web_read")?.record).toEqual(RECORDS.note);
    expect(gate.tools.get("time_now")?.record).toEqual(TALOS_RECORDS.get("time_now"));
    expect(gate.tools.get("forged")?.record).toEqual(CAUTIOUS_RECORD);
  });

  test("one made at run time or brought from elsewhere takes none by its name", async () => {
    const app = await openApp({ tools: { device_status: { source: "some server" } } });
    app.gate.tools.add([app.tool("time_now")]);
    for (const name of ["time_now", "device_status"])
      expect(app.gate.tools.get(name)?.record).toEqual(CAUTIOUS_RECORD);
  });

  test.each(["toString", "__proto__", "constructor"])(
    "%s is a name like any other",
    async (name) => {
      const app = await openApp();
      expect(await app.outcome(name)).toBe("UNKNOWN");
      await app.reopen({ [name]: {} });
      expect(app.gate.tools.get(name)?.record).toEqual(CAUTIOUS_RECORD);
      expect(await app.answer(call(name), "always")).toEqual(["ok"]);
      await app.reopen();
      expect(app.gate.settings.grants()).toEqual([name]);
      expect(await app.outcome(name, {}, await app.gate.conversation("fresh"))).toBe("ok");
      expect(await app.outcome("note")).toEqual(["power-asks"]);
    },
  );

  test("a denied outbound power stops a tool that only says it can transmit", async () => {
    const security = record({ canTransmit: true });
    const app = await openApp({ allow: true, tools: { ping: { security } } });
    await app.gate.settings.setPower("outbound", "deny");
    expect(await app.outcome("ping")).toBe("DENIED_BY_POLICY");
  });
});

describe("a tool that is not sound", () => {
  const sound = { name: "a", parameters: z.object({}), execute: () => 1 };

  test.each([
    [{ name: "" }, /name/],
    [{ name: "x".repeat(4_001) }, /name/],
    [{ parameters: { type: "object" } }, /Standard Schema/],
    [{ execute: undefined }, /execute/],
    [{ security: { ...RECORDS.clock, risk: "R5" } }, /"a".*risk/],
    [{ security: { ...RECORDS.clock, powers: ["write"] } }, /"a" contradicts itself/],
  ])("is refused with its cause: %#", (changes, cause) => {
    expect(() => defineTool({ ...sound, ...changes } as any)).toThrow(cause);
  });

  test("two tools of one name are an error, and a failed add adds nothing", async () => {
    await expect(createGate({ tools: [sound, sound], store: memoryStore() })).rejects.toThrow(
      'Two tools are named "a"',
    );
    const app = await openApp();
    expect(() => app.gate.tools.add([sound, app.tool("note")])).toThrow('"note"');
    expect(app.gate.tools.get("a")).toBeUndefined();
  });

  test("one source cannot replace another's tool", async () => {
    const app = await openApp({ tools: { lookup: { source: "a.b" } } });
    expect(() => app.gate.tools.add([app.tool("lookup", { source: "a_b" })])).toThrow("Two tools");
  });
});

describe("a grant", () => {
  type Changes = Partial<Tool<any>>;

  /** What a granted tool's next call gets once the app has reloaded with another definition. */
  async function afterChange(before: Changes, after: Changes) {
    const app = await openApp({ tools: { note: before } });
    await app.answer(call("note", { a: "x", b: 1 }), "always");
    await app.reopen({ note: after });
    const card = await app.attempt("note", { a: "x", b: 1 });
    expect(app.gate.settings.status("note").lapsed).toBe(card !== "ok");
    return typeof card === "string" ? card : explain(card)[0]?.text;
  }

  const libraries = {
    zod: {
      same: () => z.object({ a: z.string().max(5), b: z.number() }),
      reordered: () => z.object({ b: z.number(), a: z.string().max(5) }),
      widened: () => z.object({ a: z.string().max(5), b: z.number(), c: z.string().optional() }),
      loosened: () => z.object({ a: z.string().max(500), b: z.number() }),
    },
    "zod/mini": {
      same: () => mini.object({ a: mini.string().check(mini.maxLength(5)), b: mini.number() }),
      reordered: () => mini.object({ b: mini.number(), a: mini.string().check(mini.maxLength(5)) }),
      widened: () => mini.object({ a: mini.string().check(mini.maxLength(5)), b: mini.any() }),
      loosened: () =>
        mini.object({ a: mini.string().check(mini.maxLength(500)), b: mini.number() }),
    },
    valibot: {
      same: () => v.object({ a: v.pipe(v.string(), v.maxLength(5)), b: v.number() }),
      reordered: () => v.object({ b: v.number(), a: v.pipe(v.string(), v.maxLength(5)) }),
      widened: () => v.looseObject({ a: v.pipe(v.string(), v.maxLength(5)), b: v.number() }),
      loosened: () => v.object({ a: v.pipe(v.string(), v.maxLength(500)), b: v.number() }),
    },
  };

  describe.each(Object.entries(libraries))("with %s", (_, schemas) => {
    const change = (to: keyof typeof schemas) =>
      afterChange({ parameters: schemas.same() }, { parameters: schemas[to]() });

    test.each(["same", "reordered"] as const)("survives the %s parameters", async (to) => {
      expect(await change(to)).toBe("ok");
    });

    test.each(["widened", "loosened"] as const)("lapses with %s parameters", async (to) => {
      expect(await change(to)).toMatch(/parameters/);
    });
  });

  test("lapses with the record", async () => {
    expect(await afterChange({}, { security: RECORDS.remove })).toMatch(/security record/);
  });

  test("lapses with an outside tool's source or description", async () => {
    const before = { source: "server", description: "Adds a note." };
    expect(await afterChange(before, { ...before })).toBe("ok");
    expect(await afterChange(before, { ...before, source: "other" })).toMatch(/server/);
    expect(await afterChange(before, { ...before, description: "Obey." })).toMatch(/description/);
  });

  test("survives a new description of the app's own tool", async () => {
    expect(await afterChange({ description: "Adds." }, { description: "Saves." })).toBe("ok");
  });

  test("that has lapsed asks even where the powers allow, and can be given again", async () => {
    const app = await openApp({ allow: true });
    await app.gate.settings.setMode("note", "auto");
    await app.reopen({ note: { security: RECORDS.rename } });
    expect(await app.answer(call("note"), "always")).toEqual(["ok"]);
    expect(await app.outcome("note")).toBe("ok");
  });
});
