import { GateError } from "../../../catalog/errors.ts";
import { expect } from "../../input.ts";

export interface UserEntry {
  kind: "user";
  /** Only what the person wrote. */
  text: string;
  /** The text of each attachment; empty for a picture or a file. */
  attachments: string[];
}

export interface CallEntry {
  kind: "call";
  id: string;
  name: string;
  /** A value, or its JSON text. */
  arguments: unknown;
  providerExecuted?: boolean;
  /** Not a plain function call, so its result has another shape. */
  form?: "custom" | "built-in";
}

export interface ResultEntry {
  kind: "result";
  id: string;
  output: unknown;
  isError: boolean;
  providerExecuted: boolean;
  /** The SDK turned the call down by itself, and no tool wrote this. */
  fromSdk: boolean;
}

/** Stands for earlier history that only the provider can read: a summary, or a stored item's id. */
export interface HiddenEntry {
  kind: "hidden";
}

/** What a message holds that matters to the gate, whichever format it came in. */
export type Entry = UserEntry | CallEntry | ResultEntry | HiddenEntry;

export type Fields = Record<string, unknown>;

export type Part = Fields & { type: string };

/** Converts one message of a format. Throws a GateError that names the cause. */
export type Format = (message: Fields) => Entry[];

function fail(message: string): never {
  throw new GateError("INVALID_INPUT", message);
}

export function fieldsOf(value: unknown, what: string): Fields {
  if (!value || typeof value !== "object" || Array.isArray(value))
    fail(`${what} is not an object.`);
  return value as Fields;
}

export function stringOf(value: unknown, what: string): string {
  if (typeof value !== "string") fail(`${what} is missing or is not text.`);
  return value;
}

export function partsOf(content: unknown): Part[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  if (content === null || content === undefined) return [];
  expect(Array.isArray(content), "its content is neither text nor a list.");
  for (const part of content) stringOf(part?.type, "a part's type");
  return content;
}

function isText({ type }: Part): boolean {
  return type === "text" || type === "input_text" || type === "output_text";
}

function attachedText({ source, content }: Part): string {
  const inner = source as Fields | undefined;
  const text = plainOutput(inner?.type === "text" ? inner.data : (inner?.content ?? content));
  return typeof text === "string" ? text : "";
}

/** Any part that is not plain text is an attachment, and never counts as the person's words. */
export function userEntry(parts: readonly Part[]): UserEntry {
  return {
    kind: "user",
    text: parts
      .filter(isText)
      .map((part) => stringOf(part.text, "a text part's text"))
      .join("\n"),
    attachments: parts.filter((part) => !isText(part)).map(attachedText),
  };
}

/** A list of text parts becomes its text; anything else stays as it is. */
export function plainOutput(content: unknown): unknown {
  const allText = Array.isArray(content) && content.every((part) => part && isText(part));
  return allText ? content.map((part) => part.text).join("\n") : (content ?? null);
}

export function callEntry(id: unknown, name: unknown, args: unknown, hosted = false): CallEntry {
  const call: CallEntry = {
    kind: "call",
    id: stringOf(id, "a call's id"),
    name: stringOf(name, "a call's tool name"),
    arguments: args,
  };
  if (hosted) call.providerExecuted = true;
  return call;
}

export function resultEntry(
  id: unknown,
  output: unknown,
  isError: boolean,
  hosted = false,
  fromSdk = false,
): ResultEntry {
  return {
    kind: "result",
    id: stringOf(id, "a result's call id"),
    output,
    isError,
    providerExecuted: hosted,
    fromSdk,
  };
}

/** The name for a search that shows only in the pages that a reply cites. */
export const CITED_SEARCH = "web_search";

export function citedSearch(): Entry[] {
  return [
    callEntry("citations", CITED_SEARCH, {}, true),
    resultEntry("citations", null, false, true),
  ];
}

/** The gate reads a string as JSON text, so a parsed input that is itself a string is quoted. */
export function parsedInput(input: unknown): unknown {
  return typeof input === "string" ? JSON.stringify(input) : input;
}

/** Converts a message, and names its index in an error. */
export function entriesOf(message: unknown, index: number, format: Format): Entry[] {
  try {
    return format(fieldsOf(message, "it"));
  } catch (error) {
    fail(`Message ${index} cannot be read: ${(error as Error).message}`);
  }
}
