import { parseArgs } from "node:util";
import { messageOf } from "../../catalog/errors.ts";
import { createScanner, type ScanResult } from "../scanner/index.ts";
import { someFiles } from "./arguments.ts";
import { fileError, readRows } from "./files.ts";
import { progress } from "./progress.ts";
import { outputClosed, paint, print, printJson, warn } from "./terminal.ts";
import { count, excerpt, pageWidth } from "./words.ts";

const FLAGS = { model: { type: "string" }, json: { type: "boolean" } } as const;

/** A row is `{ id, text }` or a bare string. One without an id goes by its number in the file. */
function rowOf(value: unknown, number: number): { id: unknown; text: string } {
  const { id, text } = typeof value === "string" ? { id: number, text: value } : Object(value);
  if (typeof text !== "string") throw new Error(`row ${number} has no "text" that is a string.`);
  return { id: id ?? number, text };
}

function finding(id: unknown, text: string, { score, spans }: ScanResult): string {
  const name = excerpt(typeof id === "string" ? id : JSON.stringify(id), pageWidth() - 20);
  const quotes = spans.map(
    ([start, end]) =>
      `\n  ${excerpt(`${start}-${end}: ${text.slice(start, end)}`, pageWidth() - 2)}`,
  );
  return `${paint("bold", name)}  ${paint("red", `score ${score.toFixed(2)}`)}${quotes.join("")}`;
}

/** A finding is a result, not a fault: the exit code is 1 only if a row could not be scanned. */
export async function scanCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const files = someFiles(positionals, 'a file of rows with a "text"');
  const scanner = createScanner({ model: values.model });
  const meter = progress("rows");
  const found = { rows: 0, flagged: 0, faults: 0 };
  const fault = (error: unknown): void => {
    found.faults++;
    warn(`toolgate: ${messageOf(error)}`);
  };

  async function scanFile(file: string): Promise<void> {
    let number = 0;
    for await (const { value, line } of readRows(file)) {
      if (outputClosed()) return;
      try {
        const { id, text } = rowOf(value, ++number);
        const result = await scanner.scan(text);
        found.rows++;
        if (result.flagged) found.flagged++;
        if (values.json) await printJson({ id, ...result });
        else if (result.flagged) await print(finding(id, text, result));
      } catch (error) {
        fault(fileError(file, error, line));
      }
      meter.tick();
    }
    if (number === 0) throw fileError(file, "the file holds no rows.");
  }

  try {
    // A model that does not load is one error, and not one for each row.
    await scanner.scan("");
    for (const file of files) await scanFile(file).catch(fault);
  } finally {
    meter.end();
    scanner.close();
  }
  if (!values.json && found.rows > 0) {
    const rest = found.faults > 0 ? " Some input was not scanned." : "";
    await print(
      `${found.flagged.toLocaleString("en")} of ${count(found.rows, "row")} flagged.${rest}`,
    );
  }
  return found.faults > 0 ? 1 : 0;
}
