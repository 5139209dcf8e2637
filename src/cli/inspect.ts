import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readLogsInSteps } from "../../machines/log-file.ts";
import { UsageError } from "./arguments.ts";
import { fileError, readText } from "./files.ts";
import { print, warn } from "./terminal.ts";

const LOOPBACK = "127.0.0.1";
const BUILT_PAGE = fileURLToPath(
  new URL(/* @vite-ignore */ "../../inspector-page/", import.meta.url),
);

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
};

/** The page may load its own files and nothing else, so no event can leave the device. */
const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

async function filesOf(page: string): Promise<Map<string, Buffer>> {
  const names = await readdir(page).catch((cause) => {
    throw new Error("the inspector's page is not built. Run: npm run build", { cause });
  });
  const files = new Map<string, Buffer>();
  for (const name of names) files.set(name, await readFile(join(page, name)));
  return files;
}

/**
 * Serves the page and the log on loopback. The log is private: the secret path keeps out this
 * machine's other users, and the Host check keeps out web pages whose name resolves to loopback.
 */
export async function serveInspector(
  log: string,
  { port = 0, page = BUILT_PAGE } = {},
): Promise<{ url: string; server: Server }> {
  const files = (await filesOf(page)).set("log", Buffer.from(log));
  const base = `/${randomBytes(16).toString("hex")}/`;
  const server = createServer(({ method, url = "", headers }, response) => {
    const send = (status: number, body: string | Buffer, type = "text/plain"): void => {
      response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` });
      response.end(body);
    };
    // Any port will do, so that the page also opens through a forwarded one.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? ""))
      return send(403, "Open the address that toolgate printed.");
    if (method !== "GET" && method !== "HEAD") return send(405, "This server only reads.");
    const name = url.slice(base.length).split("?")[0] || "index.html";
    const file = url.startsWith(base) && files.get(name);
    return file ? send(200, file, TYPES[extname(name)]) : send(404, "Not found.");
  });
  await once(server.listen(port, LOOPBACK), "listening");
  return { server, url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${base}` };
}

function untilInterrupted(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

/** `toolgate inspect LOG [--port N]`. Serves until it is interrupted. */
export async function inspectCommand(args: string[], page?: string): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    options: { port: { type: "string", default: "0" } },
    allowPositionals: true,
  });
  const [file] = positionals;
  if (file === undefined || positionals.length > 1)
    throw new UsageError("name one exported log, or - for standard input.");
  const port = Number(values.port);
  if (!/^\d+$/.test(values.port) || port > 65_535)
    throw new UsageError(`--port must be a number up to 65535; got "${values.port}".`);

  const log = await readText(file);
  try {
    // Only the header: the page reads the rest, and shows what is sound of a damaged log.
    readLogsInSteps(log).next();
  } catch (error) {
    throw fileError(file, error);
  }
  const { url, server } = await serveInspector(log, { port, page });
  const interrupted = untilInterrupted();
  await print(url);
  warn("Open this address in a browser on this machine. Press Ctrl+C to stop.");
  await interrupted;
  server.close();
  server.closeAllConnections();
  return 0;
}
