import { LinkifyIt } from "linkify-it";
import { undisguised } from "./disguises.ts";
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
/** A name whose ending is no top-level domain. */
const FILE_NAME =
  /^[^/?#:]*\.(?:docx?|xlsx?|pptx?|pdf|txt|csv|json|html?|png|jpe?g|gif|ics|[jt]sx?)$/i;
const SCHEME = /^[a-z][a-z\d+.-]{0,30}:\/\//i;
const MAY_BE_LINK = /[^.]\.(?:\p{L}[\p{L}\p{M}]|\d+\.\d+\.\d)|[^/]@\w|:\/\/|https?:/iu;
/** The usual link, which needs no library. */
const PLAIN_LINK = /^(?:https?:\/\/)?(?:[a-z\d-]+\.)+[a-z]{2,24}(?:\/[\w/?=&%#.-]*)?$/i;
/** A longer one matches only itself: parsing a host takes quadratic time. */
const LONGEST_LINK = 2_000;
/** After two slashes anything is a host, with or without a dot. */
const AFTER_SLASHES = /(?<![\w/\\:;])[/\\]{2,}[\p{L}\p{N}%[]\S*/gu;
/** What ends a link that follows each of these. Any other ends at an HTML tag. */
const LINK_ENDS: Record<string, string> = {
  '"': '"',
  "'": "'",
  "“": "”",
  "(": ")",
  "[": "]",
  "<": ">",
};

const PUNCTUATED_WORD = /(?<!\S)[^\s.@:]*[.@:]\S+/g;
const EMAIL = /^[^\s@,;:/\\<>()"]+@[^\s@,;:/\\<>()"?#]+$/;
const BETWEEN_EMAILS = /[,;:<>()[\]{}"|`“”«»，、：；（）]+/;
const LONG_WORD = /(?<![a-z\d])[a-z\d]{14,90}(?![a-z\d])/gi;
const ACCOUNT = /^(?:[a-z]{2}\d{2}[a-z\d]{10,30}|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{26,})$/i;
const GROUPED_IBAN = /\b[A-Z]{2}\d{2}(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?\b/g;
const DATE_OR_TIME =
  /(?<![\d-])\d{4}-[01]\d-[0-3]\d(?![\d-])|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?!\d)|\b\d\d?[./]\d\d?[./]\d{4}\b/g;
const DIGIT_RUN = /(?<![a-z\p{Nd}])\+?\(?\p{Nd}(?:[ ().-]{0,2}\p{Nd}){6,40}(?![a-z\p{Nd}])/giu;
const DECIMAL = /^\d+\.\d+$/;

/** Only ASCII is folded: `toLowerCase` would turn the Kelvin sign into a plain k. */
function foldCase(text: string): string {
  return /[^ -~]/.test(text)
    ? text.replace(/[A-Z]+/g, (run) => run.toLowerCase())
    : text.toLowerCase();
}

const OPENERS = "\"'`“‘«([{<*_";
const CLOSERS = "\"'`”’»)]}>*_.,;:!?。";

/** Strips the punctuation of the sentence around a word. */
export function bare(word: string): string {
  let start = 0;
  let end = word.length;
  while (start < end && OPENERS.includes(word.charAt(start))) start++;
  while (end > start && CLOSERS.includes(word.charAt(end - 1))) end--;
  return word.slice(start, end);
}

export function nameKey(name: string): string {
  return foldCase(name.replace(/^[#@]/, ""));
}

function email(value: string): Identifier {
  return { kind: "email", value, key: foldCase(value) };
}

function url(value: string): Identifier {
  let key = value;
  try {
    // Parsers disagree about backslashes and dot segments, so such a link matches only itself.
    if (value.length <= LONGEST_LINK && !/\\|\/(?:\.|%2e){1,2}(?:[/?#]|$)/i.test(value))
      key = new URL(SCHEME.test(value) ? value : `https://${value}`).href;
  } catch {
    // And so does one that cannot be parsed.
  }
  return { kind: "url", value, key };
}

function number(value: string): Identifier {
  return { kind: "number", value, key: value.replace(/[ ().-]/g, "").toLowerCase() };
}

/** Whether more text clings to a link, which another program may send along as part of it. */
function runsOn(word: string, start: number, end: number): boolean {
  const tail = word.slice(end).replace(/^[.,;:!?]+/, "");
  return !tail.startsWith(LINK_ENDS[word.charAt(start - 1)] ?? "<") && /[\p{L}\p{N}]/u.test(tail);
}

/** Adds the links in a word to `found`, and returns what is left of it. */
function takeLinks(word: string, found: Identifier[]): string {
  if (!MAY_BE_LINK.test(word)) return word;
  const whole = bare(word);
  if (word.length > LONGEST_LINK || PLAIN_LINK.test(whole)) {
    if (word.length > LONGEST_LINK || !FILE_NAME.test(whole)) found.push(url(whole));
    return ";";
  }
  let rest = "";
  let end = 0;
  let readsFurther = false;
  for (const { raw, index, lastIndex } of links.match(word) ?? []) {
    if (!FILE_NAME.test(raw)) {
      found.push(url(raw));
      readsFurther ||= runsOn(word, index, lastIndex);
    }
    rest += `${word.slice(end, index)};`;
    end = lastIndex;
  }
  rest += word.slice(end);
  // Other programs may read a link in what the library leaves over, or read a link further.
  const isLink = (piece: string): boolean =>
    MAY_BE_LINK.test(piece) && !FILE_NAME.test(bare(piece));
  if (readsFurther || rest.includes("://") || rest.split(/[;/]/).some(isLink))
    found.push(url(whole));
  return rest;
}

/** The same for email addresses and links. */
function takeAddresses(word: string, found: Identifier[]): string {
  if (!word.includes("@") || word.includes("/")) return takeLinks(word, found);
  let rest = "";
  for (const piece of word.split(BETWEEN_EMAILS).map(bare)) {
    if (piece.indexOf("@", 1) > 0 && !piece.endsWith("@")) found.push(email(piece));
    else rest += `;${takeLinks(piece, found)}`;
  }
  return `${rest};`;
}

/** Adds the identifiers in a text to `found`, and returns what is left of it. */
function takeIdentifiers(text: string, found: Identifier[]): string {
  const takeNumber = (value: string): string => {
    found.push(number(value));
    return ";";
  };
  return text
    .replace(PUNCTUATED_WORD, (word) => takeAddresses(word, found))
    .replace(AFTER_SLASHES, (word) => {
      found.push(url(bare(word)));
      return ";";
    })
    .replace(LONG_WORD, (word) => (ACCOUNT.test(word) ? takeNumber(word) : word))
    .replace(GROUPED_IBAN, takeNumber)
    .replace(DATE_OR_TIME, ";")
    .replace(/[^\S\n ]/g, " ")
    .replace(DIGIT_RUN, (digits) => (DECIMAL.test(digits) ? ";" : takeNumber(digits)));
}

/** Every email address, link, phone number and account number in a text. Errs towards finding. */
export function findIdentifiers(text: string): Identifier[] {
  const found: Identifier[] = [];
  const rest = takeIdentifiers(text, found);
  const plain = undisguised(rest);
  if (plain === rest) return found;
  const hidden: Identifier[] = [];
  takeIdentifiers(plain, hidden);
  const keys = new Set(found.map(({ key }) => key));
  // A disguised value needs provenance too, but never vouches for the plain one.
  for (const each of hidden)
    if (!keys.has(each.key)) found.push({ ...each, key: `disguised:${each.key}` });
  return found;
}

/** The address in `Ada <ada@example.com>`, unless the name before it could be a destination too. */
function withoutDisplayName(part: string): string {
  const [, name = "", address] = /^([^@<>/\\?#:]*)<([^@<>]+@[^<>]+)>$/.exec(part) ?? [];
  return address && findIdentifiers(name).length === 0 ? address : part;
}

/** Reads all of a value as one destination, so nothing can hide beside an address in it. */
function wholeDestination(part: string): Identifier {
  const value = withoutDisplayName(part);
  if (EMAIL.test(value)) return email(value);
  if (SCHEME.test(value) && !/\s/.test(value)) return url(value);
  const [identifier] = findIdentifiers(value);
  return identifier?.value === value ? identifier : { kind: "name", value, key: nameKey(value) };
}

/** The destinations in one argument's text, which may list several. */
export function parseDestinations(text: string): Identifier[] {
  // Not at line breaks, which a URL parser drops, joining the parts into another host.
  const listed = text
    .split(/[,;]/)
    .map((part) => part.trim())
    .filter(Boolean)
    .map(wholeDestination);
  // A tool that loads a link would send the rest of the list along in it.
  return listed.some(({ kind }) => kind === "url") ? [wholeDestination(text.trim())] : listed;
}
