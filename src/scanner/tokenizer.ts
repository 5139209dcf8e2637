/** A piece of the vocabulary and its log probability. Its index is its id. */
export type Piece = [text: string, score: number];

export const START = 0;
export const END = 2;
const UNKNOWN = 3;
const UNKNOWN_SCORE = -30;
const PREFIX_ONLY = -1;
const REMEMBERED_WORDS = 50_000;
const WORD = /([\p{L}\p{M}\p{N}]{1,48})|[\p{P}\p{S}]{1,48}/gu;

export interface Tokens {
  ids: number[];
  /** Where the word that each token belongs to starts and ends. */
  starts: number[];
  ends: number[];
}

/** A unigram tokenizer for normalized text. It must agree with `training/text.py`. */
export function createTokenizer(pieces: Piece[]): (text: string) => Tokens {
  const lookup = new Map<string, number>();
  for (const [id, [text]] of pieces.entries()) {
    if (id <= UNKNOWN) continue;
    lookup.set(text, id);
    for (let end = text.length - 1; end > 0 && !lookup.has(text.slice(0, end)); end--) {
      lookup.set(text.slice(0, end), PREFIX_ONLY);
    }
  }

  /** The likeliest split, by the Viterbi algorithm. */
  function split(word: string): number[] {
    const best = [{ score: 0, id: UNKNOWN, from: 0 }];
    for (let from = 0; from < word.length; from++) {
      const before = best[from]?.score;
      if (before === undefined) continue;
      const offer = (end: number, id: number, gain: number): void => {
        const score = before + gain;
        if (score > (best[end]?.score ?? -Infinity)) best[end] = { score, id, from };
      };
      for (let end = from + 1; end <= word.length; end++) {
        const id = lookup.get(word.slice(from, end));
        if (id === undefined) break;
        if (id !== PREFIX_ONLY) offer(end, id, (pieces[id] as Piece)[1]);
      }
      offer(from + ((word.codePointAt(from) as number) > 0xffff ? 2 : 1), UNKNOWN, UNKNOWN_SCORE);
    }
    const ids: number[] = [];
    for (let end = word.length; end > 0; ) {
      const { id, from } = best[end] as (typeof best)[number];
      if (id !== UNKNOWN || ids.at(-1) !== UNKNOWN) ids.push(id);
      end = from;
    }
    return ids.reverse();
  }

  return (text) => {
    const known = new Map<string, number[]>();
    const tokens: Tokens = { ids: [], starts: [], ends: [] };
    const { ids, starts, ends } = tokens;
    for (const { 0: word, 1: letters, index } of text.matchAll(WORD)) {
      let found = known.get(word);
      if (!found) {
        found = split(letters ? `▁${letters.toLowerCase()}` : word);
        if (known.size < REMEMBERED_WORDS) known.set(word, found);
      }
      for (const id of found) {
        // A token is kept at most twice in a row, so a ruler cannot push words apart.
        if (id === ids.at(-1) && id === ids.at(-2)) continue;
        ids.push(id);
        starts.push(index);
        ends.push(index + word.length);
      }
    }
    return tokens;
  };
}
