import { digestOf } from "../../../machines/json.ts";

const LONGEST = 64;
const DIGEST_SIZE = 16;
/** With no `__` in the server's id and no `_` at its ends, a name splits in only one way. */
const PLAIN_SERVER = /^[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*$/;

/**
 * The name under which the gate and the model know a server's tool: `server__tool`, or where a
 * provider would refuse that, a form that starts with `_` and ends in a digest of both.
 */
export function mcpToolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (name.length <= LONGEST && PLAIN_SERVER.test(server) && /^[\w-]+$/.test(tool)) return name;
  const readable = name.slice(0, LONGEST - DIGEST_SIZE - 2).replace(/[^\w-]/g, "_");
  return `_${readable}_${digestOf([server, tool]).slice(0, DIGEST_SIZE)}`;
}
