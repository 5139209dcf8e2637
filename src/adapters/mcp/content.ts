import type { Json } from "../../../catalog/vocabulary.ts";
import type { Tool } from "../../tool.ts";

export const MCP_SOURCE = "mcp:";

/** The output of a tool from an MCP server. */
export type McpOutput = { content: { [key: string]: Json }[]; structuredContent?: Json };

export type ContentPart =
  { type: "text"; text: string } | { type: "image"; data: string; mediaType: ImageType };

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
export type ImageType = (typeof IMAGE_TYPES)[number];

function text(value: unknown): ContentPart {
  return { type: "text", text: typeof value === "string" ? value : JSON.stringify(value) };
}

function partOf(block: McpOutput["content"][number], images: boolean): ContentPart {
  const inner = Object(block.type === "resource" ? block.resource : block);
  if (block.type === "text") return text(inner.text ?? "");
  const data: unknown = inner.data ?? inner.blob;
  if (typeof data !== "string")
    return text(typeof inner.text === "string" ? `${inner.uri}\n${inner.text}` : block);
  const mediaType = IMAGE_TYPES.find((type) => type === inner.mimeType);
  if (images && mediaType) return { type: "image", data, mediaType };
  return text(
    `[${inner.mimeType ?? "Binary"} content left out${inner.uri ? `: ${inner.uri}` : ""}]`,
  );
}

/** Servers are asked to repeat structured content as text, and the model need not read it twice. */
function repeats(part: ContentPart, structured: Json, json: string): boolean {
  if (part.type !== "text") return false;
  const fields = Object.values(Object(structured));
  if (fields.length === 1 && fields[0] === part.text) return true;
  return part.text.replace(/\s+/g, "") === json.replace(/\s+/g, "");
}

/** An MCP result as a model can take it: text and, with `images`, pictures. Never base64 as text. */
function contentParts({ content, structuredContent }: McpOutput, images: boolean): ContentPart[] {
  const parts = content.map((block) => partOf(block, images));
  if (structuredContent === undefined) return parts;
  const json = JSON.stringify(structuredContent);
  const copiesContent = json === JSON.stringify({ content });
  if (copiesContent || parts.some((part) => repeats(part, structuredContent, json))) return parts;
  return [...parts, text(json)];
}

export function mcpText(output: McpOutput): string {
  return joinText(contentParts(output, false));
}

/** An MCP tool's output as text, or as parts if it holds a picture. Undefined for other tools. */
export function mcpContent(
  tool: Tool | undefined,
  output: unknown,
  images: boolean,
): string | ContentPart[] | undefined {
  if (!tool?.source?.startsWith(MCP_SOURCE) || !Array.isArray(Object(output).content))
    return undefined;
  const parts = contentParts(output as McpOutput, images);
  if (parts.every(({ type }) => type === "text")) return joinText(parts);
  // Anthropic refuses an empty text block.
  return parts.filter((part) => part.type !== "text" || part.text.trim());
}

function joinText(parts: readonly ContentPart[]): string {
  return parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}
