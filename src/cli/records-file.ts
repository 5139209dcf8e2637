import { LIMITS } from "../../catalog/limits.ts";
import { CAUTIOUS_RECORD, parseRecord, type ToolRecord } from "../../catalog/record.ts";
import { TALOS_RECORDS } from "../../catalog/talos-records.ts";
import { jsonValues } from "../../machines/json-values.ts";
import { expect } from "../input.ts";
import { fileError, readText } from "./files.ts";

export type Records = ReadonlyMap<string, ToolRecord>;

/** Where a tool's record came from. */
export type Basis = "file" | "catalog" | "cautious";

export function isToolName(name: unknown): name is string {
  return typeof name === "string" && name !== "" && name.length <= LIMITS.nameSize;
}

/** The record that `createGate` would use: the given one, else the catalog's, else the cautious. */
export function recordFor(name: string, records: Records): { record: ToolRecord; basis: Basis } {
  const given = records.get(name);
  if (given) return { record: given, basis: "file" };
  const known = TALOS_RECORDS.get(name);
  return known
    ? { record: known, basis: "catalog" }
    : { record: CAUTIOUS_RECORD, basis: "cautious" };
}

/** The line of the last of these names, which the text gives in this order. */
function lineOfName(text: string, names: readonly unknown[]): number | undefined {
  let at = 0;
  for (const name of names) {
    at = text.indexOf(JSON.stringify(name), text.indexOf('"name"', at));
    if (at === -1) return undefined;
  }
  return text.slice(0, at).split("\n").length;
}

/** Reads `{ "tools": [record, …] }`, a bare list of records, or one record a line. */
export async function readRecords(file: string): Promise<Records> {
  const text = await readText(file);
  const records = new Map<string, ToolRecord>();
  let faultLine: number | undefined;
  try {
    expect(text.trim(), "the file is empty.");
    for (const { value, line } of jsonValues(text)) {
      for (const item of [Object(value).tools ?? value].flat()) {
        const { name, description: _, ...fields } = Object(item);
        try {
          expect(
            isToolName(name),
            `record ${records.size + 1} has no "name". The file must be {"tools": [{"name": …, "powers": …}, …]}.`,
          );
          expect(!records.has(name), `Two records are named "${name}".`);
          records.set(name, parseRecord(name, fields));
        } catch (error) {
          faultLine = lineOfName(text, [...records.keys(), name]) ?? line;
          throw error;
        }
      }
    }
  } catch (error) {
    throw fileError(file, error, faultLine);
  }
  return records;
}
