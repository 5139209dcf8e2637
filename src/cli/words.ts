import { plain } from "./terminal.ts";

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Outside text on one line of at most `width` characters. */
export function excerpt(text: string, width: number): string {
  const read = width * 4;
  const shown = [...plain(text.slice(0, read).replace(/\s+/g, " ").trim())];
  return shown.length > width || text.length > read
    ? `${shown.slice(0, width - 1).join("")}…`
    : shown.join("");
}

/** Breaks outside text into lines at its spaces. */
export function wrap(text: string, width: number): string[] {
  const line = new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S.{${width - 1}}`, "gu");
  return plain(text).match(line) ?? [];
}

/** Like `wrap`, with every line after the first indented. */
export function hang(text: string, width: number): string[] {
  return wrap(text, width - 2).map((line, index) => (index > 0 ? `  ${line}` : line));
}

/** The terminal's width, within what reads well. */
export function pageWidth(): number {
  return Math.max(60, Math.min(process.stdout.columns || 100, 140));
}
