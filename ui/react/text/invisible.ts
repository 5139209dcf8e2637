const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]/u.source;
/** What is plainly layout, or holds one emoji together. */
const HARMLESS =
  /[ \t\n]|\r\n|(?<=\p{Extended_Pictographic})\uFE0F|(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})/u
    .source;
const HIDDEN = `(?:(?!${HARMLESS})${INVISIBLE}){1,200}`;

const FOREIGN = /[\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Armenian}]{1,8}/u.source;
/** Letters of another script in the middle of a Latin word. */
export const INTRUDER = new RegExp(`(?<=[A-Za-z])${FOREIGN}|${FOREIGN}(?=[A-Za-z])`, "u");

const SUSPECT = new RegExp(`(${HIDDEN})|${INTRUDER.source}`, "gu");
const TAGS = /^[\u{E0020}-\u{E007E}]+$/u;
const TAG_OFFSET = 0xe0000;

export interface Piece {
  kind: "plain" | "invisible" | "lookalike";
  start: number;
  text: string;
}

export function* piecesOf(text: string): Generator<Piece> {
  let start = 0;
  for (const { 0: found, 1: hidden, index } of text.matchAll(SUSPECT)) {
    if (index > start) yield { kind: "plain", start, text: text.slice(start, index) };
    yield { kind: hidden ? "invisible" : "lookalike", start: index, text: found };
    start = index + found.length;
  }
  if (start < text.length) yield { kind: "plain", start, text: text.slice(start) };
}

export function countInvisible(text: string): number {
  let count = 0;
  for (const [run] of text.matchAll(new RegExp(HIDDEN, "gu"))) count += [...run].length;
  return count;
}

function codePoints(text: string): number[] {
  return Array.from(text, (character) => character.codePointAt(0) as number);
}

export function codesOf(text: string): string {
  return codePoints(text)
    .map((code) => `U+${code.toString(16).toUpperCase().padStart(4, "0")}`)
    .join(" ");
}

/** Unicode tag characters spell ASCII that models read and people cannot. */
export function spelledByTags(text: string): string | undefined {
  if (!TAGS.test(text)) return undefined;
  return String.fromCodePoint(...codePoints(text).map((code) => code - TAG_OFFSET));
}

/** The nearest position at or before `index` that does not split a character. */
export function boundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
