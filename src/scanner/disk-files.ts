import type { ModelStatus } from "../scanner-port.ts";
import { type ModelFile, type ModelFiles, verify } from "./model-files.ts";
import { createStatus, failed } from "./status.ts";

/** Files that are on disk already. Removing the model unloads it, and deletes nothing. */
export function diskFiles(node: NodeJS.Process, name: string, files: ModelFile[]): ModelFiles {
  const fs = node.getBuiltinModule("node:fs");
  const path = ({ location }: ModelFile): string | URL =>
    location.startsWith("file:") ? new URL(location) : location;

  function look(): ModelStatus {
    try {
      const bytes = files.reduce((sum, file) => sum + fs.statSync(path(file)).size, 0);
      return { state: "ready", bytes };
    } catch (error) {
      return failed(`In Node the model must be on disk. ${(error as Error).message}`);
    }
  }
  const { set, status, subscribe } = createStatus(look());

  async function read(): Promise<ArrayBuffer[]> {
    const now = status();
    if (now.state === "failed") throw new Error(now.message);
    if (now.state !== "ready") throw new Error(`${name} was removed.`);
    return Promise.all(
      files.map(async (file) =>
        verify(file, new Uint8Array(await fs.promises.readFile(path(file))).buffer),
      ),
    );
  }

  async function download(): Promise<void> {
    set(look());
    await read().catch((error) => {
      set(failed(error));
      throw error;
    });
  }

  const remove = async (): Promise<void> => set({ state: "absent" });
  return { model: { name, status, subscribe, download, remove }, read, close() {} };
}
