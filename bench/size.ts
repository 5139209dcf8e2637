import { bundle, type Chunk, total } from "./support/bundle.ts";
import { kB, printTable, verdict } from "./support/table.ts";

const TARGET = 70_000;
const FORBIDDEN = /^(?:react|react-dom|@xstate\/react|@tensorflow\/.+)$/;
const IMPORTS = [
  "{ createGate, defineTool }",
  "{ createGate, defineTool, memoryStore, replay }",
  "*",
];

const sourceOf = (names: string): string => `export ${names} from "toolgate";`;
const sizesOf = (chunks: Chunk[]): string[] => [
  kB(total(chunks, "minified")),
  kB(total(chunks, "gzipped")),
];

const rows: string[][] = [];
for (const names of IMPORTS) {
  const chunks = await bundle(sourceOf(names));
  const upFront = chunks.filter((chunk) => chunk.upFront);
  rows.push([
    names,
    ...sizesOf(chunks),
    kB(total(upFront, "gzipped")),
    ...verdict(kB(TARGET), total(chunks, "gzipped") <= TARGET),
  ]);
}
printTable(["Import", "Minified", "Gzipped", "Of which up front", "Target, at most", ""], rows);

// Compressed apart, the parts add up to a little more than the whole.
const parts = await bundle(sourceOf("*"), { byPackage: true });
const packages = [...new Set(parts.map((part) => part.packages.join(", ")))]
  .map((name) => ({ name, chunks: parts.filter((part) => part.packages.join(", ") === name) }))
  .sort((a, b) => total(b.chunks, "gzipped") - total(a.chunks, "gzipped"));
printTable(
  ["Part of *", "Minified", "Gzipped alone"],
  packages.map(({ name, chunks }) => [name || "toolgate", ...sizesOf(chunks)]),
);

const forbidden = parts.flatMap((part) => part.packages).filter((name) => FORBIDDEN.test(name));
if (forbidden.length > 0) {
  console.error(`The core must not hold ${forbidden.join(", ")}.`);
  process.exitCode = 1;
}
