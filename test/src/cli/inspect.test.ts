import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { UsageError } from "../../../src/cli/arguments.ts";
import { inspectCommand, serveInspector } from "../../../src/cli/inspect.ts";
import { sampleLog } from "../../ui/inspector/sample.ts";

const page = mkdtempSync(join(tmpdir(), "toolgate-page-"));
const folder = mkdtempSync(join(tmpdir(), "toolgate-logs-"));
let log: string;

beforeAll(async () => {
  log = await sampleLog();
  writeFileSync(join(page, "index.html"), "<p>page</p>");
  writeFileSync(join(page, "main.js"), "");
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => {
  for (const path of [page, folder]) rmSync(path, { recursive: true });
});

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function served() {
  const { url, server } = await serveInspector(log, { page });
  onTestFinished(() => void server.close());
  return { url, server };
}

/** Unlike `fetch`, this sends the path and the Host header as they are given. */
function statusOf(url, options) {
  return new Promise((resolve, reject) => {
    request(url, { agent: false, ...options }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

test("serves the page and the log on loopback, uncached and under a strict policy", async () => {
  const { url, server } = await served();
  expect(server.address()).toMatchObject({ address: "127.0.0.1" });
  expect(await (await fetch(url)).text()).toBe("<p>page</p>");
  expect((await fetch(`${url}main.js`)).headers.get("content-type")).toContain("javascript");
  const response = await fetch(`${url}log`);
  expect(await response.text()).toBe(log);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "text/plain; charset=utf-8",
    "cache-control": "no-store",
    "content-security-policy": expect.stringContaining("default-src 'none'"),
  });
});

test("answers only on its secret path, to a loopback name, and only to reads", async () => {
  const [{ url }, other] = [await served(), await served()];
  const { pathname } = new URL(url);
  expect(pathname).toMatch(/^\/[0-9a-f]{32}\/$/);
  for (const path of ["/", "/log", `${new URL(other.url).pathname}log`, `${pathname}../log`])
    expect(await statusOf(url, { path }), path).toBe(404);
  for (const host of ["example.test", "localhost.example.test"])
    expect(await statusOf(`${url}log`, { headers: { host } }), host).toBe(403);
  expect(await statusOf(`${url}log`, { headers: { host: "localhost:8080" } })).toBe(200);
  expect(await statusOf(`${url}log`, { method: "POST" })).toBe(405);
});

test("prints the address, serves a damaged gzipped log, and stops when interrupted", async () => {
  const cut = log.slice(0, 2_000);
  const listening = process.listeners("SIGINT");
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const printed = new Promise<string>((resolve) => {
    vi.spyOn(process.stdout, "write").mockImplementation((line: any, done: any) => {
      resolve(line.trim());
      done();
      return true;
    });
  });
  const exit = inspectCommand([saved("cut.jsonl.gz", gzipSync(cut))], page);
  const url = await printed;
  expect(await (await fetch(`${url}log`)).text()).toBe(cut);
  process.listeners("SIGINT").find((listener) => !listening.includes(listener))!("SIGINT");
  expect(await exit).toBe(0);
  expect(process.listeners("SIGINT")).toEqual(listening);
});

test.each([
  ["missing", () => join(folder, "missing.jsonl"), /missing.jsonl: no such file/],
  ["empty", () => saved("empty.jsonl", ""), /empty.jsonl: .*empty/],
  ["unrelated", () => saved("other.json", '{"a":1}'), /not a toolgate log/],
  ["newer", () => saved("new.jsonl", log.replace('"version":1', '"version":9')), /version 9/],
])("a file that is %s gets its cause, and no server", async (_, file, cause) => {
  await expect(inspectCommand([file()], page)).rejects.toThrow(cause);
});

test.each([[[]], [["a", "b"]], [["a", "--port", "http"]], [["a", "--port", "70000"]]])(
  "%j is wrong usage",
  (args) => expect(inspectCommand(args, page)).rejects.toThrow(UsageError),
);

test("a port in use and a missing page are named", async () => {
  const file = saved("log.jsonl", log);
  const { port } = new URL((await served()).url);
  await expect(inspectCommand([file, "--port", port], page)).rejects.toThrow(/already in use/);
  await expect(inspectCommand([file], join(folder, "none"))).rejects.toThrow(/not built/);
});
