import * as z from "zod/mini";
import { GateError } from "../../../catalog/errors.ts";
import type { JsonSchema } from "../../tool.ts";
import type { McpOutput } from "./content.ts";
import type { McpAnnotations } from "./record.ts";

const LIST_CHANGED = "notifications/tools/list_changed";
const MOST_PAGES = 1_000;

/** A connected `Client` of `@modelcontextprotocol/client` 2 or `@modelcontextprotocol/sdk` 1. */
export interface McpClient {
  listTools(...args: never[]): Promise<unknown>;
  callTool(...args: never[]): Promise<unknown>;
  setNotificationHandler(...args: never[]): void;
  getServerCapabilities(): { tools?: { listChanged?: boolean } } | undefined;
}

export interface ListedTool {
  name: string;
  description?: string;
  inputSchema: JsonSchema;
  annotations?: McpAnnotations;
}

interface Subscription {
  closed: Promise<unknown>;
  close(): Promise<void>;
}

/** What is used of the two clients, whose signatures differ. */
interface Client extends McpClient {
  listTools(
    params: unknown,
    options: unknown,
  ): Promise<{ tools: ListedTool[]; nextCursor?: string }>;
  callTool(...args: unknown[]): Promise<Partial<McpOutput> & { isError?: boolean }>;
  setNotificationHandler(method: unknown, handler: () => void): void;
  getProtocolEra?(): string | undefined;
  listen(filter: { toolsListChanged: true }): Promise<Subscription>;
}

/** A client has one handler for a notification, and may serve several gates. */
const watchers = new WeakMap<McpClient, Set<() => void>>();

export class Connection {
  readonly #client: Client;
  readonly #isVersion2: boolean;
  #subscription: Subscription | undefined;
  #onChange = (): void => {};
  /** The server said that it would announce changes, and no longer can. */
  deaf = false;

  constructor(client: McpClient) {
    this.#client = client as Client;
    this.#isVersion2 = "getProtocolEra" in client;
  }

  async list(): Promise<ListedTool[]> {
    const pages: ListedTool[][] = [];
    let cursor: string | undefined;
    while (pages.length < MOST_PAGES) {
      const params = cursor === undefined ? undefined : { cursor };
      const page = await this.#client.listTools(params, { cacheMode: "refresh" });
      pages.push(page.tools);
      cursor = page.nextCursor;
      if (cursor === undefined) return pages.flat();
    }
    throw new GateError("INVALID_TOOL", `The server lists its tools on over ${MOST_PAGES} pages.`);
  }

  call(
    name: string,
    args: unknown,
    options: { signal: AbortSignal; timeout: number | undefined },
  ): ReturnType<Client["callTool"]> {
    const params = { name, arguments: args };
    return this.#isVersion2
      ? this.#client.callTool(params, options)
      : this.#client.callTool(params, undefined, options);
  }

  async watch(onChange: () => void): Promise<void> {
    const client = this.#client;
    const method = this.#isVersion2 ? LIST_CHANGED : z.object({ method: z.literal(LIST_CHANGED) });
    const listeners = watchers.get(client) ?? new Set();
    watchers.set(client, listeners.add(onChange));
    this.#onChange = onChange;
    client.setNotificationHandler(method, () => {
      for (const listener of listeners) listener();
    });
    // From the protocol of 2026 on, a server sends changes only to a client that subscribes.
    if (
      client.getProtocolEra?.() !== "modern" ||
      !client.getServerCapabilities()?.tools?.listChanged
    )
      return;
    this.#subscription = await client.listen({ toolsListChanged: true });
    void this.#subscription.closed.then(() => {
      this.deaf = true;
    });
  }

  async unwatch(): Promise<void> {
    watchers.get(this.#client)?.delete(this.#onChange);
    await this.#subscription?.close();
  }
}
