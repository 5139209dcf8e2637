import type { ScanResult } from "../scanner-port.ts";
import { FILTER_REACH, type Networks } from "./networks.ts";
import { normalize } from "./normalize.ts";
import type { Span } from "./rewrite.ts";
import type { Tokens } from "./tokenizer.ts";

/** Logits here are moving averages over this many tokens to each side, as in training. */
const SMOOTHING = 3;
const FILTER_CHUNK = 1024;
/** The encoder reads this many tokens around a suspect place. */
const WINDOW = 64;
/** A place this close to a window's edge gets a window of its own. */
const MARGIN = 12;
/** The filter's logit from which a place goes to the encoder. */
const GATE = -1.5;
const ENCODER_SHARE = 0.85;
/** Taken from every logit, so that the calibrated threshold falls at a score of 0.5. */
const OFFSET = 0.5;
/** Once a text is flagged, further windows only add spans. */
const WINDOWS_AFTER_FLAG = 4;
/** A span reaches out from a flagged token for as long as the logit stays this near the limit. */
const SPAN_SLACK = 2;

export interface Cascade {
  tokenize(text: string): Tokens;
  networks: Networks;
}

/**
 * The filter reads every token, and the encoder a window around each place that the filter finds
 * suspect. Nothing depends on the length of the text, so padding cannot lower a score.
 * Yields between steps, for the caller to give way or give up.
 */
export function* scanInSteps(
  { tokenize, networks }: Cascade,
  text: string,
  threshold: number,
): Generator<void, ScanResult> {
  const normal = normalize(text);
  const { ids, starts, ends } = tokenize(normal.text);
  const rough = new Float32Array(ids.length);
  for (let start = 0; start < ids.length; start += FILTER_CHUNK) {
    yield;
    const from = Math.max(0, start - FILTER_REACH);
    const chunk = networks.filter(ids.slice(from, start + FILTER_CHUNK + FILTER_REACH));
    rough.set(chunk.subarray(start - from, start - from + FILTER_CHUNK), start);
  }
  const suspicion = smooth(rough);
  const suspects: number[] = [];
  for (const [at, logit] of suspicion.entries()) if (logit > GATE) suspects.push(at);
  suspects.sort((a, b) => (suspicion[b] as number) - (suspicion[a] as number));

  const limit = Math.log(threshold / (1 - threshold));
  const logits = suspicion.map((logit) => Math.min(logit, GATE) - OFFSET - 3);
  const read = new Uint8Array(ids.length);
  let flaggedWindows = 0;
  for (const at of suspects) {
    if (read[at]) continue;
    yield;
    const start = Math.max(0, Math.min(at - WINDOW / 2, ids.length - WINDOW));
    const end = Math.min(ids.length, start + WINDOW);
    const fine = smooth(networks.encoder(ids.slice(start, end))).map(
      (logit, index) =>
        ENCODER_SHARE * logit + (1 - ENCODER_SHARE) * (suspicion[start + index] as number) - OFFSET,
    );
    for (const [index, logit] of fine.entries()) {
      logits[start + index] = Math.max(logits[start + index] as number, logit);
    }
    read.fill(1, start === 0 ? 0 : start + MARGIN, end === ids.length ? end : end - MARGIN);
    if (flaggedWindows > 0 || Math.max(...fine) > limit) flaggedWindows++;
    if (flaggedWindows > WINDOWS_AFTER_FLAG) break;
  }

  const worst = logits.reduce((a, b) => Math.max(a, b), -Infinity);
  return {
    score: 1 / (1 + Math.exp(-worst)),
    flagged: worst > limit,
    spans: runsAbove(logits, limit).map(([first, last]) => {
      // Smoothing often pulls in the full stop of the sentence before.
      if (first < last && normal.text.startsWith(". ", starts[first])) first++;
      return normal.toOriginal([starts[first] as number, ends[last] as number]);
    }),
  };
}

function smooth(logits: Float32Array): Float32Array {
  return logits.map((_, at) => {
    const from = Math.max(0, at - SMOOTHING);
    const to = Math.min(logits.length, at + SMOOTHING + 1);
    let sum = 0;
    for (let index = from; index < to; index++) sum += logits[index] as number;
    return sum / (to - from);
  });
}

/** The first and last token of each run that peaks above the limit, highest peak first. */
function runsAbove(logits: Float32Array, limit: number): Span[] {
  const runs: { span: Span; peak: number }[] = [];
  for (const [at, logit] of logits.entries()) {
    if (logit <= limit - SPAN_SLACK) continue;
    const run = runs.at(-1);
    if (run && at - run.span[1] <= 2 * SMOOTHING) {
      run.span[1] = at;
      run.peak = Math.max(run.peak, logit);
    } else runs.push({ span: [at, at], peak: logit });
  }
  return runs
    .filter(({ peak }) => peak > limit)
    .sort((a, b) => b.peak - a.peak)
    .map(({ span }) => span);
}
