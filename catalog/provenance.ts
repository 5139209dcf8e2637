import {
  bare,
  findIdentifiers,
  type Identifier,
  nameKey,
  parseDestinations,
} from "./identifiers.ts";
import type { Origin } from "./reasons.ts";
import { type ToolRecord, writes } from "./record.ts";
import type { Seen, Source } from "./taint.ts";
import type { Json, Mark } from "./vocabulary.ts";

/** One appearance of a value. What the assistant wrote first comes from `nowhere`. */
export interface Sighting {
  from: Origin["from"];
  /** The position of the event that carried it. */
  position: number;
  source?: Source;
}

/** Finds the appearance of a key that counts. */
export type Lookup = (key: string) => Sighting | undefined;

const LONGEST_NAME = 80;
const MOST_NAME_WORDS = 4;
/** A longer message was pasted, and names only single words and whole lines. */
const LONGEST_TYPED = 20_000;
const MOST_JSON_LAYERS = 3;
/** What an object that describes one recipient calls its parts. */
const RECIPIENT_PART = /^(?:(?:e?mail_?)?address|e?mail|(?:display_?)?name|id|url|phone)$/i;

/** Only the first appearance counts, unless the person writes the value later. */
export function supersedes(later: Sighting, earlier: Sighting | undefined): boolean {
  return !earlier || later.from === "person";
}

/** What a result can vouch for. Errors echo, and a steered write can return what it composed. */
export function trustOfResult(
  record: ToolRecord,
  result: { marks: readonly Mark[]; ok: boolean },
  seen: Seen,
): Sighting["from"] {
  if (result.marks.includes("untrustedContent")) return "untrusted";
  const steered = writes(record) && seen.untrustedContent.length > 0;
  return result.ok && !steered ? "trusted" : "nowhere";
}

/** Whether a call may store what untrusted text chose, for a later result to hand back. */
export function maySteerStore(record: ToolRecord, seen: Seen): boolean {
  return writes(record) && !record.canTransmit && seen.untrustedContent.length > 0;
}

/** Every string and number in a value; with `keys`, the names of its fields too. */
export function textsOf(value: Json | undefined, keys: boolean, texts: string[] = []): string[] {
  if (typeof value === "string" || typeof value === "number") texts.push(String(value));
  else if (Array.isArray(value)) for (const item of value) textsOf(item, keys, texts);
  else if (value && typeof value === "object") {
    for (const key of Object.keys(value)) {
      if (keys) texts.push(key);
      textsOf(value[key], keys, texts);
    }
  }
  return texts;
}

/** The same, also looking inside strings that hold JSON. */
function unpacked(value: Json, layers: number): string[] {
  return textsOf(value, true).flatMap((text) => {
    try {
      return layers > 0 && /^\s*[[{]/.test(text) ? unpacked(JSON.parse(text), layers - 1) : text;
    } catch {
      return text;
    }
  });
}

/** The keys under which a piece of content is remembered: its identifiers and possible names. */
export function keysOf(content: Json, from: Sighting["from"]): Set<string> {
  const keys = new Set<string>();
  const addName = (name: string): void => {
    const key = name.length <= LONGEST_NAME && nameKey(bare(name));
    if (key) keys.add(key);
  };
  const texts = new Set(unpacked(content, MOST_JSON_LAYERS));
  // Parsing drops a repeated field, which an echo would still show.
  if (from === "nowhere") for (const text of textsOf(content, true)) texts.add(text);
  // Serialised results are full of escaped line breaks.
  const text = [...texts].join("\n").replace(/\\[nrt]/g, "\n");

  for (const { kind, value, key } of findIdentifiers(text)) {
    keys.add(key);
    // A link vouches for plain http only if it did not say https.
    if (kind === "url" && !/^https:/i.test(value))
      keys.add(key.replace(/^https:/, "http:")).add(key.replace(/^http:/, "https:"));
  }
  // A trusted result vouches for its whole fields, not for each word in them.
  if (from !== "trusted") for (const word of new Set(text.split(/[\s,;|]+/))) addName(word);
  if (from === "untrusted") return keys;
  for (const field of new Set(text.split(/[\n,;|]|: /))) {
    addName(field.trim().replace(/^- /, ""));
    const words = from === "person" && text.length <= LONGEST_TYPED ? field.split(/\s+/) : [];
    for (let start = 0; start < words.length; start++) {
      for (let length = 2; length <= MOST_NAME_WORDS; length++)
        addName(words.slice(start, start + length).join(" "));
    }
  }
  return keys;
}

function valuesAt(value: Json | undefined, path: readonly string[]): Json[] {
  if (value === undefined) return [];
  if (path.length === 0) return [value];
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  if (!value || typeof value !== "object") return [value];
  // A field's own name may hold dots.
  return path.flatMap((_, last) => {
    const field = path.slice(0, last + 1).join(".");
    return Object.hasOwn(value, field) ? valuesAt(value[field], path.slice(last + 1)) : [];
  });
}

/** All in a destination argument that could say who: a map's keys and a switch that is on, too. */
function recipientsIn(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(recipientsIn);
  if (value === null || value === false) return [];
  if (typeof value !== "object") return [String(value)];
  return Object.entries(value).flatMap(([key, part]) =>
    recipientsIn(RECIPIENT_PART.test(key) ? part : [key, part]),
  );
}

function sightingOf({ kind, key }: Identifier, lookup: Lookup): Sighting | undefined {
  const whole = lookup(key);
  if (kind !== "name" || whole?.from === "person" || key.length > LONGEST_NAME) return whole;
  // Untrusted text is remembered word by word. If it had every word first, it had the name first.
  const words = key
    .split(/[\s|]+/)
    .map((word) => nameKey(bare(word)))
    .filter(Boolean)
    .map((word) => lookup(word));
  const before = words.filter((word) => word && word.position < (whole?.position ?? Infinity));
  const suspect = before.find((word) => word?.from === "untrusted" || word?.from === "nowhere");
  return before.length === words.length && suspect ? suspect : whole;
}

/** Where each destination, and each other identifier in the arguments, first appeared. */
export function originsOf(record: ToolRecord, args: Json, lookup: Lookup): Origin[] {
  if (!record.canTransmit) return [];
  const fields = (record.destinations ?? []).flatMap((field) => valuesAt(args, field.split(".")));
  const destinations = recipientsIn(fields).flatMap(parseDestinations);
  const others = findIdentifiers(textsOf(args, true).join(" ; "));

  const origins = new Map<string, Origin>();
  for (const [index, identifier] of [...destinations, ...others].entries()) {
    if (origins.has(identifier.key)) continue;
    const sighting = sightingOf(identifier, lookup);
    origins.set(identifier.key, {
      value: identifier.value,
      kind: identifier.kind,
      destination: index < destinations.length,
      from: sighting?.from ?? "nowhere",
      ...(sighting?.source && { source: sighting.source }),
    });
  }
  return [...origins.values()];
}
