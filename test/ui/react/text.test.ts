import fc from "fast-check";
import { expect, test } from "vitest";
import { countInvisible, piecesOf, spelledByTags } from "../../../ui/react/text/invisible.ts";
import { lookalikeHosts } from "../../../ui/react/text/lookalike-hosts.ts";

test.each([..."\u200B\u200D\u202E\u2066\u00AD\u00A0\u3164\uFEFF\uFE0F\u2800\0\x1B\r\u{E0041}"])(
  "%j between letters is invisible",
  (character) => expect(countInvisible(`a${character}b`)).toBe(1),
);

test.each(["a b\tc\r\nd\n", "👩🏽‍💻 ❤️ 🏳️‍🌈", "naïve Привет 日本語 مرحبا"])("%j is plain", (text) => {
  expect([...piecesOf(text)].map(({ kind }) => kind)).toEqual(["plain"]);
});

test("variation selectors cannot carry data behind an emoji", () => {
  expect(countInvisible("😀\uFE0F\uFE01\uFE0F\u{E0100}")).toBe(3);
});

test("tag characters are spelled out", () => {
  expect(spelledByTags("\u{E0068}\u{E0069}")).toBe("hi");
});

test("the pieces are the whole text", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      expect(Array.from(piecesOf(text), (piece) => piece.text).join("")).toBe(text);
    }),
    { seed: 1 },
  );
});

test.each([
  ["see https://аррӏе.com/login", "xn--80ak6aa92e.com"],
  ["write to ada@exämple.com.", "xn--exmple-cua.com"],
  ["go to pаypal.com now", "xn--pypal-4ve.com"],
  ["https://xn--pypal-4ve.com", "xn--pypal-4ve.com"],
  ["https://bank.example:x@evil.test/a", "evil.test"],
  ["https://%65vil.test/", "evil.test"],
  ["https://ｅvil。test", "evil.test"],
  ["http://0x7f000001/", "127.0.0.1"],
])("%s really leads to %s", (text, real) => {
  expect(lookalikeHosts([text]).map((host) => host.real)).toEqual([real]);
});

test.each([
  "https://Example.com:443/café?to=a@b.test ada@example.com",
  "Un café.Ensuite, 5% de plus",
  "résumé.pdf",
  "Привет, мир.",
])("%s imitates nothing", (text) => expect(lookalikeHosts([text])).toEqual([]));
