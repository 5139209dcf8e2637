import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import { GateError } from "../catalog/errors.ts";

import type { ToolRecord } from "../catalog/record.ts";
import { modeOf, type Settings } from "../catalog/settings.ts";

import type { RegisteredTool, ToolRegistry } from "./api.ts";
import { Emitter } from "./emitter.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { type JsonSchema, recordOf, type Tool } from "./tool.ts";

function jsonSchemaOf(tool: Tool): JsonSchema | undefined {
  const standard = tool.parameters["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  try {
    return (
      tool.jsonSchema ??
      standard.jsonSchema?.input({ target: "draft-07", libraryOptions: { unrepresentable: "any" } })
    );
  } catch {
    return undefined;
  }
}

/** Schemas and digests are worked out on first use, so a thousand tools cost nothing at start. */
function register(tool: Tool, record: ToolRecord): RegisteredTool {
  let schema: { value: JsonSchema | undefined } | undefined;
  let fingerprint: string | undefined;
  return {
    name: tool.name,
    tool,
    record,
    get jsonSchema() {
      schema ??= { value: jsonSchemaOf(tool) };
      return schema.value;
    },
    get fingerprint() {
      fingerprint ??= fingerprintOf(tool, record, this.jsonSchema);
      return fingerprint;
    },
  };
}

export function createRegistry(initial: readonly Tool[], settings: () => Settings): ToolRegistry {
  const byName = new Map<string, RegisteredTool>();
  const changes = new Emitter();
  let list: readonly RegisteredTool[] | undefined;

  const changed = (): void => {
    list = undefined;
    changes.emit();
  };

  function add(tools: readonly Tool[], mayUseCatalog: boolean): void {
    const added = new Map<string, RegisteredTool>();
    for (const tool of tools) {
      const record = recordOf(tool, mayUseCatalog);
      const old = byName.get(tool.name)?.tool;
      const replaces = tool.source !== undefined && old?.source === tool.source;
      if (added.has(tool.name) || (old && !replaces)) {
        throw new GateError("INVALID_TOOL", `Two tools are named "${tool.name}".`);
      }
      added.set(tool.name, register(tool, record));
    }
    for (const [name, tool] of added) byName.set(name, tool);
    changed();
  }

  add(initial, true);
  return {
    get: (name) => byName.get(name),
    list: () => (list ??= [...byName.values()]),
    offered: () =>
      [...byName.values()].filter(({ name, record }) => modeOf(settings(), name, record) !== "off"),
    add: (tools) => add(tools, false),
    remove(names) {
      for (const name of names) byName.delete(name);
      changed();
    },
    subscribe: changes.subscribe,
  };
}
