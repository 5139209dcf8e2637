import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const server = "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";
const client = new Client({ name: "example", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: "node", args: [server, "."] }));

const args = { path: "package.json", head: 2 };
const result = await client.callTool({ name: "read_text_file", arguments: args });
console.log(JSON.stringify(result));
await client.close();
