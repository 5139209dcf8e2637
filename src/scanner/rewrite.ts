export type Span = [start: number, end: number];

/** A text derived from another, which can say where each of its parts came from. */
export interface Rewritten {
  text: string;
  toOriginal(span: Span): Span;
}

/** Replaces every match of a global pattern, and remembers the way back. */
export function rewrite(
  source: Rewritten,
  pattern: RegExp,
  replace: (match: string, group: string | undefined) => string,
): Rewritten {
  // Four numbers for each change of length: new start, new end, old start, old end.
  const edits: number[] = [];
  const parts: string[] = [];
  let copied = 0;
  let shift = 0;
  for (const { 0: match, 1: group, index } of source.text.matchAll(pattern)) {
    const replacement = replace(match, group);
    if (replacement === match) continue;
    parts.push(source.text.slice(copied, index), replacement);
    copied = index + match.length;
    if (replacement.length === match.length) continue;
    edits.push(index + shift, index + shift + replacement.length, index, copied);
    shift += replacement.length - match.length;
  }
  if (parts.length === 0) return source;
  const { toOriginal } = source;
  return {
    text: parts.join("") + source.text.slice(copied),
    toOriginal: ([start, end]) => toOriginal([origin(edits, start)[0], origin(edits, end - 1)[1]]),
  };
}

/** The old span behind the character at `at`: one character, or all that an edit replaced. */
function origin(edits: number[], at: number): Span {
  let low = 0;
  let high = edits.length / 4;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((edits[middle * 4] as number) <= at) low = middle + 1;
    else high = middle;
  }
  if (low === 0) return [at, at + 1];
  const [newEnd, oldStart, oldEnd] = edits.slice(low * 4 - 3, low * 4) as [number, number, number];
  return at < newEnd ? [oldStart, oldEnd] : [at - newEnd + oldEnd, at - newEnd + oldEnd + 1];
}
