import { type FileHandle, open, stat } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { type ExportedLog, writeLog } from "../../machines/log-file.ts";
import { UsageError } from "./arguments.ts";
import { fileError, isGzip } from "./files.ts";

export interface LogWriter {
  write(log: ExportedLog): Promise<void>;
  close(): Promise<void>;
}

async function identity(file: string): Promise<string | undefined> {
  const found = await stat(file === "-" ? "/dev/stdin" : file, { bigint: true }).catch(() => {});
  return found?.isFile() ? `${found.dev} ${found.ino}` : undefined;
}

/** The file is opened at the first write, so that a run without a result leaves an old one alone. */
export async function logWriter(file: string, inputs: readonly string[]): Promise<LogWriter> {
  if (file === "-" || file === "") throw new UsageError("--log needs the name of a file.");
  const [target, ...others] = await Promise.all([file, ...inputs].map(identity));
  if (target && others.includes(target))
    throw new UsageError(`--log would overwrite ${file}, which is an input.`);
  let handle: FileHandle | undefined;
  return {
    async write(log) {
      const text = writeLog(log);
      try {
        // An exported log is not encrypted.
        handle ??= await open(file, "w", 0o600);
        await handle.writeFile(isGzip(file) ? gzipSync(text) : text);
      } catch (error) {
        throw fileError(file, error);
      }
    },
    close: async () => handle?.close(),
  };
}
