const digits = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

export const count = (value: number): string => digits.format(value);
export const ms = (value: number): string => `${count(value)} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;
export const kB = (bytes: number): string => `${count(bytes / 1000)} kB`;

/** The last two cells of a row: its target, and whether that was met. */
export function verdict(target: string, met: boolean): string[] {
  return [target, met ? "met" : "MISSED"];
}

/** Prints a Markdown table with aligned columns. Short rows are filled with empty cells. */
export function printTable(head: readonly string[], rows: readonly (readonly string[])[]): void {
  const widths = head.map((_, column) =>
    Math.max(3, ...[head, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  for (const row of [head, widths.map((width) => "-".repeat(width)), ...rows]) {
    const cells = widths.map((width, column) => (row[column] ?? "").padEnd(width));
    console.log(`| ${cells.join(" | ")} |`);
  }
  console.log();
}
