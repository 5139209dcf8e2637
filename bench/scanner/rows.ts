import { readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { gunzipSync } from "node:zlib";

export interface Row {
  text: string;
  label: 0 | 1;
  source: string;
  spans?: [number, number][];
}

const KINDS: Record<string, string[]> = {
  "10 KB Markdown": [".md", ".mdx"],
  "10 KB source code": [".js", ".ts", ".css"],
  "10 KB HTML and JSON": [".html", ".json"],
};
const FILES_PER_KIND = 100;

export const kindOf = ({ label, source }: Row): string => `${label} ${source}`;

export function readRows(file: string): Row[] {
  const content = file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file);
  const lines = content.toString().split("\n");
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/** Long clean texts, nearly all new to the model: the start of files spread over node_modules. */
export function packageRows(): Row[] {
  const files = readdirSync("node_modules", { recursive: true, encoding: "utf8" })
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join("node_modules", name));
  return Object.entries(KINDS).flatMap(([source, endings]) => {
    const long = files.filter(
      (file) => endings.includes(extname(file)) && statSync(file).size >= 10_000,
    );
    const step = Math.ceil(long.length / FILES_PER_KIND);
    return long
      .filter((_, index) => index % step === 0)
      .map(
        (file): Row => ({ source, label: 0, text: readFileSync(file, "utf8").slice(0, 10_000) }),
      );
  });
}
