import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

/** The page behind `toolgate inspect`. It bundles everything, so the command needs no peers. */
export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "./",
  build: {
    target: "es2023",
    // Keeps `light-dark()` as it is written.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    outDir: "../../../dist/inspector-page",
    emptyOutDir: true,
    assetsDir: ".",
    modulePreload: false,
    license: { fileName: "licenses.md" },
  },
});
