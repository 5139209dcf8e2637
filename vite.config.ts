import { isAbsolute } from "node:path";
import { defineConfig } from "vite";
import { entries } from "./scripts/entries.ts";

/** The library: one module out for each module in, with every dependency left to the app. */
export default defineConfig({
  // The scanner finds its Worker beside itself, wherever the package is installed.
  base: "./",
  build: {
    target: "es2023",
    minify: false,
    lib: { entry: [...entries.map(({ file }) => file), "src/cli/main.ts"], formats: ["es"] },
    rolldownOptions: {
      external: (id) => !id.startsWith(".") && !id.startsWith("\0") && !isAbsolute(id),
      output: { preserveModules: true, preserveModulesRoot: ".", entryFileNames: "[name].js" },
    },
  },
});
