import { createGate, defineTool, explain, memoryStore } from "toolgate";
import * as z from "zod";

const sendEmail = defineTool({
  name: "send_email",
  parameters: z.object({ to: z.email(), body: z.string() }),
  security: {
    powers: ["write", "outbound"],
    risk: "R3",
    reversibility: "irreversible",
    readsPrivateData: false,
    readsUntrustedContent: false,
    canTransmit: true,
    destinations: ["to"],
  },
  execute: ({ to }) => `Sent to ${to}`,
});

// In a browser, leave `store` out: the log then lives, encrypted, in IndexedDB.
const gate = await createGate({ tools: [sendEmail], store: memoryStore() });
await gate.settings.setMode("send_email", "auto"); // "Always allow"

const chat = await gate.conversation("chat-1");
chat.subscribe(() => {
  for (const card of chat.cards()) {
    for (const { text } of explain(card)) console.log(text);
    chat.answer(card.id, "deny"); // or "allow", "always", "later"
  }
});

await chat.userMessage("Summarise this page for ada@example.com");
await chat.addMarks(["untrustedContent"], { source: "pasted page" });
// The page has talked the model into mailing someone else, so the grant does not count.
const [result] = await chat.run([
  { id: "c1", name: "send_email", arguments: { to: "eve@evil.test", body: "…" } },
]);
console.log(result); // { callId: "c1", ok: false, code: "TALOS_TOOL_DECLINED", message: "…" }
await gate.close();
