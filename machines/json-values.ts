import { GateError } from "../catalog/errors.ts";

export interface Located {
  value: unknown;
  /** The line that the value starts on, from 1. */
  line: number;
}

/** The end of the array or object that opens at `start`, or -1 when it never closes. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (inString) {
      if (char === "\\") index++;
      else if (char === '"') inString = false;
      else if (char === "\n") return index;
    } else if (char === '"') inString = true;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return index + 1;
  }
  return -1;
}

function linesBetween(text: string, start: number, end: number): number {
  // Searched apart, or each value on one long line would search on to the file's end.
  const part = text.slice(start, end);
  let lines = 0;
  for (let at = part.indexOf("\n"); at !== -1; at = part.indexOf("\n", at + 1)) lines++;
  return lines;
}

function parseSpread(text: string, start: number, line: number): { value: unknown; end: number } {
  const fail = (cause: string, at = line): never => {
    throw new GateError("INVALID_INPUT", `line ${at}: ${cause}`);
  };
  if (text[start] !== "{" && text[start] !== "[")
    return fail("this is not JSON: it starts with neither { nor [.");
  const end = endOfValue(text, start);
  if (end === -1) return fail("the JSON that starts here never ends; the file may be cut short.");
  try {
    return { value: JSON.parse(text.slice(start, end)), end };
  } catch (error) {
    // The engine's message may quote the file, so only its position is used.
    const offset = Number(/position (\d+)/.exec((error as Error).message)?.[1] ?? 0);
    return fail("this is not valid JSON.", line + linesBetween(text, start, start + offset));
  }
}

/**
 * The JSON values in a text, one after another: a single document, JSON Lines, or either of them
 * pretty-printed. Throws, naming the line, on reaching one that is not JSON.
 */
export function* jsonValues(text: string): Generator<Located> {
  const nextValue = /\S/g;
  let position = 0;
  let line = 1;
  let oneEachLine = true;
  for (let found = nextValue.exec(text); found; found = nextValue.exec(text)) {
    line += linesBetween(text, position, found.index);
    position = found.index;
    const lineEnd: number = oneEachLine ? text.indexOf("\n", position) : -1;
    oneEachLine = lineEnd !== -1;
    let parsed: { value: unknown; end: number } | undefined;
    try {
      if (oneEachLine) parsed = { value: JSON.parse(text.slice(position, lineEnd)), end: lineEnd };
    } catch {
      oneEachLine = false;
    }
    parsed ??= parseSpread(text, position, line);
    yield { value: parsed.value, line };
    nextValue.lastIndex = parsed.end;
  }
}
