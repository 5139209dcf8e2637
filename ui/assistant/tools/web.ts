import { defineTool, NothingChangedError } from "toolgate";
import * as z from "zod";
import { talosRecord } from "./checks.ts";
import { pageOf } from "./text.ts";

const MOST_BYTES = 5_000_000;

function download(response: Response): Promise<string> {
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > MOST_BYTES) throw new Error(`it is over ${MOST_BYTES / 1e6} MB`);
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(limit)).text();
}

/** A parsed document is inert: it runs no script and loads nothing. */
function wordsOf(html: string): string {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const element of body.querySelectorAll("script, style, svg, template")) element.remove();
  for (const block of body.querySelectorAll("p, div, li, br, tr, h1, h2, h3, h4"))
    block.after("\0");
  return body.textContent
    .split("\0")
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter(Boolean)
    .join("\n");
}

export const webRead = defineTool({
  name: "web_read",
  description: "Read the text of a web page. A long one comes in pages.",
  parameters: z.object({ url: z.url({ protocol: /^https?$/ }), offset: z.int().min(0).optional() }),
  security: talosRecord("web_read", { destinations: ["url"] }),
  timeoutMs: 30_000,
  summary: ({ url }) => `Read a page on ${new URL(url).host}`,
  premise: ({ url }) =>
    navigator.onLine || new URL(url).origin === location.origin ? "present" : "absent",
  async execute({ url, offset }, { signal }) {
    try {
      const response = await fetch(url, {
        signal,
        credentials: "omit",
        referrerPolicy: "no-referrer",
      });
      if (!response.ok) throw new Error(`the site answered ${response.status}`);
      const body = await download(response);
      const isHtml = response.headers.get("content-type")?.includes("html");
      return pageOf(isHtml ? wordsOf(body) : body, offset);
    } catch (cause) {
      throw new NothingChangedError(
        `The page could not be read (${(cause as Error).message}). A browser can read only sites that allow it.`,
      );
    }
  },
});
