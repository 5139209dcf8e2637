import { messageOf } from "../../catalog/errors.ts";
import { parseChanges, type SettingsChanges } from "../testing/changes.ts";
import { fileError, readDocument } from "./files.ts";

/** Reads a partial `Settings`. A tool's entry is `"ask"`, `{ "mode": "ask" }` or null. */
export async function readSettings(file: string): Promise<SettingsChanges> {
  const { value } = await readDocument(file);
  try {
    return parseChanges(value);
  } catch (error) {
    throw fileError(file, messageOf(error));
  }
}
