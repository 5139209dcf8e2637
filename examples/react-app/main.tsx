import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createGate, defineTool } from "toolgate";
import { CallList, Consent, GateProvider } from "toolgate/react";
import "toolgate/react/styles.css";
import * as z from "zod/mini";

const saveNote = defineTool({
  name: "save_note",
  parameters: z.object({ text: z.string() }),
  summary: () => "Save a note",
  execute: ({ text }) => localStorage.setItem("note", text),
});

const gate = await createGate({ tools: [saveNote] });
const chat = await gate.conversation("chat-1");

/** Stands in for a model's turn. */
function propose(): void {
  chat.run([{ id: crypto.randomUUID(), name: "save_note", arguments: { text: "Buy milk" } }]);
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <GateProvider gate={gate} conversation={chat}>
      <button type="button" onClick={propose}>
        Propose a call
      </button>
      <CallList />
      <Consent />
    </GateProvider>
  </StrictMode>,
);
