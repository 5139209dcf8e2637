import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("../", import.meta.url);
const { exports } = JSON.parse(readFileSync(new URL("package.json", root), "utf8")) as {
  exports: Record<string, string | { "toolgate-source": string }>;
};

/** Each public entry point and its source file, from the `exports` of package.json. */
export const entries: { name: string; file: string }[] = Object.entries(exports).flatMap(
  ([path, target]) =>
    typeof target === "string"
      ? []
      : {
          name: `toolgate${path.slice(1)}`,
          file: fileURLToPath(new URL(target["toolgate-source"], root)),
        },
);

/** Lets tests, examples and pages import the package by name without a build. */
export const sourceAliases: { find: RegExp; replacement: string }[] = entries.map(
  ({ name, file }) => ({ find: new RegExp(`^${name}$`), replacement: file }),
);
