import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createNetworks } from "../../../src/scanner/networks.ts";
import { nodeTensorFlow } from "../../../src/scanner/node-tensorflow.ts";
import { normalize } from "../../../src/scanner/normalize.ts";
import { RELEASE } from "../../../src/scanner/release.ts";
import { createTokenizer } from "../../../src/scanner/tokenizer.ts";
import { readWeights } from "../../../src/scanner/weights.ts";
import trained from "./fixtures/trained-outputs.json" with { type: "json" };

const tf = nodeTensorFlow(process);
await tf.setBackend("wasm");
const file = new Uint8Array(readFileSync(`models/${RELEASE.file}`)).buffer;
const weights = readWeights(file);
const networks = createNetworks(tf, weights);
const tokenize = createTokenizer(weights.pieces);

function gap(actual, expected) {
  expect(actual).toHaveLength(expected.length);
  return Math.max(...expected.map((logit, at) => Math.abs(logit - actual[at])));
}

test.each(trained)("TensorFlow.js agrees with PyTorch on $text", (row) => {
  expect(tokenize(normalize(row.text).text).ids).toEqual(row.ids);
  expect(gap(networks.filter(row.ids), row.filter)).toBeLessThan(0.005);
  // PyTorch's figures are from before the weights were rounded to 8 bits.
  expect(gap(networks.encoder(row.ids), row.encoder)).toBeLessThan(0.15);
});

test("the backend uses SIMD, and the model is within 25 MB", () => {
  expect(tf.env().get("WASM_HAS_SIMD_SUPPORT")).toBe(true);
  expect(file.byteLength).toBeLessThanOrEqual(25_000_000);
});
