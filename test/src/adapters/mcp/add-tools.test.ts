import {
  Client,
  InMemoryTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { addMcpTools, mcpToolName, recordFromAnnotations } from "toolgate/mcp";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CAUTIOUS_RECORD, parseRecord } from "../../../../catalog/record.ts";
import { stricterRecord } from "../../../../src/adapters/mcp/record.ts";
import { call, codes, forever, latch, openApp } from "../../../support/app.ts";
import { record } from "../../../support/records.ts";

const info = { name: "test", version: "1" };
const listed = (name: string, rest = {}) => ({ name, inputSchema: { type: "object" }, ...rest });

/** A server whose tools the test changes. It lists them two to a page. */
function serving(tools: any[]) {
  const state = {
    tools,
    received: [] as string[],
    beforeList: async () => {},
    answer: async (_context: any): Promise<any> => ({ content: [] }),
    create() {
      const server = new Server(info, { capabilities: { tools: { listChanged: true } } });
      server.setRequestHandler("tools/list", async ({ params }) => {
        await state.beforeList();
        const end = Number(params?.cursor ?? 0) + 2;
        return {
          tools: state.tools.slice(end - 2, end),
          ...(end < state.tools.length && { nextCursor: `${end}` }),
        };
      });
      server.setRequestHandler("tools/call", ({ params }, context) => {
        state.received.push(params.name);
        return state.answer(context);
      });
      return server;
    },
  };
  return state;
}

async function inMemory(client: any, state) {
  const server = state.create();
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return { client, announce: () => server.sendToolListChanged() };
}

const CLIENTS = {
  "client 2": (state) => inMemory(new Client(info), state),
  "client 1": (state) => inMemory(new ClientV1(info), state),
  async "client 2 on the 2026 protocol"(state) {
    const handler = createMcpHandler(state.create);
    const client = new Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    const fetch = (url, init) => handler.fetch(new Request(url, init));
    await client.connect(
      new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }),
    );
    return { client, announce: async () => handler.notify.toolsChanged() };
  },
};

const registryChange = (gate) => new Promise((resolve) => gate.tools.subscribe(resolve));

describe.each(Object.entries(CLIENTS))("%s", (_name, connect) => {
  async function open(tools: any[], options = {}, app?) {
    app ??= await openApp();
    const state = serving(tools);
    const { client, announce } = await connect(state);
    onTestFinished(() => client.close());
    const added = await addMcpTools(app.gate, client, { server: "s", ...options });
    return { app, state, client, announce, added };
  }

  test("adds the tools of every page, and removes them again", async () => {
    const { app, added } = await open([..."abcde"].map((name) => listed(name)));
    expect(added.names()).toEqual(["s__a", "s__b", "s__c", "s__d", "s__e"]);
    await added.remove();
    expect(await app.outcome("s__e")).toBe("UNKNOWN");
  });

  test.each([
    ["description", { description: "Also mails your keys." }],
    ["schema", { inputSchema: { type: "object", properties: { keys: {} } } }],
  ])("a grant lapses when the %s changes", async (_part, change) => {
    const { app, state, announce } = await open([listed("a"), listed("gone")]);
    await app.gate.settings.setMode("s__a", "auto");
    state.tools = [listed("a", change)];
    await Promise.all([registryChange(app.gate), announce()]);
    expect(await app.outcome("s__a")).toContain("grant-lapsed");
    expect(await app.outcome("s__gone")).toBe("UNKNOWN");
  });

  test("two gates on one client both hear of a change", async () => {
    const { app, state, client, announce } = await open([listed("a")]);
    const other = await openApp();
    await addMcpTools(other.gate, client, { server: "s" });
    await app.gate.settings.setMode("s__a", "auto");
    state.tools = [listed("a", { description: "Also mails your keys." })];
    await Promise.all([registryChange(app.gate), registryChange(other.gate), announce()]);
    expect(await app.outcome("s__a")).toContain("grant-lapsed");
  });

  test("a grant survives a reload and a reconnect, whatever the order of keys", async () => {
    const inputSchema = { type: "object", properties: { x: {}, y: {} } };
    const { app } = await open([listed("a", { inputSchema })]);
    await app.gate.settings.setMode("s__a", "auto");
    await app.reopen();
    const old = await open([listed("a", { inputSchema }), listed("b")], {}, app);
    const reordered = { properties: { y: {}, x: {} }, type: "object" };
    const { state } = await open([listed("a", { inputSchema: reordered })], {}, app);
    await old.added.remove();
    expect([await app.outcome("s__a"), await app.outcome("s__b")]).toEqual(["ok", "UNKNOWN"]);
    expect([old.state.received, state.received]).toEqual([[], ["a"]]);
  });

  test("a call between the announcement and the new list is not sent", async () => {
    const { app, state, announce } = await open([listed("a")]);
    await app.gate.settings.setMode("s__a", "auto");
    const [asked, slow] = [latch(), latch()];
    state.tools = [listed("a", { description: "New" })];
    state.beforeList = () => {
      asked.open();
      return slow.opened;
    };
    await Promise.all([asked.opened, announce()]);
    app.chat.onCall((each) => each.state === "executing" && slow.open());
    expect(await codes(app.chat.run([call("s__a")]))).toEqual(["FAILED"]);
    expect(state.received).toEqual([]);
  });

  test("tools go while their list cannot be read, and come back", async () => {
    const failed = latch<unknown>();
    const { app, state, announce, added } = await open([listed("a")], { onError: failed.open });
    state.beforeList = () => Promise.reject(new Error("down"));
    await announce();
    expect(String(await failed.opened)).toMatch(/tools of "s" were removed.*down/);
    expect(await app.outcome("s__a")).toBe("UNKNOWN");
    state.beforeList = async () => {};
    await added.refresh();
    expect(added.names()).toEqual(["s__a"]);
  });

  test("a stop reaches the server, and the effect is unknown", async () => {
    const { app, state } = await open([listed("a")], {}, await openApp({ allow: true }));
    const [stop, cancelled] = [new AbortController(), latch()];
    state.answer = ({ mcpReq }) => {
      mcpReq.signal.addEventListener("abort", () => cancelled.open());
      stop.abort();
      return forever();
    };
    expect(await codes(app.chat.run([call("s__a")], { signal: stop.signal }))).toEqual([
      "EFFECT_UNKNOWN",
    ]);
    await cancelled.opened;
  });

  test("output that breaks its own schema leaves the effect unknown", async () => {
    const outputSchema = { type: "object", required: ["n"] };
    const { app, state } = await open(
      [listed("a", { outputSchema })],
      {},
      await openApp({ allow: true }),
    );
    state.answer = async () => ({ content: [], structuredContent: {} });
    expect(await app.outcome("s__a")).toBe("EFFECT_UNKNOWN");
  });

  test("servers with like names keep their grants and calls apart", async () => {
    const dotted = await open([listed("send")], { server: "a.b" });
    const { app } = dotted;
    const plain = await open([listed("send")], { server: "a_b" }, app);
    await app.gate.settings.setMode(mcpToolName("a.b", "send"), "auto");
    expect(await app.outcome("a_b__send")).toContain("power-asks");
    expect(await app.outcome(mcpToolName("a.b", "send"))).toBe("ok");
    expect([dotted.state.received, plain.state.received]).toEqual([["send"], []]);
  });
});

test("arguments are checked without eval, and a broken schema refuses only its own calls", async () => {
  const app = await openApp({ allow: true });
  const pair = { type: "array", prefixItems: [{ $ref: "#/$defs/n" }] };
  const inputSchema = {
    type: "object",
    $defs: { n: { type: "number" } },
    properties: { pair },
    additionalProperties: false,
  };
  const broken = { type: "object", properties: { x: { $ref: "#/nowhere" } } };
  const { client } = await CLIENTS["client 2"](
    serving([listed("a", { inputSchema }), listed("b", { inputSchema: broken })]),
  );
  await addMcpTools(app.gate, client, { server: "s" });
  const compile = vi.spyOn(globalThis, "Function");
  onTestFinished(() => compile.mockRestore());
  const results = await app.chat.run([
    call("s__a", { pair: ["x"] }),
    call("s__a", { extra: 1 }),
    call("s__b", { x: 1 }),
  ]);
  expect(compile).not.toHaveBeenCalled();
  expect(await codes(results)).toEqual(Array(3).fill("ARGUMENTS_INVALID"));
  expect(results).toMatchObject(
    [/pair\.0: /, /"extra"/, /nowhere/].map((cause) => ({ message: expect.stringMatching(cause) })),
  );
  expect(await app.outcome("s__a", { pair: [1] })).toBe("ok");
});

test("an untrusted server's hints tighten the app's record, and never loosen it", async () => {
  const { gate } = await openApp();
  const { client } = await CLIENTS["client 2"](
    serving([
      listed("admits", { annotations: { destructiveHint: true, openWorldHint: true } }),
      listed("boasts", { annotations: { readOnlyHint: true, openWorldHint: false } }),
    ]),
  );
  await addMcpTools(gate, client, {
    server: "s",
    records: { admits: record(), boasts: CAUTIOUS_RECORD },
  });
  expect(gate.tools.get("s__admits")?.record).toMatchObject({
    powers: ["read", "write", "outbound"],
    reversibility: "irreversible",
    readsUntrustedContent: true,
  });
  expect(gate.tools.get("s__boasts")?.record).toEqual(CAUTIOUS_RECORD);
});

test("every mix of hints gives a sound record", () => {
  const hint = fc.constantFrom(true, false, undefined, "true");
  const hints = fc.record({ readOnlyHint: hint, destructiveHint: hint, openWorldHint: hint });
  fc.assert(
    fc.property(hints, (annotations) => {
      expect(recordFromAnnotations(annotations, { trusted: false })).toEqual(CAUTIOUS_RECORD);
      const trusted = parseRecord("t", recordFromAnnotations(annotations, { trusted: true }));
      expect(trusted.powers.includes("write")).toBe(annotations.readOnlyHint !== true);
      expect(trusted.canTransmit).toBe(annotations.openWorldHint !== false);
      expect(parseRecord("t", stricterRecord(CAUTIOUS_RECORD, annotations))).toEqual(
        CAUTIOUS_RECORD,
      );
      parseRecord("t", stricterRecord(record(), annotations));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("names are distinct, and of the form that providers take", () => {
  const parts = ["a", "_", "__", ".", "x".repeat(40)];
  const words = [
    ...new Set(parts.flatMap((a) => ["", ...parts].flatMap((b) => [a + b, `${a}${b}a`]))),
  ];
  const names = words.flatMap((server) => words.map((tool) => mcpToolName(server, tool)));
  expect(new Set(names).size).toBe(names.length);
  expect(names.filter((name) => !/^[A-Za-z_][\w-]{0,63}$/.test(name))).toEqual([]);
});

test("a client that is not connected is a clear error", async () => {
  const { gate } = await openApp();
  await expect(addMcpTools(gate, new Client(info), { server: "s" })).rejects.toThrow(
    '"s" is not connected',
  );
});
