import type { GateError } from "../../catalog/errors.ts";
import type { GateOptions, ToolRegistry } from "../api.ts";
import type { Connection } from "../log/store.ts";

/** What a gate lends to the runtime: its options with their defaults, its tools and its store. */
export interface Host extends Pick<GateOptions, "scanner" | "inspect" | "timeoutMs"> {
  cardLifetimeMs: number;
  checkTimeoutMs: number;
  scanTimeoutMs: number;
  tools: ToolRegistry;
  connection: Connection;
  now(): number;
  report(error: GateError | unknown): void;
}
