import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { jsonValues } from "../../machines/json-values.ts";
import { readLogs, writeLog } from "../../machines/log-file.ts";
import { redact } from "../../machines/redact.ts";

const TEXT = readFileSync(new URL("../fixtures/format-1.jsonl", import.meta.url), "utf8");
const LINES = TEXT.trimEnd().split("\n");
const VALUES = LINES.map((line) => JSON.parse(line));
const EVENTS = VALUES.slice(1).map(({ event }) => event);
const LOG = { id: "chat", redacted: false, events: EVENTS };
const PROPOSAL = EVENTS.find(({ type }) => type === "call.proposed");

/** A file with sound checksums, as anyone can write. */
const forged = (...events) => writeLog({ ...LOG, events });

/** The fault that stops the reader, whether thrown or returned. */
function problemOf(text: string) {
  try {
    return readLogs(text).at(-1)?.problem;
  } catch (error) {
    return error;
  }
}

function sortedKeys(_: string, value: unknown) {
  const isObject = value && typeof value === "object" && !Array.isArray(value);
  return isObject ? Object.fromEntries(Object.entries(value).sort()) : value;
}

describe("a file as people save it", () => {
  test.each(
    Object.entries({
      "as written": TEXT,
      "with a BOM and CRLF": `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`,
      "with blank lines and no last newline": `\n \n${LINES.join("\n\n\t")}`,
      "on one line": LINES.join(" "),
      "pretty-printed": VALUES.map((value) => JSON.stringify(value, null, 2)).join("\n"),
      "gathered into an array": JSON.stringify(VALUES, null, 1),
      "with sorted keys": VALUES.map((value) => JSON.stringify(value, sortedKeys)).join("\n"),
    }),
  )("%s reads the same", (_, text) => {
    expect(readLogs(text)).toEqual([LOG]);
  });

  test("files that are joined read as several logs, each with its BOM", () => {
    expect(readLogs(`\uFEFF${TEXT}\uFEFF${TEXT}`)).toEqual([LOG, LOG]);
  });

  test("any JSON payload survives writing and reading", () => {
    const options = { stringUnit: "binary", maxDepth: 4 } as const;
    fc.assert(
      fc.property(fc.json(options), (json) => {
        const [log] = readLogs(forged({ ...PROPOSAL, arguments: JSON.parse(json) }));
        expect(JSON.stringify((log!.events[0] as any).arguments)).toBe(json);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("each value is located at the line where it starts", () => {
    const text = '\n{"a":"}\\"\\\\"}\n\n[\n1\n] {}\n{"b":\n2}';
    expect([...jsonValues(text)]).toEqual([
      { value: { a: '}"\\' }, line: 2 },
      { value: [1], line: 4 },
      { value: {}, line: 6 },
      { value: { b: 2 }, line: 7 },
    ]);
  });
});

describe("a damaged file", () => {
  test.each(
    Object.entries({
      edited: LINES.with(9, LINES[9]!.replace(/"at":\d/, '"at":9')),
      removed: LINES.toSpliced(9, 1),
      repeated: LINES.toSpliced(9, 0, LINES[8]!),
      moved: LINES.with(9, LINES[10]!).with(10, LINES[9]!),
      "cut off": [...LINES.slice(0, 9), LINES[9]!.slice(0, 30)],
      "not JSON": LINES.with(9, "<<<<<<< HEAD"),
      "not an event": LINES.with(9, "null"),
    }),
  )("a line that is %s is named, and the events before it are kept", (_, lines) => {
    const [log] = readLogs(lines.join("\n"));
    expect(log!.problem?.message).toMatch(/^line 10: /);
    expect(log!.events).toEqual(EVENTS.slice(0, 8));
  });

  test("no cut goes unnoticed, not even at the end of a line", () => {
    const ends = [...TEXT.matchAll(/\n/g)].map(({ index }) => index).slice(0, -1);
    for (const end of [0, ...ends.filter((_, line) => line % 8 === 0), TEXT.length - 2])
      expect(problemOf(TEXT.slice(0, end))?.message).toMatch(/empty|cut short/);
  });

  test.each([
    ["another kind of file", '{"messages":[]}', /not a toolgate log/],
    ["an edited header", TEXT.replace('"id":"chat"', '"id":"other"'), /^line 2: the checksum/],
    ["a header without a count", TEXT.replace(/"events":\d+/, '"events":"x"'), /header is damaged/],
    ["a line after the last", `${TEXT}${LINES.at(-1)}`, /checksum/],
  ])("%s is refused", (_, text, message) => {
    expect(problemOf(text)).toMatchObject({
      code: "INVALID_LOG",
      message: expect.stringMatching(message),
    });
  });

  test.each([
    ["header", TEXT.replace('"version":1', '"version":2')],
    ["second log", TEXT + TEXT.replace('"version":1', '"version":2')],
    ["event", forged({ v: 2, at: 0, type: "something.new" })],
  ])("a newer format in the %s says to upgrade", (_, text) => {
    expect(problemOf(text)).toMatchObject({
      code: "NEWER_FORMAT",
      message: expect.stringMatching(/^line \d+: .*version 2.*Upgrade toolgate/),
    });
  });
});

describe("a forged file", () => {
  const nested = JSON.parse(`${"[".repeat(500)}${"]".repeat(500)}`);

  test.each([
    ["an unknown event", { v: 1, at: 0, type: "grant.given" }, /not a valid event/],
    ["a step of no call", { v: 1, at: 0, type: "call.started", call: 1 }, /not open/],
    ["deep nesting", { ...PROPOSAL, arguments: nested }, /nests too deeply/],
    ["a call number with no successor", { ...PROPOSAL, call: 2 ** 53 }, /not a call's number/],
    ["a fractional call number", { ...PROPOSAL, call: 1.5 }, /not a call's number/],
  ])("%s is refused", (_, event, message) => {
    expect(problemOf(forged(event))?.message).toMatch(message);
  });

  test("fields that the format lacks reach neither the state nor a redacted export", () => {
    const held = { code: null, marks: [], output: "secret" };
    const [log] = readLogs(forged({ ...PROPOSAL, held, answer: "allow", note: "secret" }));
    expect(log!.events).toEqual([PROPOSAL]);
    expect(JSON.stringify(redact(log!.events))).not.toContain("secret");
  });

  test("a flood of calls that never finish is refused", () => {
    const bare = { ...PROPOSAL, record: undefined };
    const flood = Array.from({ length: 10_100 }, (_, index) => ({ ...bare, call: index + 1 }));
    expect(problemOf(forged(...flood))?.message).toMatch(/over 10000 calls are outstanding/);
  });
});
