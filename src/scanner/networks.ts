import type * as TensorFlow from "@tensorflow/tfjs-core";
import { END, START } from "./tokenizer.ts";
import type { Weights } from "./weights.ts";

export type Tf = typeof TensorFlow;
type Matrix = TensorFlow.Tensor2D;

const WIDTH = 384;
const HEADS = 12;
const LAYERS = 6;
const FILTER_WIDTH = 64;
const DILATIONS = [1, 2, 4, 8, 16];

/** How many tokens to each side bear on the filter's logit for a token. */
export const FILTER_REACH = DILATIONS.reduce((sum, step) => sum + step);

/** The networks of `training/networks.py`. Each gives a logit per token. */
export interface Networks {
  filter(ids: number[]): Float32Array;
  encoder(ids: number[]): Float32Array;
  dispose(): void;
}

export function createNetworks(tf: Tf, weights: Weights): Networks {
  const tensors = new Map<string, TensorFlow.Tensor>();
  function weight(name: string): TensorFlow.Tensor {
    let tensor = tensors.get(name);
    if (!tensor) {
      const { values, shape } = weights.read(name);
      tensor = tf.keep(tf.tensor(values, shape));
      tensors.set(name, tensor);
    }
    return tensor;
  }

  function linear(a: TensorFlow.Tensor, name: string, activation?: "relu"): Matrix {
    const [b, bias] = [weight(`${name}.weight`), weight(`${name}.bias`)];
    return tf.fused.matMul({ a, b, bias, activation }) as Matrix;
  }

  function norm(x: Matrix, name: string): Matrix {
    const centred = tf.sub(x, tf.mean(x, 1, true));
    const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), 1e-5));
    return tf.add(tf.mul(tf.mul(centred, scale), weight(`${name}.weight`)), weight(`${name}.bias`));
  }

  // Head by head, because the backend has a SIMD path only for plain, untransposed products.
  function attend(x: Matrix, name: string): Matrix {
    const rows = x.shape[0];
    const mixed = tf.reshape(linear(x, `${name}.qkv`), [rows, 3 * HEADS, -1]);
    // Cut by hand, because the backend's slice copies all of its input first.
    const parts = tf.transpose(mixed, [1, 0, 2]).dataSync<"float32">();
    const size = (rows * WIDTH) / HEADS;
    const part = (index: number): Matrix =>
      tf.tensor2d(parts.subarray(index * size, (index + 1) * size), [rows, WIDTH / HEADS]);
    const heads = Array.from({ length: HEADS }, (_, head) => {
      const scores = tf.matMul(part(head), tf.transpose(part(HEADS + head)));
      return tf.matMul(tf.softmax(scores), part(2 * HEADS + head));
    });
    return linear(tf.concat(heads, 1), `${name}.merge`);
  }

  function layer(input: Matrix, name: string): Matrix {
    const x = norm(tf.add(input, attend(input, name)), `${name}.norm1`);
    const up = linear(x, `${name}.up`);
    // GELU in its sigmoid form, which has SIMD kernels where erf has none.
    const inner = tf.mul(up, tf.add(tf.mul(tf.square(up), 0.0713548), 1.5957691));
    const down = linear(tf.mul(up, tf.sigmoid(inner)), `${name}.down`);
    return norm(tf.add(x, down), `${name}.norm2`);
  }

  const embed = (ids: number[]): Matrix => tf.tensor2d(weights.embed(ids), [ids.length, WIDTH]);
  const run = (compute: () => Matrix): Float32Array =>
    tf.tidy(() => compute().dataSync<"float32">());

  // The filter's first step depends on the token alone, so it is done once for each.
  const projected: Float32Array[] = [];
  function project(ids: number[]): Matrix {
    const fresh = [...new Set(ids.filter((id) => !projected[id]))];
    if (fresh.length > 0) {
      const rows = run(() => linear(embed(fresh), "filter.project"));
      for (const [row, id] of fresh.entries()) {
        projected[id] = rows.subarray(row * FILTER_WIDTH, (row + 1) * FILTER_WIDTH);
      }
    }
    const values = new Float32Array(ids.length * FILTER_WIDTH);
    for (const [row, id] of ids.entries()) {
      values.set(projected[id] as Float32Array, row * FILTER_WIDTH);
    }
    return tf.tensor2d(values, [ids.length, FILTER_WIDTH]);
  }

  return {
    filter: (ids) =>
      run(() => {
        let x = project(ids);
        for (const [index, step] of DILATIONS.entries()) {
          const edge = tf.zeros([step, FILTER_WIDTH]);
          const wide = tf.concat([edge, x, edge]);
          const taps = [tf.slice(wide, 0, ids.length), x, tf.slice(wide, 2 * step, ids.length)];
          x = tf.add(x, linear(tf.concat(taps, 1), `filter.convolutions.${index}`, "relu"));
        }
        return linear(x, "filter.head");
      }),
    encoder: (ids) =>
      run(() => {
        const positions = tf.slice(weight("encoder.positions"), 0, ids.length + 2);
        let x = norm(tf.add(embed([START, ...ids, END]), positions), "encoder.norm");
        for (let index = 0; index < LAYERS; index++) {
          x = tf.tidy(() => layer(x, `encoder.layers.${index}`));
        }
        return linear(x, "encoder.head");
      }).subarray(1, -1),
    dispose: () => tf.dispose([...tensors.values()]),
  };
}
