import { LinkifyIt } from "linkify-it";
import type { Origin } from "./reasons.ts";

/** A value that can address someone or something. */
export interface Identifier {
  kind: Origin["kind"];
  value: string;
  /** The normal form. Two values are the same only when their keys are. */
  key: string;
}

// Any ending may be a top-level domain: a host that is missed would need no provenance.
const links = new LinkifyIt({
  fuzzyLink: true,
  fuzzyIP: true,
  fuzzyEmail: false,
  urlAuth: true,
  tlds: ["[a-z]{2,24}", "рф"],
});
/** File endings that are no top-level domain. */
const FILE_NAME =
  /^[^/]*\.(?:docx?|xlsx?|pptx?|pdf|txt|csv|json|html?|png|jpe?g|gif|ics|[jt]sx?)$/i;
const SCHEME = /^[a-z][a-z\d+.-]{0,30}:\/\//i;
const MAY_BE_LINK = /[^.]\.(?:\p{L}{2}|\d+\.\d)/u;
const LONGEST_LINK = 2_000;

const EMAIL = /^[^\s@,;:/\\<>()"]+@[^\s@,;:/\\<>()"?#]+$/u;
const BETWEEN_EMAILS = /[,;:<>()[\]{}"|`“”«»]+/u;
const ACCOUNT = /^(?:[a-z]{2}\d{2}[a-z\d]{10,30}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{26,90})$/i;
const GROUPED_IBAN = /\b[A-Z]{2}\d{2}(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?/g;
const DATE_OR_TIME =
  /(?<![\d-])\d{4}-[01]\d-[0-3]\d(?![\d-])|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\b\d\d?[./]\d\d?[./]\d{4}\b/g;
const DIGIT_RUN = /(?<![\p{L}\d])\+?\(?\d(?:[ ().-]{0,2}\d){6,40}(?![\p{L}\d])/gu;
const DECIMAL = /^\d+\.\d+$/;

/** Only ASCII is folded: `toLowerCase` would turn the Kelvin sign into a plain k. */
function foldCase(text: string): string {
  return /[^ -~]/.test(text)
    ? text.replace(/[A-Z]+/g, (run) => run.toLowerCase())
    : text.toLowerCase();
}

const OPENERS = "\"'`“‘«([{<*_";
const CLOSERS = "\"'`”’»)]}>*_.,;:!?";

/** Strips the punctuation of the sentence around a word. */
export function bare(word: string): string {
  let start = 0;
  let end = word.length;
  while (start < end && OPENERS.includes(word.charAt(start))) start++;
  while (end > start && CLOSERS.includes(word.charAt(end - 1))) end--;
  return word.slice(start, end);
}

/** Also splits at `\n`, `\r` and `\t` as escapes, which serialised results are full of. */
export function wordsOf(text: string): string[] {
  return text.split(/\s+|\\[nrt]/);
}

export function nameKey(name: string): string {
  return foldCase(name.replace(/^[#@]/, ""));
}

function email(value: string): Identifier {
  return { kind: "email", value, key: foldCase(value) };
}

function url(value: string): Identifier {
  // Parsers disagree about backslashes and dot segments, so such a link matches only itself.
  const address = SCHEME.test(value) ? value : `https://${value}`;
  const plain = !/\\|\/(?:\.|%2e){1,2}(?:[/?#]|$)/i.test(value) && URL.canParse(address);
  const key = plain ? new URL(address).href.replace(/^https?:/, "") : value;
  return { kind: "url", value, key };
}

function number(value: string): Identifier {
  return { kind: "number", value, key: value.replace(/[ ().-]/g, "").toLowerCase() };
}

function findInWord(word: string, found: Identifier[]): void {
  const scheme = word.includes("://");
  if (word.includes("@") && !scheme && !word.includes("/")) {
    for (const piece of word.split(BETWEEN_EMAILS).map(bare)) {
      if (piece.indexOf("@", 1) > 0 && !piece.endsWith("@")) found.push(email(piece));
      else if (!piece.includes("@")) findInWord(piece, found);
    }
  } else if (scheme || word.includes("@") || MAY_BE_LINK.test(word)) {
    const matches = (word.length <= LONGEST_LINK && links.match(word)) || [];
    for (const { raw } of matches) if (!FILE_NAME.test(raw)) found.push(url(raw));
    // What the library leaves over could still carry an address.
    const rest = matches.reduce((text, { raw }) => text.replace(raw, ""), word);
    if (/:\/\/|[^\s/]@\w/.test(rest) || word.length > LONGEST_LINK) found.push(url(bare(word)));
  } else if (word.length >= 14) {
    for (const piece of word.split(/[^\p{L}\d]+/u))
      if (ACCOUNT.test(piece)) found.push(number(piece));
  }
}

/** Every email address, link, phone number and account number in a text. Errs towards finding. */
export function findIdentifiers(text: string): Identifier[] {
  const found: Identifier[] = [];
  let prose = "";
  for (const word of wordsOf(text)) {
    const before = found.length;
    if (word.length > 3) findInWord(word, found);
    prose += found.length > before ? "; " : `${word} `;
  }
  const digits = prose
    .replace(GROUPED_IBAN, (value) => {
      found.push(number(value));
      return ";";
    })
    .replace(DATE_OR_TIME, ";");
  for (const [value] of digits.matchAll(DIGIT_RUN))
    if (!DECIMAL.test(value)) found.push(number(value));
  return found;
}

/** Reads all of a value as one destination, so nothing can hide beside an address in it. */
function wholeDestination(part: string): Identifier {
  const value = /^[^@<>]*<([^<>]+@[^<>]+)>$/.exec(part)?.[1] ?? part;
  if (EMAIL.test(value)) return email(value);
  if (SCHEME.test(value) && !/\s/.test(value)) return url(value);
  const [identifier] = findIdentifiers(value);
  return identifier?.value === value ? identifier : { kind: "name", value, key: nameKey(value) };
}

/** The destinations in one argument's text, which may list several. */
export function parseDestinations(text: string): Identifier[] {
  const oneLink = SCHEME.test(text) && !/\s/.test(text);
  return (oneLink ? [text] : text.split(/[,;\n]/))
    .map((part) => part.trim())
    .filter(Boolean)
    .map(wholeDestination);
}
