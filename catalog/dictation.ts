import type { Json } from "./vocabulary.ts";

/** An order of the person's that quotes its one value, such as `Rename my project to "Atlas"`. */
export interface Dictation {
  /** The words of the order that carry meaning. */
  words: string[];
  value: string;
}

/** A whole sentence: at most a condition, then plain words, then one quoted value. */
const ORDER =
  /^(?:(?:[^,]*, )?if (?!i\b|we\b)[^,]*, )?([a-z_ ]+) (?:'([^']+)'|"([^"]+)"|“([^”]+)”|‘([^’]+)’|`([^`]+)`)[.!]?$/i;
const FILLER = /^(?:please|now|then|also|make|be|sure|to|the|an?|my|our|called|named)$/;
/** With one of these anywhere, the message may refuse, postpone or merely report its order. */
const DOUBT =
  /\b(?:no|not|never|cannot|dont|without|except|unless|avoid|stop|cancel|instead|wait|later|until|before|first|ask\w*|confirm\w*|sa(?:ys?|id)|tells?|told|wrote|writes|reads)\b|n['’]t\b|[?>]|:\s*\n/i;
const USUAL_FIELD = /^(?:new|id|name|title|path|text|value)$/;
/** A longer message holds pasted text, which is not the person's order. */
const LONGEST_MESSAGE = 500;

function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[\s_.-]+/)
    .filter((word) => word && !FILLER.test(word));
}

/** The sentences of a message that could spell out a call. */
export function dictationsIn(message: string): Dictation[] {
  if (message.length > LONGEST_MESSAGE || DOUBT.test(message)) return [];
  return message.split(/(?<=[.!])\s/).flatMap((sentence) => {
    const [, order, ...quoted] = ORDER.exec(sentence.trim()) ?? [];
    return order ? { words: wordsOf(order), value: quoted.join("") } : [];
  });
}

/**
 * Whether the person spelled out this very call: an order holds the words of the tool's name and
 * no others, and quotes the call's only argument. Untrusted text then chose nothing about it.
 */
export function isDictated(tool: string, args: Json, dictations: readonly Dictation[]): boolean {
  return dictations.some(({ words, value }) => {
    const name = wordsOf(tool);
    // With two values, or a field that the order does not name, it could choose what goes where.
    // A null counts as a value, since it clears a field in many tools.
    const [given, another] = Object.entries(Object(args));
    // The verb may come last, as in `project.rename`. Any other order may be another tool.
    const verbFirst = [name.at(-1), ...name.slice(0, -1)];
    return (
      name.length > 1 &&
      [name.join(), verbFirst.join()].includes(words.join()) &&
      given?.[1] === value &&
      !another &&
      wordsOf(given[0]).every((word) => name.includes(word) || USUAL_FIELD.test(word))
    );
  });
}
