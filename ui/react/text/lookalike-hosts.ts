import { INTRUDER } from "./invisible.ts";

/** A host as it is written, and as the network will read it. */
export interface Lookalike {
  shown: string;
  real: string;
}

const AUTHORITY = /:\/\/([^\s/\\?#"'<>]{1,2000})/g;
const DOTTED = /[\p{L}\p{M}\p{N}\p{Cf}.-]+/gu;
const UNUSUAL = /[^ -~]|xn--|@|%/i;

function* hostsIn(text: string): Generator<string> {
  for (const [, authority] of text.matchAll(AUTHORITY)) yield authority as string;
  for (const { 0: word, index } of text.matchAll(DOTTED)) {
    if (!word.slice(1, -1).includes(".")) continue;
    // A bare word with accents is more often prose that lacks a space than a host.
    const standsAlone = word.length === text.length || text[index + word.length] === "/";
    const named = text[index - 1] === "@" || /^www\.|xn--/i.test(word);
    if (standsAlone || named || INTRUDER.test(word)) yield word.replace(/\.$/, "");
  }
}

/** Hosts that are not what they seem: other alphabets, escapes, or a decoy before an `@`. */
export function lookalikeHosts(texts: readonly string[]): Lookalike[] {
  const found = new Map<string, Lookalike>();
  for (const text of texts) {
    if (!UNUSUAL.test(text)) continue;
    for (const shown of hostsIn(text)) {
      const address = `https://${shown}`;
      if (!UNUSUAL.test(shown) || !URL.canParse(address)) continue;
      const real = new URL(address).host;
      if (!found.has(real)) found.set(real, { shown, real });
    }
  }
  return [...found.values()];
}
