import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createGate, memoryStore } from "toolgate";
import { addMcpTools } from "toolgate/mcp";
import { showCards } from "./stand-ins/cards.ts";

const server = "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";
const client = new Client({ name: "example", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: "node", args: [server, "."] }));

const gate = await createGate({ store: memoryStore() });
await addMcpTools(gate, client, { server: "files" });
const chat = await gate.conversation("chat-1");
showCards(chat);

const args = { path: "package.json", head: 2 };
const [result] = await chat.run([{ id: "call_1", name: "files__read_text_file", arguments: args }]);
console.log(JSON.stringify(result));
await gate.close();
await client.close();
