import { LIMITS } from "../catalog/limits.ts";
import type { Json } from "../catalog/vocabulary.ts";

export interface Converted {
  json: Json;
  /** The value held something that JSON cannot carry as it is. */
  lossy: boolean;
  binary: boolean;
}

/**
 * Copies any value into JSON: dates and big integers become text, maps and sets arrays, a cycle
 * `"[Circular]"`, and functions are left out. Throws a RangeError past a limit of size or nesting.
 */
export function toJson(
  root: unknown,
  mostSize: number,
  unwrap?: (value: object) => object,
): Converted {
  const ancestors: unknown[] = [];
  let size = 0;
  let lossy = false;
  let binary = false;

  const grow = (by: number): void => {
    size += by;
    if (size > mostSize) throw new RangeError(`over the limit of ${mostSize} characters`);
  };
  const replaced = (value: unknown): Json | undefined => {
    lossy = true;
    return convert(value);
  };

  function convert(value: unknown): Json | undefined {
    grow(typeof value === "string" ? value.length + 2 : 2);
    if (
      value === null ||
      value === undefined ||
      typeof value === "string" ||
      typeof value === "boolean"
    )
      return value;
    // Adding zero turns -0 into 0, as storing it would.
    if (typeof value === "number") return Number.isFinite(value) ? value + 0 : replaced(null);
    if (typeof value === "bigint") return replaced(String(value));
    if (typeof value !== "object") return replaced(undefined);
    if (ancestors.includes(value)) return replaced("[Circular]");
    if (ancestors.push(value) > LIMITS.nesting)
      throw new RangeError(`nested over ${LIMITS.nesting} levels deep`);
    const json = convertObject(unwrap?.(value) ?? value);
    ancestors.pop();
    return json;
  }

  function convertObject(value: object): Json | undefined {
    if (Array.isArray(value)) return Array.from(value, (item) => convert(item) ?? null);
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Blob) {
      binary = true;
      grow("size" in value ? 0 : value.byteLength);
      return replaced(Symbol.iterator in value ? [...(value as Iterable<unknown>)] : String(value));
    }
    if ("toJSON" in value && typeof value.toJSON === "function") return replaced(value.toJSON());
    if (value instanceof Map || value instanceof Set) return replaced([...value]);
    if (value instanceof Error || value instanceof RegExp) return replaced(String(value));
    const prototype = Object.getPrototypeOf(value);
    if (prototype && Object.getPrototypeOf(prototype)) lossy = true;
    const fields: [string, Json][] = [];
    for (const [key, field] of Object.entries(value)) {
      grow(key.length + 3);
      const json = convert(field);
      if (json !== undefined) fields.push([key, json]);
    }
    return Object.fromEntries(fields);
  }

  const json = convert(root) ?? null;
  return { json, lossy, binary };
}
