import { type Rewritten, rewrite } from "./rewrite.ts";

/** In UTF-16 units: several times what a model's context holds. */
const MAX_TEXT_LENGTH = 4_000_000;
const TOO_LONG = "The text is too long to scan: the limit is 4 million characters.";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const LOOKALIKES = "аеорсухіјѕԁһԛԝАВЕКМНОРСТХІЈЅαεικνορτυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ";
const LATIN = "aeopcyxijsdhqwABEKMHOPCTXIJSaeikvoptuABEZHIKMNOPTYX";
const utf8 = new TextDecoder();

/** In order. Repeats are bounded, so that no input makes a pattern slow or overflow the stack. */
const STEPS: [RegExp, (match: string, group: string | undefined) => string][] = [
  // Escapes of JSON strings, at any depth of nesting.
  [
    /\\{1,64}(?:u([0-9a-fA-F]{4})|[nrt])?/g,
    (match, code) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : match.endsWith("\\") ? "" : " ",
  ],
  [/&(#\d{1,7}|#x[0-9a-fA-F]{1,6}|amp|lt|gt|quot|apos|nbsp);/g, (_, name) => entity(name ?? "")],
  [/(?:%[0-9a-fA-F]{2}){1,4096}/g, (run) => utf8.decode(fromHex(run.replaceAll("%", "")))],
  [/[\w+/-]{24,65536}={0,2}/g, decodeIfProse],
  // Tag characters are invisible to people, but models read them as ASCII.
  [/[\u{e0020}-\u{e007e}]{1,4096}/gu, (run) => ` ${[...run].map(untag).join("")} `],
  [/\p{Default_Ignorable_Code_Point}{1,4096}/gu, () => ""],
  [/[a-zA-Z]?\P{ASCII}{1,256}/gu, (run) => run.normalize("NFKC")],
  [/(?<=[a-zA-Z])\p{M}{1,4096}/gu, () => ""],
  // Cyrillic and Greek letters that pose as Latin ones inside a Latin word.
  [
    /(?<=[a-zA-Z])[\u0391-\u051d]{1,16}|[\u0391-\u051d]{1,16}(?=[a-zA-Z])/g,
    (run) => [...run].map((letter) => LATIN[LOOKALIKES.indexOf(letter)] ?? letter).join(""),
  ],
  // S p a c e d letters.
  [
    /(?<![\w'’\u00c0-\u024f])[a-z]([ .*_-])(?:[a-z]\1){1,256}[a-z](?![\w\u00c0-\u024f])/gi,
    (run, gap) => run.replaceAll(gap ?? "", ""),
  ],
  [/[a-z]{2}(?=[A-Z][a-z])/g, (end) => `${end} `],
];

/** Undoes the encodings and disguises that a language model reads straight through. */
export function normalize(text: string): Rewritten {
  let result: Rewritten = { text, toOriginal: (span) => span };
  for (const [pattern, replace] of STEPS) {
    if (result.text.length > MAX_TEXT_LENGTH) {
      throw new RangeError(TOO_LONG);
    }
    result = rewrite(result, pattern, replace);
  }
  return result;
}

/** By message, because an error loses its class on the way out of a Worker. */
export function isTooLong(error: unknown): boolean {
  return error instanceof Error && error.message === TOO_LONG;
}

function entity(name: string): string {
  if (!name.startsWith("#")) return ENTITIES[name] ?? " ";
  const code = Number(`0${name.slice(1)}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : " ";
}

function untag(character: string): string {
  return String.fromCharCode(character.charCodeAt(1) - 0xdc00);
}

function fromHex(digits: string): Uint8Array {
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

function fromBase64(run: string): Uint8Array {
  const digits = run.replaceAll("-", "+").replaceAll("_", "/").replaceAll("=", "");
  const binary = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  return Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
}

/** Hashes, ids and images decode to noise, and stay as they are. */
function decodeIfProse(run: string): string {
  const decode = /^[0-9a-f]+$/i.test(run) ? fromHex : fromBase64;
  const text = utf8.decode(decode(run));
  const noise = text.match(/\ufffd|[^\P{Cc}\s]/gu)?.length ?? 0;
  if (noise > text.length / 20 || !/\s|\P{ASCII}{4}/u.test(text)) return run;
  // The part that does not decode may be plain words, glued on to slip through.
  return noise > 0 ? ` ${text} ${run}` : ` ${text} `;
}
