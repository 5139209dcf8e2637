import { messageOf } from "../../../catalog/errors.ts";
import { parseRecord, type ToolRecord } from "../../../catalog/record.ts";
import { canonicalJson } from "../../../machines/json.ts";
import type { Gate } from "../../api.ts";
import { expect } from "../../input.ts";
import { NothingChangedError, type Tool } from "../../tool.ts";
import { declaredRecord } from "../observe.ts";
import { Connection, type ListedTool, type McpClient } from "./connection.ts";
import { MCP_SOURCE, type McpOutput, mcpText } from "./content.ts";
import { mcpToolName } from "./names.ts";
import { parametersOf } from "./parameters.ts";
import { recordFromAnnotations, stricterRecord } from "./record.ts";

export interface McpOptions {
  /** Your own lasting id for this server. Grants belong to it; the server's own name is not used. */
  server: string;
  /** Believe the server's annotations. Otherwise they can only make a record stricter. */
  trusted?: boolean;
  /** Your records, by the server's name for each tool. */
  records?: Readonly<Record<string, ToolRecord | undefined>>;
  /** How long a call may take. Default: the client's 60 seconds. */
  timeoutMs?: number;
  /** Told when a changed list cannot be read. Default: `console.error`. */
  onError?(error: unknown): void;
}

export interface McpTools {
  /** The gate's names for the server's present tools. */
  names(): string[];
  /** Reads the list again, for a server that does not announce changes. */
  refresh(): Promise<void>;
  /** Takes the tools out of the gate. The client stays connected, and grants stay stored. */
  remove(): Promise<void>;
}

/** The latest `addMcpTools` for each server id, which alone may change that server's tools. */
const owners = new WeakMap<Gate, Map<string, McpTools>>();

function recordOf({ name, annotations }: ListedTool, { trusted, records }: McpOptions): ToolRecord {
  const declared = declaredRecord(records, name);
  if (!declared) return recordFromAnnotations(annotations, { trusted });
  const record = parseRecord(name, declared);
  return trusted ? record : stricterRecord(record, annotations);
}

/**
 * Adds a connected client's tools to the gate, and keeps them in step with the server. Calling it
 * again with the same `server`, after a reconnect, replaces them.
 */
export async function addMcpTools(
  gate: Gate,
  client: McpClient,
  options: McpOptions,
): Promise<McpTools> {
  const { server, timeoutMs, onError = console.error } = options ?? {};
  expect(typeof server === "string" && server !== "", "addMcpTools needs a server id.");
  expect(client?.getServerCapabilities?.(), `The client of "${server}" is not connected.`);
  const connection = new Connection(client);
  const source = `${MCP_SOURCE}${server}`;
  const owner = owners.get(gate) ?? new Map<string, McpTools>();
  let current = new Map<string, { tool: Tool; definition: string }>();
  let listing: Promise<void> = Promise.resolve();
  let queued = false;

  function toolOf(listed: ListedTool, name: string, security: ToolRecord): Tool {
    const tool: Tool = {
      name,
      source,
      security,
      description: listed.description,
      jsonSchema: listed.inputSchema,
      parameters: parametersOf(listed.inputSchema),
      async execute(args, { signal }): Promise<McpOutput> {
        // A grant or an answer must not carry over to a definition that is still being read.
        await (connection.deaf ? refresh() : listing).catch(() => {});
        if (gate.tools.get(name)?.tool !== tool)
          throw new NothingChangedError("the server changed this tool, so the call was not sent.");
        const {
          content = [],
          structuredContent,
          isError,
        } = await connection.call(listed.name, args, { signal, timeout: timeoutMs });
        const output = { content, ...(structuredContent !== undefined && { structuredContent }) };
        if (isError) throw new Error(mcpText(output));
        return output;
      },
    };
    return tool;
  }

  function install(listed: readonly ListedTool[]): void {
    if (owner.get(server) !== handle) return;
    const next: typeof current = new Map();
    for (const each of listed) {
      const name = mcpToolName(server, each.name);
      const record = recordOf(each, options);
      const definition = canonicalJson([each.description, each.inputSchema, record]);
      const old = current.get(name);
      next.set(
        name,
        old?.definition === definition ? old : { tool: toolOf(each, name, record), definition },
      );
    }
    const changed = [...next].filter(([name, entry]) => current.get(name) !== entry);
    if (changed.length > 0) gate.tools.add(changed.map(([, { tool }]) => tool));
    const gone = gate.tools
      .list()
      .filter(({ name, tool }) => tool.source === source && !next.has(name));
    if (gone.length > 0) gate.tools.remove(gone.map(({ name }) => name));
    current = next;
  }

  async function read(): Promise<void> {
    queued = false;
    try {
      install(await connection.list());
    } catch (error) {
      // No one knows any more what the old names would do.
      install([]);
      throw error;
    }
  }

  /** However many changes are announced during one reading, only one more follows it. */
  function refresh(): Promise<void> {
    if (!queued) listing = listing.then(read, read);
    queued = true;
    return listing;
  }

  const handle: McpTools = {
    names: () => (owner.get(server) === handle ? [...current.keys()] : []),
    refresh,
    async remove() {
      install([]);
      if (owner.get(server) === handle) owner.delete(server);
      await connection.unwatch();
    },
  };
  owners.set(gate, owner.set(server, handle));
  try {
    await connection.watch(() => {
      if (owner.get(server) !== handle || queued) return;
      refresh().catch((cause) =>
        onError(new Error(`The tools of "${server}" were removed: ${messageOf(cause)}`, { cause })),
      );
    });
    await refresh();
  } catch (error) {
    await handle.remove();
    throw error;
  }
  return handle;
}
