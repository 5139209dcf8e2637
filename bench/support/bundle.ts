import { gzipSync } from "node:zlib";
import { build, type InlineConfig, mergeConfig, type Rolldown } from "vite";
import { sourceAliases } from "../../scripts/entries.ts";

const ENTRY = "virtual:entry";

export interface Chunk {
  name: string;
  minified: number;
  gzipped: number;
  /** False for a chunk that only a dynamic import loads. */
  upFront: boolean;
  /** The packages that it holds code from. */
  packages: string[];
}

function packageOf(moduleId: string): string | undefined {
  return /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(moduleId)?.[1];
}

/** Bundles a module's exports as Vite does for an app. `byPackage` gives each package a chunk. */
export async function bundle(
  source: string,
  { byPackage = false, vite = {} }: { byPackage?: boolean; vite?: InlineConfig } = {},
): Promise<Chunk[]> {
  const groups = [{ name: (id: string) => packageOf(id), includeDependenciesRecursively: false }];
  const { output } = (await build(
    mergeConfig(vite, {
      configFile: false,
      logLevel: "error",
      resolve: { alias: sourceAliases },
      plugins: [
        {
          name: "entry",
          resolveId: (id) => (id === ENTRY ? id : undefined),
          load: (id) => (id === ENTRY ? source : undefined),
        },
      ],
      build: {
        write: false,
        rolldownOptions: {
          input: ENTRY,
          preserveEntrySignatures: "allow-extension",
          output: byPackage ? { codeSplitting: { groups } } : {},
        },
      },
    } satisfies InlineConfig),
  )) as Rolldown.RolldownOutput;

  const chunks = output.filter((file) => file.type === "chunk");
  const upFront = new Set(chunks.filter((chunk) => chunk.isEntry));
  for (const { imports } of upFront)
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) upFront.add(chunk);
  return chunks.map((chunk) => ({
    name: chunk.name,
    minified: Buffer.byteLength(chunk.code),
    gzipped: gzipSync(chunk.code).length,
    upFront: upFront.has(chunk),
    packages: [...new Set(chunk.moduleIds.flatMap((id) => packageOf(id) ?? []))],
  }));
}

export function total(chunks: readonly Chunk[], size: "minified" | "gzipped"): number {
  return chunks.reduce((sum, chunk) => sum + chunk[size], 0);
}
