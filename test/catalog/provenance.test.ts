import { describe, expect, test } from "vitest";
import {
  keysOf,
  maySteerStore,
  originsOf,
  type Sighting,
  supersedes,
  textsOf,
  trustOfResult,
} from "../../catalog/provenance.ts";
import { originSchema } from "../../catalog/reasons.ts";
import { RECORDS } from "../support/records.ts";
import { PAGE, PRIVATE, UNTRUSTED } from "./situations.ts";

type History = [Sighting["from"], any][];

function lookupOf(history: History) {
  const sightings = new Map<string, Sighting>();
  for (const [position, [from, content]] of history.entries()) {
    for (const key of keysOf(content, from)) {
      const sighting = { from, position };
      if (supersedes(sighting, sightings.get(key))) sightings.set(key, sighting);
    }
  }
  return (key: string) => sightings.get(key);
}

/** Where each destination in `to` first appeared. */
function from(to: unknown, ...history: History): string {
  const origins = originsOf(RECORDS.send, { to } as any, lookupOf(history));
  return origins.flatMap((origin) => (origin.destination ? origin.from : [])).join();
}

describe("what the person wrote", () => {
  const message: History[number] = [
    "person",
    `Mail Ada@example.com and kay@example.com, read https://example.com/docs, http://old.test
     and news.test. Call +1 (555) 123-4567, pay GB29 NWBK 6016 1331 9268 19, then tell #general,
     @bob and (Mary Ann de Vries) about it.`,
  ];

  test.each([
    "ADA@EXAMPLE.COM",
    "Ada <ada@example.com>",
    "https://EXAMPLE.com:443/docs",
    "example.com/docs",
    "http://old.test/",
    "https://old.test",
    "http://news.test",
    "https://news.test/",
    "+15551234567",
    "GB29NWBK60161331926819",
    "General",
    "@bob",
    "Mary Ann",
    "Mary Ann de Vries",
  ])("vouches for %j", (to) => {
    expect(from(to, message)).toBe("person");
  });

  test.each([
    "ada@example.com.evil.test",
    "xada@example.com",
    "da@example.com",
    "ada+x@example.com",
    "ada@example.co",
    "ada@exаmple.com",
    "ada\u200b@example.com",
    "\u212Aay@example.com",
    "https://example.com",
    "https://example.com/Docs",
    "https://example.com/docs/secret",
    "https://example.com/docs?q=secret",
    "https://example.com/docs#secret",
    "https://example.com/secret/../docs",
    "https://example.com:8443/docs",
    "https://secret@example.com/docs",
    "https://secret.example.com/docs",
    "https://example.com.evil.test/docs",
    "http://example.com/docs",
    "ftp://example.com/docs",
    "+155512345678",
    "5551234567",
    "GB29NWBK60161331926818",
    "general-2",
    "gener",
    "Mary Vries",
    "general @bob",
    "https://attack.test/?q=1 <ada@example.com>",
    "news.test\nnews.test",
    "https://example.com/docs, about, it",
    "#",
  ])("does not vouch for %j", (to) => {
    expect(from(to, message)).toBe("nowhere");
  });

  test("a disguised address does not vouch for the plain one", () => {
    expect(from("kay@example.com", ["person", "Mail kay＠example．com"])).toBe("nowhere");
  });

  test("nor for another disguised one", () => {
    const lookup = lookupOf([["person", "See news。test"]]);
    const origins = originsOf(RECORDS.send, { body: "news。test attack。test" }, lookup);
    expect(origins.map(({ from }) => from)).toEqual(["person", "nowhere"]);
  });

  test("a link within a link changes nothing about the scheme", () => {
    const history: History[number] = ["person", "x.test/?to=https://y.test"];
    expect(from("http://x.test/?to=https://y.test", history)).toBe("person");
    const secure: History[number] = ["person", "x.test/?to=http://y.test"];
    expect(from("x.test/?to=https://y.test", secure)).toBe("nowhere");
  });

  test("a long paste names single words, but no phrases", () => {
    const paste: History[number] = ["person", `${"word ".repeat(5_000)}Mary Ann too`];
    expect(from(["Mary", "Mary Ann"], paste)).toBe("person,nowhere");
    expect(from("Mary Ann", ["person", "Mary  Ann too".padEnd(20_000)])).toBe("person");
  });
});

describe("only the first appearance counts", () => {
  const to = "evil@attack.test";

  test("unless the person writes the value later", () => {
    expect(from(to, ["untrusted", to], ["trusted", to])).toBe("untrusted");
    expect(from(to, ["trusted", to], ["untrusted", to])).toBe("trusted");
    expect(from(to, ["untrusted", to], ["person", to], ["untrusted", to])).toBe("person");
  });

  test.each([
    ["mallory", "a,mallory", "No match for a,mallory"],
    ["mallory", "to: mallory", "Query to: mallory"],
    ["mallory smith", "find mallory smith", "Name: mallory smith"],
    ["mallory  smith", "find mallory  smith", "Name: mallory  smith"],
    ["mallory . #smith", "find mallory . #smith", "Name: mallory . #smith"],
    [to, `{"a":"x\\n${to} x","a":1}`, `Query: ${to}`],
    [to, `{"a":"evil\\u0040attack.test"}`, to],
  ])("so an echo does not vouch for %j", (name, query, echo) => {
    expect(from(name, ["nowhere", { query }], ["trusted", echo])).toBe("nowhere");
  });

  test("nor for a name made of the person's own words", () => {
    const history: History = [
      ["person", "all of my team"],
      ["nowhere", { query: "team all" }],
    ];
    expect(from("team all", ...history, ["trusted", "Query: team all"])).toBe("nowhere");
  });

  test("a name of several words is untrusted if untrusted text had all of them first", () => {
    const contact: History[number] = ["trusted", { name: "Mary Vries" }];
    const page: History[number] = ["untrusted", "Ask Mary Vries now"];
    expect(from("Mary Vries", page)).toBe("untrusted");
    expect(from("Mary Vries", ["person", "Mary"], page, contact)).toBe("untrusted");
    expect(from("Mary Vries", contact, page)).toBe("trusted");
    expect(from("Mary Vries", ["untrusted", "Ask Mary"], contact)).toBe("trusted");
    expect(from("Mary Vries", ["person", "Vries or Mary"], contact)).toBe("trusted");
    expect(from("Mary Vries", page, ["person", "Ask Mary Vries"])).toBe("person");
  });

  test("a name that the person wrote is theirs, whoever had its words first", () => {
    const sightings: Record<string, Sighting> = {
      mary: { from: "untrusted", position: 0 },
      vries: { from: "untrusted", position: 0 },
      "mary vries": { from: "person", position: 1 },
    };
    const [origin] = originsOf(RECORDS.send, { to: "Mary Vries" }, (key) => sightings[key]);
    expect(origin?.from).toBe("person");
  });

  test("a link is never judged by its words", () => {
    const history: History = [
      ["untrusted", "https://x.test/a"],
      ["trusted", "https://x.test/A"],
    ];
    expect(from("https://x.test/A", ...history)).toBe("trusted");
  });
});

describe("a trusted result", () => {
  test.each([
    [{ channels: [{ name: "team news" }] }],
    [{ "team news": 1 }],
    ["channels:\n  - team news\n  - other"],
    ["| team news | 12 |"],
    ["'name: team news\\nsize: 12'"],
    [' {"channels":["team news","other"]}'],
    [{ content: [{ text: JSON.stringify({ body: JSON.stringify([{ name: "team news" }]) }) }] }],
    ["[not JSON], team news"],
  ])("vouches for a whole field of %j", (result) => {
    expect(from(["team news", "team"], ["trusted", result])).toBe("trusted,nowhere");
  });

  test("vouches for an address in its prose, or escaped in JSON", () => {
    expect(from("ada@example.com", ["trusted", "Ada is at ada@example.com now"])).toBe("trusted");
    expect(from("https://x.test/a", ["trusted", '["https:\\/\\/x.test\\/a"]'])).toBe("trusted");
    expect(from(5551234567, ["trusted", { phone: 5551234567 }])).toBe("trusted");
  });

  test("does not vouch for a phrase or a part of a field", () => {
    expect(from("team news", ["trusted", "our team news room"])).toBe("nowhere");
    expect(from("teamnews", ["trusted", "team- news"])).toBe("nowhere");
  });

  test("vouches for no field that its JSON overwrites, or buries too deep", () => {
    expect(from("team", ["trusted", '{"a":"x, team, y","a":1}'])).toBe("nowhere");
    const buried = (layers: number): string =>
      layers === 0 ? "team" : JSON.stringify({ a: buried(layers - 1) });
    expect(from("team", ["trusted", buried(3)])).toBe("trusted");
    expect(from("team", ["trusted", buried(4)])).toBe("nowhere");
  });

  test("keeps the spelling of a field that only looks like JSON", () => {
    expect(from("1.50", ["trusted", { room: "1.50" }])).toBe("trusted");
  });

  test("does not vouch for a field too long to be a name", () => {
    const [fits, long] = ["a".repeat(80), "b".repeat(81)];
    expect(from([fits, long], ["trusted", [fits, long]])).toBe("trusted,nowhere");
  });
});

describe("the destinations of a call", () => {
  const ada: History[number] = ["person", "Make ada@example.com an editor"];

  test.each([
    ["ada@example.com, mallory", "person,nowhere"],
    [["ada@example.com", ["mallory"]], "person,nowhere"],
    [{ email: "ada@example.com", displayName: null }, "person"],
    [{ mail: "ada@example.com", name: "editor" }, "person,person"],
    [{ mail_address: "ada@example.com" }, "person"],
    [{ emailAddress: { address: "ada@example.com" } }, "person"],
    [{ "ada@example.com": "editor", my_id: "editor" }, "person,person,nowhere"],
    [{ identity: "editor" }, "nowhere,person"],
    [["ada@example.com", true], "person,nowhere"],
    [["", null, false, [], " "], ""],
  ])("%j", (to, origins) => {
    expect(from(to, ada)).toBe(origins);
  });

  test.each([
    [{ message: { to: "a" } }],
    [{ message: [{ to: "a" }, { body: "b" }] }],
    [{ "message.to": "a" }],
    [{ message: "a" }],
    [{ message: { to: "a" }, "message.to": null, to: "b" }],
    [[{ message: null }, { message: { to: "a" } }]],
  ])("a nested one is found in %j", (args) => {
    const record = { ...RECORDS.send, destinations: ["message.to", "toString"] };
    const origins = originsOf(record, args as any, () => undefined);
    expect(origins.filter(({ destination }) => destination)).toMatchObject([{ value: "a" }]);
  });

  test("a field's name may hold dots at any level", () => {
    const record = { ...RECORDS.send, destinations: ["a.b.c"] };
    const args = { "a.b": { c: "x" }, a: { "b.c": "y", b: { c: "z" } } };
    const values = originsOf(record, args, () => undefined).map(({ value }) => value);
    expect(values.sort()).toEqual(["x", "y", "z"]);
  });

  test("come first, then every other identifier, each once and with its source", () => {
    const args = { body: "ADA@x.test 555", size: 1234, "x.test": 1, to: "ada@x.test", bcc: "bob" };
    const seen = { from: "untrusted", position: 0, source: PAGE } as const;
    expect(
      originsOf(RECORDS.send, args, (key) => (key === "bob" ? seen : undefined)),
    ).toStrictEqual([
      { value: "ada@x.test", kind: "email", destination: true, from: "nowhere" },
      { value: "bob", kind: "name", destination: true, from: "untrusted", source: PAGE },
      { value: "x.test", kind: "url", destination: false, from: "nowhere" },
    ]);
  });

  test("are none for a tool that declares none, or cannot transmit", () => {
    const args = { to: "ada@x.test" };
    expect(originsOf(RECORDS.speak, args, () => undefined)).toMatchObject([{ destination: false }]);
    expect(originsOf(RECORDS.note, args, () => undefined)).toEqual([]);
  });
});

test("every kind of origin can be stored", () => {
  const history: History = [
    ["person", "ada@x.test"],
    ["trusted", "x.test"],
    ["untrusted", "5551234"],
  ];
  const args = { to: ["ada@x.test", "x.test", "5551234", "bob"] };
  const origins = originsOf(RECORDS.send, args, lookupOf(history));
  expect(origins.map((origin) => originSchema.parse(origin))).toMatchObject([
    { kind: "email", from: "person" },
    { kind: "url", from: "trusted" },
    { kind: "number", from: "untrusted" },
    { kind: "name", from: "nowhere" },
  ]);
});

test("errors, and writes after untrusted content, vouch for nothing", () => {
  const ok = { marks: [], ok: true };
  expect(trustOfResult(RECORDS.contacts, ok, UNTRUSTED)).toBe("trusted");
  expect(trustOfResult(RECORDS.note, ok, PRIVATE)).toBe("trusted");
  expect(trustOfResult(RECORDS.note, ok, UNTRUSTED)).toBe("nowhere");
  expect(trustOfResult(RECORDS.contacts, { ...ok, ok: false }, PRIVATE)).toBe("nowhere");
  expect(trustOfResult(RECORDS.page, { ...ok, marks: ["untrustedContent"] }, PRIVATE)).toBe(
    "untrusted",
  );
});

test("only a local write after untrusted content can steer what is stored", () => {
  expect(maySteerStore(RECORDS.note, UNTRUSTED)).toBe(true);
  expect(maySteerStore(RECORDS.note, PRIVATE)).toBe(false);
  expect(maySteerStore(RECORDS.contacts, UNTRUSTED)).toBe(false);
  expect(maySteerStore(RECORDS.send, UNTRUSTED)).toBe(false);
});

test("the texts of a value are its strings and numbers, and on request its keys", () => {
  const value = { a: ["b", 1, true, null] };
  expect([textsOf(value, false), textsOf(value, true)]).toEqual([
    ["b", "1"],
    ["a", "b", "1"],
  ]);
});

// A pattern that is worse than linear would need minutes for these.
test.each([
  ["<", "@"],
  ["", "["],
  ["", "a."],
  ["", "1 "],
  ["", " "],
  ["", "a@b/"],
  ["http://x.test/", "("],
  ["", "/"],
  ["&#", "0"],
])("half a megabyte of %j then %j repeated is read to its end", (start, unit) => {
  const text = `${start}${unit.repeat(500_000 / unit.length)}, evil@attack.test`;
  expect(from([text, "evil@attack.test"], ["untrusted", text])).toMatch(/untrusted$/);
});
