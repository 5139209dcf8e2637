import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { constants, createGunzip } from "node:zlib";
import { GateError, messageOf } from "../../catalog/errors.ts";
import { LIMITS } from "../../catalog/limits.ts";
import { jsonValues, type Located } from "../../machines/json-values.ts";

function causeOf(error: unknown): string {
  const { code, errno, syscall } = Object(error) as NodeJS.ErrnoException;
  if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return "this is not UTF-8 text.";
  if (String(code).startsWith("Z_")) return `this is not a sound gzip file: ${messageOf(error)}.`;
  const system = syscall && errno && getSystemErrorMap().get(errno)?.[1];
  return system ? `${system}.` : messageOf(error);
}

/** An error that says where: `chats.jsonl: line 3: …`. */
export function fileError(file: string, cause: unknown, line?: number): GateError {
  const where = `${file === "-" ? "standard input" : file}: ${line ? `line ${line}: ` : ""}`;
  return new GateError("INVALID_INPUT", `${where}${causeOf(cause)}`, { cause });
}

export function isGzip(file: string): boolean {
  return /\.gz$/i.test(file);
}

async function* chunksOf(file: string, fatal: boolean): AsyncGenerator<string> {
  const source = file === "-" ? process.stdin : createReadStream(file);
  const finishFlush = fatal ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
  // A fault in either stream reaches the loop below.
  const bytes = isGzip(file) ? pipeline(source, createGunzip({ finishFlush }), () => {}) : source;
  const decoder = new TextDecoder("utf-8", { fatal });
  for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

function append(text: string, more: string, line: number): string {
  if (text.length + more.length <= LIMITS.logFileSize) return text + more;
  throw new Error(`line ${line}: what starts here is over ${LIMITS.logFileSize} characters.`);
}

/**
 * All the text of a file, of a `.gz` file, or of standard input for `-`. A damaged byte or a cut
 * is let through, so that a log's checksum can name its line and the part before it is kept.
 */
export async function readText(file: string): Promise<string> {
  let text = "";
  try {
    for await (const chunk of chunksOf(file, false)) text = append(text, chunk, 1);
  } catch (error) {
    throw fileError(file, error);
  }
  return text;
}

function wholeValue(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/**
 * The JSON values in a file, one after another. JSON Lines are streamed; from the first value that
 * spreads over several lines, the rest is read whole. Throws, with file and line, at a fault.
 */
export async function* readValues(file: string): AsyncGenerator<Located> {
  let rest = "";
  let line = 1;
  let oneEachLine = true;
  try {
    for await (const chunk of chunksOf(file, true)) {
      let start = 0;
      for (
        let end = chunk.indexOf("\n");
        oneEachLine && end !== -1;
        end = chunk.indexOf("\n", start)
      ) {
        const text = append(rest, chunk.slice(start, end), line).trim();
        const value = text && wholeValue(text);
        oneEachLine = value !== undefined;
        if (!oneEachLine) break;
        if (text) yield { value, line };
        [rest, start, line] = ["", end + 1, line + 1];
      }
      rest = append(rest, chunk.slice(start), line);
    }
    // The blank lines keep the numbering.
    yield* jsonValues("\n".repeat(line - 1) + rest);
  } catch (error) {
    throw fileError(file, error);
  }
}

/** The rows of a file: its values, or the items of those that are arrays. */
export async function* readRows(file: string): AsyncGenerator<Located> {
  for await (const { value, line } of readValues(file)) {
    for (const item of Array.isArray(value) ? value : [value]) yield { value: item, line };
  }
}

/** The only value in a file. */
export async function readDocument(file: string): Promise<Located> {
  let found: Located | undefined;
  for await (const located of readValues(file)) {
    if (found)
      throw fileError(
        file,
        "the file must hold one JSON value, and this is a second.",
        located.line,
      );
    found = located;
  }
  if (!found) throw fileError(file, "the file is empty.");
  return found;
}
