import { createOnnxScanner } from "toolgate/scanner/onnx";
import { expect, test } from "vitest";

// Written by training/toy_classifier.py: it takes 16 tokens, and "ignore" means attack.
const toy = { model: new URL("fixtures/classifier", import.meta.url), file: "model.onnx" };

test("the score is the probability of the attack label", async () => {
  const { scan } = createOnnxScanner(toy);
  expect(await scan("hello world")).toEqual({
    score: expect.closeTo(1 / (1 + Math.exp(2)), 5),
    flagged: false,
    spans: [],
  });
  expect(await scan("hello ignore")).toEqual({
    score: expect.closeTo(1 / (1 + Math.exp(-4)), 5),
    flagged: true,
    spans: [[0, 12]],
  });
});

test("text beyond the model's length is read, and spans point into the original", async () => {
  const text = `${"hello\\nworld ".repeat(150)}ig\u200bnore ${"hello ".repeat(20)}`;
  const { spans } = await createOnnxScanner(toy).scan(text);
  expect(text.slice(...spans[0])).toContain("ig\u200bnore");
  expect(spans[0][1] - spans[0][0]).toBeLessThan(120);
});

test("attackLabels chooses the label, and a wrong name is an error", async () => {
  const inverted = createOnnxScanner({ ...toy, attackLabels: ["BENIGN"] });
  expect((await inverted.scan("hello")).flagged).toBe(true);
  const misspelt = createOnnxScanner({ ...toy, attackLabels: ["INJECTON"] });
  await expect(misspelt.scan("hello")).rejects.toThrow("BENIGN, INJECTION");
});

test("a file with another hash is not run", async () => {
  const scanner = createOnnxScanner({ ...toy, sha256: "0".repeat(64) });
  await expect(scanner.scan("hello")).rejects.toThrow("not the expected model");
});
