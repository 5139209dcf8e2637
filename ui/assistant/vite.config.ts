import { defineConfig } from "vite";
import { sourceAliases } from "../../scripts/entries.ts";

/** Connections stay open, since the person chooses the model's address and allows each page. */
const CONTENT_SECURITY_POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src * data:; frame-ancestors 'none'";

export default defineConfig({
  root: import.meta.dirname,
  cacheDir: "../../node_modules/.vite/assistant",
  resolve: { alias: sourceAliases },
  // Vite finds a Worker's imports only when it starts, and would then reload the page.
  optimizeDeps: { include: ["@tensorflow/tfjs-core", "@tensorflow/tfjs-backend-wasm"] },
  worker: { format: "es" },
  build: { outDir: "../../node_modules/.cache/assistant", emptyOutDir: true, assetsInlineLimit: 0 },
  preview: { headers: { "Content-Security-Policy": CONTENT_SECURITY_POLICY } },
});
