import {
  bare,
  findIdentifiers,
  type Identifier,
  nameKey,
  parseDestinations,
  wordsOf,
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

/** The keys under which a piece of content is remembered: its identifiers and possible names. */
export function keysOf(content: Json, from: Sighting["from"]): Set<string> {
  const keys = new Set<string>();
  const addName = (name: string): void => {
    if (name && name.length <= LONGEST_NAME) keys.add(nameKey(name));
  };
  const text = [...new Set(textsOf(content, true))].join(" ;\n");
  for (const { key } of findIdentifiers(text)) keys.add(key);

  if (from === "trusted") {
    // A result vouches for its whole fields, not for each word in them.
    for (const field of text.split(/[\n,;|]|: /)) addName(bare(field.trim().replace(/^- /, "")));
    return keys;
  }
  const words = wordsOf(text);
  for (const word of new Set(words)) addName(bare(word));
  if (from !== "person") return keys;
  for (let start = 0; start < words.length; start++) {
    for (let length = 2; length <= MOST_NAME_WORDS; length++) {
      addName(bare(words.slice(start, start + length).join(" ")));
    }
  }
  return keys;
}

function valuesAt(value: Json | undefined, path: readonly string[]): Json[] {
  if (value === undefined) return [];
  const [field, ...rest] = path;
  if (field === undefined) return [value];
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  if (!value || typeof value !== "object") return [value];
  // A field's own name may hold dots.
  const whole = rest.length > 0 ? valuesAt(value, [path.join(".")]) : [];
  return Object.hasOwn(value, field) ? [...whole, ...valuesAt(value[field], rest)] : whole;
}

function sightingOf({ kind, key }: Identifier, lookup: Lookup): Sighting | undefined {
  const whole = lookup(key);
  if (kind !== "name" || whole?.from === "person" || !key.includes(" ")) return whole;
  // Untrusted text is remembered word by word. If it had every word first, it had the name first.
  const words = key.split(" ").map((word) => lookup(bare(word)));
  const before = words.filter((word) => word && word.position < (whole?.position ?? Infinity));
  const suspect = before.find((word) => word?.from === "untrusted" || word?.from === "nowhere");
  return before.length === words.length && suspect ? suspect : whole;
}

/** Where each destination, and each other identifier in the arguments, first appeared. */
export function originsOf(record: ToolRecord, args: Json, lookup: Lookup): Origin[] {
  if (!record.canTransmit) return [];
  const fields = (record.destinations ?? []).flatMap((field) => valuesAt(args, field.split(".")));
  const destinations = textsOf(fields, false).flatMap(parseDestinations);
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
