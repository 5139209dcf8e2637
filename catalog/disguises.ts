const NAMED: Record<string, string> = { period: ".", colon: ":", sol: "/", commat: "@" };
const ESCAPE =
  /&#0*(\d{1,5});?|&#x0*([\da-f]{1,4});?|%([2-7][\da-f])|&(period|colon|sol|commat);/gi;
/** Between Latin letters these are dots to a browser. Elsewhere they end a sentence. */
const WIDE_DOT = /(?<=[a-z\d])[。．｡](?=[a-z]{2})/gi;

/** A text as a browser or a reader takes it: without escapes, invisible characters or wide signs. */
export function undisguised(text: string): string {
  return text
    .replace(ESCAPE, (_, decimal = "", hex = "", percent = "", name = "") =>
      name
        ? (NAMED[name.toLowerCase()] as string)
        : String.fromCharCode(Number(decimal || `0x${hex}${percent}`)),
    )
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/[‐-–−－]/g, "-")
    .replace(WIDE_DOT, ".")
    .replaceAll("＠", "@");
}
