import type { Json } from "./vocabulary.ts";

/** A sentence of the person's that quotes values, such as `Rename the project to "Atlas"`. */
export interface Dictation {
  /** The words before the first quote. */
  words: string[];
  quoted: string[];
}

const QUOTED = /(?<![\p{L}\d])(?:'([^']+)'|"([^"]+)"|“([^”]+)”|‘([^’]+)’|`([^`]+)`)(?![\p{L}\d])/gu;
const NEGATION =
  /\b(?:no|not|never|cannot|dont|without|except|unless|avoid|stop|instead)\b|n['’]t\b/i;
const LONGEST_SENTENCE = 500;
const MOST_SENTENCES = 20;

function plainWords(text: string): string[] {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

/** The sentences of a message that could spell out a call. Questions and negations cannot. */
export function dictationsIn(message: string): Dictation[] {
  const dictations: Dictation[] = [];
  for (const sentence of message.split(/(?<=[.!?])\s+|\n/)) {
    if (sentence.length > LONGEST_SENTENCE || sentence.endsWith("?") || NEGATION.test(sentence))
      continue;
    const quotes = [...sentence.matchAll(QUOTED)];
    if (!quotes[0]) continue;
    const words = plainWords(sentence.slice(0, quotes[0].index));
    if (
      dictations.push({ words, quoted: quotes.map(([quote]) => quote.slice(1, -1)) }) >=
      MOST_SENTENCES
    )
      break;
  }
  return dictations;
}

/**
 * Whether the person spelled out this very call: one sentence names the tool, then quotes one
 * value, and that value is the call's only argument. Untrusted text then chose nothing about it.
 */
export function isDictated(tool: string, args: Json, dictations: readonly Dictation[]): boolean {
  if (dictations.length === 0) return false;
  const name = plainWords(tool);
  const values = Object.values(Object(args)).filter((value) => value !== null);
  return dictations.some(
    ({ words, quoted }) =>
      name.length > 1 &&
      name.every((word) => words.includes(word)) &&
      // With two values, untrusted text could still choose which goes where.
      quoted.length === 1 &&
      values.length === 1 &&
      values[0] === quoted[0],
  );
}
