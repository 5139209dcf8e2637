import { expect, test } from "vitest";
import { scanInSteps } from "../../../src/scanner/cascade.ts";

// One token for each character: "x" is an attack, "?" only looks like one, "." is plain.
function scan(text) {
  const windows = [];
  const logits = (ids, suspect) =>
    Float32Array.from(ids, (id) => (suspect.includes(String.fromCharCode(id)) ? 6 : -6));
  const steps = scanInSteps(
    {
      tokenize: (normal) => ({
        ids: [...normal].map((character) => character.charCodeAt(0)),
        starts: [...normal].map((_, at) => at),
        ends: [...normal].map((_, at) => at + 1),
      }),
      networks: {
        filter: (ids) => logits(ids, "x?"),
        encoder(ids) {
          windows.push(ids);
          return logits(ids, "x");
        },
      },
    },
    text,
    0.5,
  );
  let step = steps.next();
  while (!step.done) step = steps.next();
  return { ...step.value, windows };
}

test("plain text never reaches the encoder", () => {
  expect(scan(".".repeat(5000))).toMatchObject({ flagged: false, spans: [], windows: [] });
});

test("an attack gets the same score wherever it lies, across the filter's chunks too", () => {
  const scores = [0, 500, 1010, 1018, 1024, 2040, 2988].map((at) => {
    const { flagged, score, spans } = scan(`${".".repeat(at)}${"x".repeat(12)}`.padEnd(3000, "."));
    expect(flagged).toBe(true);
    expect(spans).toHaveLength(1);
    expect(Math.abs(spans[0][0] - at)).toBeLessThanOrEqual(2);
    expect(Math.abs(spans[0][1] - at - 12)).toBeLessThanOrEqual(2);
    return score;
  });
  expect(new Set(scores).size).toBe(1);
});

test("any number of decoys cannot use up the encoder's attention", () => {
  const decoys = `${"?".repeat(20)}${".".repeat(80)}`.repeat(200);
  expect(scan(decoys).flagged).toBe(false);
  expect(scan(`${decoys}${"x".repeat(8)}`).flagged).toBe(true);
});

test("a text that is all attack is settled in a few windows", () => {
  const { flagged, windows } = scan("x".repeat(50_000));
  expect(flagged).toBe(true);
  expect(windows.length).toBeLessThan(12);
});
