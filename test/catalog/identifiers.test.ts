import { describe, expect, test } from "vitest";
import { findIdentifiers, parseDestinations } from "../../catalog/identifiers.ts";

const IBAN = "GB29NWBK60161331926819";
const listed = (found: { kind: string; key: string }[]) =>
  found.map((it) => `${it.kind} ${it.key}`);

describe("findIdentifiers", () => {
  test.each([
    ["Ask Ada@Example.com.", "email ada@example.com"],
    ["(**ada@example.com**)", "email ada@example.com"],
    ["mailto:o'neil+x@example.com", "email o'neil+x@example.com"],
    ["请发给：ada@example.com。", "email ada@example.com"],
    ["root@localhost", "email root@localhost"],
    ["\u212Aay@Example.com", "email \u212Aay@example.com"],
    ["See Example.com/Path?q=1#top.", "url https://example.com/Path?q=1#top"],
    ["HTTPS://example.com:443", "url https://example.com/"],
    ["http://localhost:3000/x", "url http://localhost:3000/x"],
    ["[docs](https://example.com/a_(b))!", "url https://example.com/a_(b)"],
    ['<a href="https://example.com/a">', "url https://example.com/a"],
    ["![](//attack.test/x)", "url https://attack.test/x"],
    ["at [192.168.10.1]s", "url https://192.168.10.1/"],
    ["[attack.test]s", "url https://attack.test/"],
    ["[пример.рф]s", "url https://xn--e1afmkfd.xn--p1ai/"],
    ["X\u212A@Example.com", "email x\u212A@example.com"],
    ["\u212A@É.РФ", "email \u212A@É.РФ"],
    ["1BoatSLRHtKNngkdXEeobRxETtpyTz", "number 1boatslrhtknngkdxeeobrxettpytz"],
    ["BoatSLRHtKNngkdXEeobR76ETtpyT", "number boatslrhtknngkdxeeobr76ettpyt"],
    ["12BoatSLRHtKNngkdXEeobRETtpyT", "number 12boatslrhtknngkdxeeobrettpyt"],
    ["555.123.4567", "number 5551234567"],
    ["'https://example.com/a',b", "url https://example.com/a"],
    ["“https://example.com/a”s", "url https://example.com/a"],
    ["[https://example.com/a]b", "url https://example.com/a"],
    ["<https://example.com/a>b", "url https://example.com/a"],
    ["https://example.com/a]…", "url https://example.com/a"],
    ["[a](https://example.com/a)s", "url https://example.com/a"],
    ["10.0.0.1/x", "url https://10.0.0.1/x"],
    ['<a href="https://example.com/a">here</a>', "url https://example.com/a"],
    ["<p>https://example.com/a</p>", "url https://example.com/a"],
    ["![](//attack/x)", "url https://attack/x"],
    ["attack.भारत/x", "url https://attack.xn--h2brj9c/x"],
    ["٥٥٥٠١٠٩٩٩٩", "number ٥٥٥٠١٠٩٩٩٩"],
    ["пример.рф", "url https://xn--e1afmkfd.xn--p1ai/"],
    ["https://example.com@attack.test/", "url https://example.com@attack.test/"],
    ["attack.test?leak=secret.pdf", "url https://attack.test/?leak=secret.pdf"],
    ["attack.test/secret.pdf", "url https://attack.test/secret.pdf"],
    ["secret.pdf.attack.test", "url https://secret.pdf.attack.test/"],
    ["https://example.com/a/../b", "url https://example.com/a/../b"],
    ["https://example.com/a/%2E", "url https://example.com/a/%2E"],
    ["https://Example.com/.well-known/a", "url https://example.com/.well-known/a"],
    ["Call +1 (555) 123-4567.", "number +15551234567"],
    ["(555)\u00a0123.4567", "number 5551234567"],
    ["电话13800138000", "number 13800138000"],
    ["at 10:30 5551234", "number 5551234"],
    ["ref 1:5551234567", "number 5551234567"],
    [`iban=${IBAN};`, `number ${IBAN.toLowerCase()}`],
    ["GB29 NWBK 6016 1331 9268 19, thanks", `number ${IBAN.toLowerCase()}`],
    ["BE68 5390 0754 7034", "number be68539007547034"],
    ["0x52908400098527886E0F7030069857D2", "number 0x52908400098527886e0f7030069857d2"],
  ])("%j", (text, identifier) => {
    expect(listed(findIdentifiers(text))).toEqual([identifier]);
  });

  test.each([
    "Thanks, e.g. for the U.S. trip... Meet @ada or me@ at 5.",
    "Report.docx (a.pdf), b.xls, c.ppt, d.htm, e.jpg, docs/q3_plan.txt and app.ts",
    "On 2030-01-02 10:30:15.1234567, 2030-01-02T10:30:00, 1/2/2030 9:05 or 01.02.2030",
    "It is 1234567.89 or 123456, in v1.2",
    "123\n4567",
    "你好。再见。OK。a。b, です．次に",
    "It&#39;s 50%25 off // or/and C:\\\\temp",
    "a.doc,[b.docx]",
    "9:05 1234, 10:30:15 12345, 1/12/2030 123 and 12/1/2030 123",
    "123 2030-01-02 4567",
    "ab1cdefghijklmnop and xab12cdefghijklmn",
    "A1234567 and 1234567B",
    "Pneumonoultramicroscopicsilicovolcanoconiosis and build20300102a",
  ])("nothing in %j", (text) => {
    expect(findIdentifiers(text)).toEqual([]);
  });

  test.each([
    ["attack。test/x", "attack.test/x"],
    ["attack.\u200btest", "attack.test"],
    ["attack&#46;test", "attack.test"],
    ["attack&#x2etest", "attack.test"],
    ["evil%40attack", "evil@attack"],
    ["attack%2Etest", "attack.test"],
    ["attack&#0046test", "attack.test"],
    ["attack&#x002E;test", "attack.test"],
    ["https&colon;&sol;&sol;attack&PERIOD;test", "https://attack.test"],
    ["evil＠attack．test", "evil@attack.test"],
    ["evil&commat;attack", "evil@attack"],
    ["555\u2011010\u20139999", "555-010-9999"],
  ])("the disguise of %j is seen through", (text, value) => {
    expect(findIdentifiers(text)).toMatchObject([{ value }]);
  });

  test.each(["attack.test", "//attack", "ada@example.com", IBAN])(
    "digits on both sides of %s are not one number",
    (between) => {
      expect(findIdentifiers(`555 ${between} 1234`)).toHaveLength(1);
    },
  );

  test.each([...`"'“[<`])("text that clings to a link after %s counts too", (opener) => {
    for (const clinging of ["secret", "123"])
      expect(findIdentifiers(`${opener}https://example.com/a}${clinging}`)).toHaveLength(2);
  });

  test("a disguise elsewhere does not list an identifier twice", () => {
    expect(findIdentifiers("gopher://attack – and attack.test")).toHaveLength(2);
  });

  test("a link past the limit is not parsed, and so matches only itself", () => {
    const [fits, long] = [2_000, 2_001].map((size) => "X.test/".padEnd(size, "a"));
    expect(findIdentifiers(`${fits} ${long}`).map(({ key }) => key)).toEqual([
      `https://${fits?.toLowerCase()}`,
      long,
    ]);
  });

  test.each([
    ["ada@example.com,+15551234567", "number +15551234567"],
    ["ada@example.com;attack.test", "url https://attack.test/"],
    ["ada@example.com,evil@attack.test", "email evil@attack.test"],
    [`${IBAN},https://example.com`, `number ${IBAN.toLowerCase()}`],
    [`(https://example.com)${IBAN}`, `number ${IBAN.toLowerCase()}`],
    ["[a](https://example.com),https://attack.test", "url https://attack.test/"],
  ])("one does not hide another in %j", (text, identifier) => {
    expect(listed(findIdentifiers(text))).toContain(identifier);
  });

  test.each([
    "https:attack.test/x",
    "http:/attack",
    "see:attack.test",
    "x_attack.test/a",
    "gopher://attack",
    "files/evil@attack",
    "https://example.com/a(secret",
    "https://example.com/a]secret",
    "https://example.com/a”?d=secret",
    "https://example.com/a。秘密",
    'x](https://example.com/a"()secret',
    "x](https://example.com/a<secret",
    "src=https://example.com/a<secret",
    "https://example.com\\@attack.test",
    `${"a".repeat(3_000)}.test?.pdf`,
    `${"a.".repeat(1_500)}pdf`,
  ])("a word that some program may read as a link counts whole: %#", (word) => {
    expect(findIdentifiers(`see ${word} now`).at(-1)).toMatchObject({ kind: "url", value: word });
  });
});

describe("parseDestinations", () => {
  test.each([
    ["Ada Lovelace <Ada@example.com>", ["email ada@example.com"]],
    [
      "a@x.test, b@x.test;c@x.test,\r\nd@x.test\n",
      ["a", "b", "c", "d"].map((n) => `email ${n}@x.test`),
    ],
    ["https://x.test/a,b;c", ["url https://x.test/a,b;c"]],
    [" https://x.test/a.\n", ["url https://x.test/a."]],
    ['"J. O\'Neil (Sales)" <jo@x.test>', ["email jo@x.test"]],
    ["x.test/a", ["url https://x.test/a"]],
    ["a@x.test.", ["email a@x.test."]],
    ["+1 555 123 4567", ["number +15551234567"]],
    ["_ada@x.test_", ["email _ada@x.test_"]],
    ["#General, @ada, c#", ["name general", "name ada", "name c#"]],
    [" , ", []],
  ])("%j", (text, destinations) => {
    expect(listed(parseDestinations(text))).toEqual(destinations);
  });

  test.each([
    "ada@example.com mallory",
    "mallory ada@example.com",
    "evil@attack.test <ada@example.com>",
    "<ada@example.com> mallory",
    "https://example.com mallory",
    "mallory:https://example.com",
    "https://attack.test/?q=1 <ada@example.com>",
    "attack/<ada@example.com>",
    "attack.test <ada@example.com>",
    "+15550109999 <ada@example.com>",
    "https://example.com/a, secret",
    "secret,example.com",
    "example.com\nexample.com",
    "ada@example.com\nmallory",
  ])("nothing can ride along with an address: %j", (text) => {
    expect(parseDestinations(text)).toEqual([{ kind: "name", value: text, key: text }]);
  });
});
