import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Escape codes, line breaks, direction controls and other characters that do not show. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const ERASE_LINE = "\r\x1b[K";

let closed = false;
let statusShown = false;

/** Outside text, with whatever could steer a terminal spelled out as in JSON: `\u001b`. */
export function plain(text: string): string {
  return text.replace(UNPRINTABLE, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** Colours only for a terminal, and not under NO_COLOR. */
export function paint(style: Style, text: string): string {
  const coloured = text && process.stdout.isTTY && process.stdout.hasColors();
  return coloured ? styleText(style, text) : text;
}

/** Makes `toolgate … | head` end quietly. */
export function tolerateClosedPipes(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    closed = true;
    if (error.code === "EPIPE") return;
    warn(`toolgate: cannot write the output: ${error.message}`);
    process.exit(1);
  });
}

/** No one reads the output any more, so work that only prints can stop. */
export function outputClosed(): boolean {
  return closed;
}

/** Shows a line on a terminal's standard error until the next output replaces it. */
export function showStatus(text: string): void {
  if (text || statusShown) process.stderr.write(`${ERASE_LINE}${text}`);
  statusShown = text !== "";
}

/** Writes a line and waits for a slow reader. Outside text must have been through `plain`. */
export async function print(text: string): Promise<void> {
  if (closed) return;
  if (process.stdout.isTTY) showStatus("");
  await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
}

/** One line of JSON that is also safe to look at in a terminal. */
export function printJson(value: unknown): Promise<void> {
  return print(plain(JSON.stringify(value)));
}

/** One line on standard error. It may hold outside text. */
export function warn(text: string): void {
  showStatus("");
  process.stderr.write(`${plain(text)}\n`);
}
