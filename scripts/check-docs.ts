// Type-checks every TypeScript block in the README and the docs, each as a module of its own.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const FOLDER = "docs-examples";
const pages = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
let count = 0;
for (const page of pages) {
  const text = readFileSync(page, "utf8");
  for (const { 1: extension, 2: code, index } of text.matchAll(/^```(tsx?)\n(.*?)^```/gms)) {
    // Blank lines in front make the compiler's line numbers the page's.
    const padding = "\n".repeat(text.slice(0, index).split("\n").length);
    writeFileSync(
      `${FOLDER}/${page.replaceAll("/", "-")}-${++count}.${extension}`,
      `${padding}${code}\nexport {};\n`,
    );
  }
}
writeFileSync(
  `${FOLDER}/tsconfig.json`,
  JSON.stringify({ extends: "../tsconfig.json", include: ["."], exclude: [] }),
);

const { status } = spawnSync("npx", ["tsc", "-p", FOLDER], { stdio: "inherit" });
rmSync(FOLDER, { recursive: true });
console.log(
  `${count} examples in ${pages.length} pages ${status === 0 ? "type-check" : "have errors"}.`,
);
process.exitCode = status ?? 1;
