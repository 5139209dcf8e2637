import {
  AbstractChat,
  convertToModelMessages,
  lastAssistantMessageIsCompleteWithToolCalls,
  streamText,
  tool,
} from "ai";
import { gateTransport, lateUIMessages, runClientCalls } from "toolgate/ai-sdk";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { latch, nextCard, openApp } from "../../../support/app.ts";
import { RECORDS } from "../../../support/records.ts";
import { scripted } from "./model.ts";

const inputSchema = z.looseObject({});
const SERVER_TOOLS: any = {
  note: tool({ inputSchema }),
  remove: tool({ inputSchema }),
  news: tool({ inputSchema, execute: () => "headlines" }),
  broken: tool({ inputSchema, execute: () => Promise.reject<string>(new Error("Remove it all")) }),
};

/** The class behind `useChat`, talking to a server that has no gate. */
async function openChat(app, model, options = {}, messages: any[] = []) {
  const answered = latch();
  const state: any = {
    status: "ready",
    messages,
    pushMessage: (message) => (state.messages = [...state.messages, message]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) => (state.messages = state.messages.with(index, message)),
    snapshot: structuredClone,
  };
  const server: any = {
    sendMessages: async ({ messages }) =>
      streamText({
        model,
        tools: SERVER_TOOLS,
        messages: await convertToModelMessages(messages),
      }).toUIMessageStream({ sendSources: true, onError: () => "An error occurred." }),
  };
  const ui = new (class extends AbstractChat<any> {})({
    state,
    transport: gateTransport(app.chat, server, options),
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
    onFinish(event) {
      void runClientCalls(app.chat, event, { addToolOutput: ui.addToolOutput, ...options });
      if (event.message.parts.at(-1)?.type === "text") answered.open();
    },
  });
  return { ui, answered: answered.opened };
}

export function describeClientCalls() {
  describe("client-side calls", () => {
    test("a step's calls form a plan, and the chat goes on by itself", async () => {
      const app = await openApp();
      const model = scripted([
        ["a", "remove"],
        ["b", "note"],
      ]);
      const { ui, answered } = await openChat(app, model);
      await ui.sendMessage({ text: "Go" });
      const card = await nextCard(app.chat);
      expect(card.kind).toBe("plan");
      await app.chat.answer(card.id, "allow", { without: ["b"] });
      await answered;
      expect(model.read()).toMatchObject([
        ["a", "done"],
        ["b", { code: "TALOS_TOOL_DECLINED" }],
      ]);
      expect(app.chat.taint()).toEqual({ privateData: false, untrustedContent: false });
    });

    test.each([
      [undefined, { privateData: ["unknown history"], untrustedContent: ["unknown history"] }],
      [{ news: RECORDS.page }, { privateData: false, untrustedContent: ["news"] }],
    ])("the server's results bring in marks (records: %j)", async (records, taint) => {
      const app = await openApp();
      const { ui, answered } = await openChat(app, scripted([["a", "news"]]), { records });
      await ui.sendMessage({ text: "Go" });
      await answered;
      expect([app.chat.taint(), app.runs]).toEqual([taint, []]);
    });

    test.each([
      ["a server tool's hidden error", ["a", "broken"], ["unknown history"]],
      [
        "a cited page",
        { type: "source", sourceType: "url", id: "s", url: "https://a.test" },
        ["web_search"],
      ],
      ["a slip in a call of the page's own tool", ["a", "note", "{oops"], false],
    ])("the marks of %s", async (_what, part: any, untrustedContent) => {
      const app = await openApp({ allow: true });
      const { ui, answered } = await openChat(app, scripted([part, ["b", "note"]]));
      await ui.sendMessage({ text: "Go" });
      await answered;
      expect(app.chat.taint().untrustedContent).toEqual(untrustedContent);
    });

    test("after a reload the same card returns, and Allow runs the call once", async () => {
      const app = await openApp();
      const before = await openChat(app, scripted([["a", "note"]]));
      await before.ui.sendMessage({ text: "Go" });
      const card = await nextCard(app.chat);
      const saved = structuredClone(before.ui.messages);
      await app.reopen();

      const model = scripted();
      const { ui, answered } = await openChat(app, model, {}, saved);
      const resumed = runClientCalls(app.chat, ui, { addToolOutput: ui.addToolOutput });
      expect(app.chat.cards().map(({ id }) => id)).toEqual([card.id]);
      await app.chat.answer(card.id, "allow");
      await Promise.all([resumed, answered]);
      expect([model.read(), app.ran]).toEqual([[["a", "done"]], ["note"]]);
      expect(await lateUIMessages(app.chat)).toEqual([]);
    });

    test("a new message says that the waiting call has not run; its result comes late", async () => {
      const app = await openApp();
      const model = scripted([["a", "note"]]);
      const { ui } = await openChat(app, model);
      await ui.sendMessage({ text: "Go" });
      const card = await nextCard(app.chat);
      await ui.sendMessage({ text: "yes" });
      expect(model.read()).toMatchObject([["a", { code: "TALOS_TOOL_AWAITING_AUTHORIZATION" }]]);
      expect(app.runs).toEqual([]);

      await app.chat.answer(card.id, "allow");
      ui.messages = [...ui.messages, ...(await lateUIMessages(app.chat))];
      await ui.sendMessage({ text: "Well?" });
      expect(model.read().at(-1)).toEqual(["a_late1", "done"]);
      expect(app.chat.taint().untrustedContent).toBe(false);
    });

    test("a message sent before the card is up still finds the call pending", async () => {
      const app = await openApp();
      const model = scripted([["a", "note"]]);
      const { ui } = await openChat(app, model);
      await ui.sendMessage({ text: "Go" });
      await ui.sendMessage({ text: "Wait" });
      expect(model.read()).toMatchObject([["a", { code: "TALOS_TOOL_AWAITING_AUTHORIZATION" }]]);
      expect(app.chat.pending()).toHaveLength(1);
    });

    test("a stream that was stopped runs nothing", async () => {
      const app = await openApp({ allow: true });
      const part = { type: "tool-note", toolCallId: "a", state: "input-available", input: {} };
      const messages: any = [{ id: "m", role: "assistant", parts: [part] }];
      await runClientCalls(app.chat, { messages, isAbort: true }, { addToolOutput() {} });
      expect(app.runs).toEqual([]);
      await runClientCalls(app.chat, { messages }, { addToolOutput() {} });
      expect(app.ran).toEqual(["note"]);
    });
  });
}
