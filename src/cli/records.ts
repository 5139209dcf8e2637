import { isDeepStrictEqual, parseArgs } from "node:util";
import { messageOf } from "../../catalog/errors.ts";
import { CAUTIOUS_RECORD, type ToolRecord } from "../../catalog/record.ts";
import { trifectaTransmitters } from "../../catalog/trifecta-warning.ts";
import { type McpAnnotations, recordFromAnnotations } from "../adapters/mcp/record.ts";
import { someFiles } from "./arguments.ts";
import { fileError } from "./files.ts";
import { callsOf, type Entry, readEntries, recordingOf } from "./recordings.ts";
import { type Basis, isToolName, type Records, readRecords, recordFor } from "./records-file.ts";
import { plain, print, printJson, warn } from "./terminal.ts";
import { count } from "./words.ts";

const FLAGS = {
  tools: { type: "string" },
  trusted: { type: "boolean" },
  json: { type: "boolean" },
} as const;

interface Draft {
  name: string;
  record: ToolRecord;
  basis: Basis | "annotations";
}

interface ListedTool {
  name?: unknown;
  annotations?: McpAnnotations;
}

const BASIS_WORDS: Record<Draft["basis"], string> = {
  file: "Kept as given",
  catalog: "From the catalog, by name alone; check that each is the same tool",
  annotations: "From the server's annotations",
  cautious: "The cautious default; loosen what you know to be false",
};

/** The tools of an MCP `tools/list` reply, of its `result`, or of one tool by itself. */
function listedTools(value: unknown): ListedTool[] | undefined {
  const { result, tools, inputSchema, messages, input } = Object(value);
  if (messages || input) return undefined;
  const listed = result?.tools ?? tools ?? (inputSchema && [value]);
  return Array.isArray(listed) ? listed.map(Object) : undefined;
}

function draftsOf(file: string, entry: Entry, trusted: boolean): Draft[] {
  const { jsonrpc, error } = Object(entry.value);
  if (jsonrpc && error)
    throw fileError(file, `the server answered with an error: ${messageOf(error)}`, entry.line);
  const listed = listedTools(entry.value);
  if (listed) {
    return listed.map(({ name, annotations }, index) => {
      if (!isToolName(name)) throw fileError(file, `tool ${index + 1} has no name.`, entry.line);
      const basis = trusted && annotations ? "annotations" : "cautious";
      return { name, record: recordFromAnnotations(annotations, { trusted }), basis };
    });
  }
  const calls = callsOf(recordingOf(file, entry));
  // A saved request also names the tools that were offered and never called.
  const offered = [Object(entry.value).tools ?? []].flat().map((tool) => ({
    name: tool?.function?.name ?? tool?.custom?.name ?? tool?.name,
    providerExecuted: false,
  }));
  return [...calls, ...offered]
    .filter(({ name }) => isToolName(name))
    .map(({ name, providerExecuted }) =>
      providerExecuted
        ? { name, record: CAUTIOUS_RECORD, basis: "cautious" }
        : { name, ...recordFor(name, new Map()) },
    );
}

function trifectaWords(drafts: readonly Draft[], transmitters: readonly string[]): string {
  if (transmitters.length > 0)
    return `These tools complete the trifecta: together they read private data, read untrusted content and send data out. Able to send: ${transmitters.join(", ")}.`;
  const lacks = (field: keyof ToolRecord): boolean => !drafts.some(({ record }) => record[field]);
  const missing = [
    lacks("readsPrivateData") && "reads private data",
    lacks("readsUntrustedContent") && "reads untrusted content",
    lacks("canTransmit") && "can send data out",
  ].filter(Boolean);
  return `These tools do not complete the trifecta: none ${missing.join(", and none ")}.`;
}

function oneEachLine(tools: readonly object[]): string {
  const lines = tools.map((tool) => `\n  ${plain(JSON.stringify(tool))}`);
  return `{"tools": [${lines.join(",")}\n]}`;
}

export async function recordsCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const files = someFiles(positionals, "a transcript or an MCP tools/list reply");
  const given: Records = values.tools === undefined ? new Map() : await readRecords(values.tools);
  const byName = new Map<string, Draft>();
  for (const [name, record] of given) byName.set(name, { name, record, basis: "file" });

  for (const file of files) {
    for await (const entry of readEntries(file)) {
      for (const draft of draftsOf(file, entry, values.trusted ?? false)) {
        const { name } = draft;
        const earlier = byName.get(name);
        if (!earlier) byName.set(name, draft);
        else if (earlier.basis !== "file" && !isDeepStrictEqual(earlier.record, draft.record))
          byName.set(name, { name, record: CAUTIOUS_RECORD, basis: "cautious" });
      }
    }
  }

  const drafts = [...byName.values()];
  const transmitters = trifectaTransmitters(drafts);
  const tools = drafts.map(({ name, record }) => ({ name, ...record }));
  await (values.json
    ? printJson({ tools, trifecta: transmitters.length > 0 })
    : print(oneEachLine(tools)));
  for (const [basis, words] of Object.entries(BASIS_WORDS)) {
    const names = drafts.filter((draft) => draft.basis === basis).map(({ name }) => name);
    if (names.length > 0) warn(`${words} (${count(names.length, "tool")}): ${names.join(", ")}.`);
  }
  warn(drafts.length > 0 ? trifectaWords(drafts, transmitters) : "No tool was found.");
  return 0;
}
