import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import binary from "@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url";
import * as tf from "@tensorflow/tfjs-core";
import { createNetworks } from "../../src/scanner/networks.ts";
import { normalize } from "../../src/scanner/normalize.ts";
import { createTokenizer } from "../../src/scanner/tokenizer.ts";
import { readWeights } from "../../src/scanner/weights.ts";

const WINDOW = 96;

export async function loadFullPass(file: ArrayBuffer): Promise<(text: string) => void> {
  setWasmPaths({
    "tfjs-backend-wasm.wasm": binary,
    "tfjs-backend-wasm-simd.wasm": binary,
    "tfjs-backend-wasm-threaded-simd.wasm": binary,
  });
  await tf.setBackend("wasm");
  const weights = readWeights(file);
  const { encoder } = createNetworks(tf, weights);
  const tokenize = createTokenizer(weights.pieces);
  encoder([]);
  return (text) => {
    const { ids } = tokenize(normalize(text).text);
    for (let start = 0; start < ids.length; start += WINDOW) {
      encoder(ids.slice(start, start + WINDOW));
    }
  };
}
