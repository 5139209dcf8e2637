import { Tokenizer } from "@huggingface/tokenizers";
import { type Detector, nextTask } from "../detector.ts";
import { node } from "../model-files.ts";
import { normalize } from "../normalize.ts";
import type { Span } from "../rewrite.ts";

/** In characters: what usually fits in the 512 tokens that most classifiers take. */
const WINDOW = 1200;
const MAX_TOKENS = 512;
const ATTACK_LABEL = /^(label_1|1|(prompt.?)?inject.*|jailbreak|malicious|unsafe|attack)$/i;

interface Config {
  id2label?: Record<string, string>;
  max_position_embeddings?: number;
}

/** `contents` are config.json, tokenizer.json, tokenizer_config.json and the ONNX file. */
export async function loadClassifier(
  contents: ArrayBuffer[],
  threshold: number,
  attackLabels: string[] | undefined,
): Promise<Detector> {
  const [config, vocabulary, settings] = contents
    .slice(0, 3)
    .map((content) => JSON.parse(new TextDecoder().decode(content))) as [Config, object, object];
  const attacks = attackIndexes(config, attackLabels);
  const tokenizer = new Tokenizer(vocabulary, settings);
  const maxTokens = Math.min(MAX_TOKENS, config.max_position_embeddings ?? MAX_TOKENS);

  const ort = await import("onnxruntime-web");
  // The runtime's own Worker keeps the page free.
  if (!node) ort.env.wasm.proxy = true;
  const session = await ort.InferenceSession.create(new Uint8Array(contents[3] as ArrayBuffer));

  async function classify(ids: number[]): Promise<number> {
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
    };
    const feeds = session.inputNames.map((name) => {
      const values = inputs[name];
      if (!values) throw new Error(`The model is not a text classifier: it asks for "${name}".`);
      return [name, new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const { logits } = await session.run(Object.fromEntries(feeds));
    if (logits?.dims.length !== 2 || logits.size <= Math.max(1, ...attacks)) {
      throw new Error("The model is not a text classifier: it gives no logit for each label.");
    }
    const values = [...(logits.data as Float32Array)];
    const odds = values.map((logit) => Math.exp(logit - Math.max(...values)));
    const score = sum(odds.filter((_, index) => attacks.includes(index))) / sum(odds);
    if (Number.isNaN(score)) throw new Error("The model's output is not a number.");
    return score;
  }

  /** Overlapping windows. One that holds too many tokens is cut again, never truncated. */
  function* windows(text: string, [from, to]: Span, size: number): Generator<[Span, number[]]> {
    for (let start = from, end = from; end < to; start += Math.ceil(size * 0.75)) {
      end = Math.min(to, start + size);
      const { ids } = tokenizer.encode(text.slice(start, end));
      if (ids.length <= maxTokens || size === 1) yield [[start, end], ids];
      else yield* windows(text, [start, end], Math.ceil(size / 2));
    }
  }

  return {
    async scan(text, signal) {
      const normal = normalize(text);
      const found: { span: Span; score: number }[] = [];
      for (const [span, ids] of windows(normal.text, [0, normal.text.length], WINDOW)) {
        signal.throwIfAborted();
        found.push({ span, score: await classify(ids) });
        if (node) await nextTask();
      }
      found.sort((a, b) => b.score - a.score);
      const spans = found
        .filter(({ score }) => score > threshold)
        .map(({ span }) => normal.toOriginal(span));
      return { score: found[0]?.score ?? 0, flagged: spans.length > 0, spans };
    },
    close: () => void session.release().catch(() => {}),
  };
}

function attackIndexes({ id2label }: Config, wanted: string[] | undefined): number[] {
  const labels = Object.entries(id2label ?? { 0: "LABEL_0", 1: "LABEL_1" });
  const attacks = labels.filter(([, label]) => wanted?.includes(label) ?? ATTACK_LABEL.test(label));
  if (attacks.length === 0 || (wanted && attacks.length < new Set(wanted).size)) {
    const names = labels.map(([, label]) => label).join(", ");
    throw new Error(`Set attackLabels to those of the model's labels that mean attack: ${names}.`);
  }
  return attacks.map(([index]) => Number(index));
}

function sum(values: number[]): number {
  return values.reduce((a, b) => a + b, 0);
}
