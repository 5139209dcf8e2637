import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readDocument, readRows, readText, readValues } from "../../../src/cli/files.ts";
import { file, lines } from "./run.ts";

async function all(values) {
  const found = [];
  for await (const { value, line } of values) found.push([line, value]);
  return found;
}

test.each([
  ["JSON Lines", '{"a":1}\n{"b":2}\n', [1, 2]],
  ["no final newline", '{"a":1}\n{"b":2}', [1, 2]],
  ["a BOM, CRLF and blank lines", '\uFEFF{"a":1}\r\n\r\n  \r\n{"b":2}\r\n\r\n', [1, 4]],
  ["pretty-printed values", '{\n "a": 1\n}\n{\n "b": 2\n}\n', [1, 4]],
  ["one line, then a pretty-printed value", '\n{"a":1}\n\n{\n "b": 2\n}', [2, 4]],
  ["two values on a line", '{"a":1} {"b":2}\n', [1, 1]],
])("reads %s", async (_, text, [first, second]) => {
  const expected = [
    [first, { a: 1 }],
    [second, { b: 2 }],
  ];
  expect(await all(readValues(file("x.jsonl", text)))).toEqual(expected);
  expect(await all(readValues(file("x.jsonl.gz", gzipSync(text))))).toEqual(expected);
});

test("values and characters may straddle chunks", async () => {
  const values = [70_001, 3, 200_000].map((size) => ({ text: "é😀\u2028".repeat(size) }));
  const found = await all(readValues(file("x.jsonl", lines(...values))));
  expect(found).toEqual(values.map((value, index) => [index + 1, value]));
});

test("yields the sound values, then names the file and line of a fault", async () => {
  const path = file("x.jsonl", '{"a":1}\n\n{"b":oops}\n{"c":3}\n');
  const values = readValues(path);
  expect((await values.next()).value).toEqual({ value: { a: 1 }, line: 1 });
  await expect(values.next()).rejects.toThrow(`${path}: line 3: this is not valid JSON.`);
});

test.each([
  ["x.json", undefined, "no such file or directory"],
  ["x.json.gz", undefined, "no such file or directory"],
  ["x.json.gz", "{}", "not a sound gzip file"],
  ["x.json.gz", gzipSync('{"a":1}').subarray(0, 15), "not a sound gzip file"],
  ["x.json", Buffer.from('\uFEFF{"a":1}', "utf16le"), "not UTF-8 text"],
  ["x.json", '{\n"a": [1,\n', "line 1: the JSON that starts here never ends"],
  ["x.json", " \n", "the file is empty"],
  ["x.json", "{}\n{}", "line 2: the file must hold one JSON value"],
])("a bad %s is named with its cause (%#)", async (name, content, cause) => {
  const path = file(name, content);
  const { message } = await readDocument(path).catch((error) => error);
  expect(message).toContain(`${path}: `);
  expect(message).toContain(cause);
});

test("rows are the items of arrays, and other values as they are", async () => {
  expect(await all(readRows(file("x.jsonl", lines([{ a: 1 }, { b: 2 }], { c: 3 }))))).toEqual([
    [1, { a: 1 }],
    [1, { b: 2 }],
    [2, { c: 3 }],
  ]);
});

test("text that is cut inside a character keeps what came before", async () => {
  expect(await readText(file("x", Buffer.from("\uFEFFcafé").subarray(0, -1)))).toBe("caf\uFFFD");
});
