export { addMcpTools, type McpOptions, type McpTools } from "./add-tools.ts";
export type { McpClient } from "./connection.ts";
export type { McpOutput } from "./content.ts";
export { mcpToolName } from "./names.ts";
export { type McpAnnotations, recordFromAnnotations } from "./record.ts";
