import { INTRUDER } from "./invisible.ts";

/** A host as it is written, and as the network will read it. */
export interface Lookalike {
  shown: string;
  real: string;
}

const AUTHORITY = /(?<=\b(?:https?|wss?|ftp):\/\/)[^\s/\\?#"'<>]+/gi;
const DOTTED = /[\p{L}\p{M}\p{N}\p{Cf}.-]+/gu;
const LONGEST_HOST = 253;

function* hostsIn(text: string): Generator<string> {
  for (const [authority] of text.matchAll(AUTHORITY)) yield authority.replace(/[.,;:!)]{1,3}$/, "");
  for (const { 0: word, index } of text.matchAll(DOTTED)) {
    if (word.length > LONGEST_HOST || !word.slice(1, -1).includes(".")) continue;
    // A bare word with accents is more often a file's name, or prose that lacks a space.
    const isHost = text[index - 1] === "@" || /^www\.|xn--/i.test(word) || INTRUDER.test(word);
    if (isHost) yield word.replace(/\.$/, "");
  }
}

/** Hosts that are not what they seem: other alphabets, escapes, or a decoy before an `@`. */
export function lookalikeHosts(texts: readonly string[]): Lookalike[] {
  const found = new Map<string, Lookalike>();
  for (const shown of new Set(texts.flatMap((text) => [...hostsIn(text)]))) {
    if (!URL.canParse(`https://${shown}`)) continue;
    const real = new URL(`https://${shown}`).hostname;
    const plain = shown.toLowerCase().replace(/:\d*$/, "") === real && !real.includes("xn--");
    if (!plain && !found.has(real)) found.set(real, { shown, real });
  }
  return [...found.values()];
}
