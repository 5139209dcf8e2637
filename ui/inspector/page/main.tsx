import { createRoot } from "react-dom/client";
import { Inspector } from "../inspector.tsx";

/** Enough for the first screen, which then does not wait for the rest of a long file. */
const FIRST_CHARACTERS = 1_000_000;

const main = document.querySelector("main") as HTMLElement;
let text = "";

async function readUpTo(
  length: number,
  reader: ReadableStreamDefaultReader<string>,
): Promise<string> {
  while (text.length < length) {
    const { done, value } = await reader.read();
    if (done) break;
    text += value;
  }
  return text;
}

try {
  const { ok, body, statusText } = await fetch("log");
  if (!ok || !body) throw new Error(statusText);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const log = await readUpTo(FIRST_CHARACTERS, reader);
  const loadWhole = log.length < FIRST_CHARACTERS ? undefined : () => readUpTo(Infinity, reader);
  createRoot(main).render(<Inspector log={log} loadWhole={loadWhole} linked />);
} catch (error) {
  main.textContent = `The log could not be loaded (${(error as Error).message}). Is toolgate inspect still running?`;
}
