import type { ScannerModel } from "../scanner-port.ts";

export interface ModelFile {
  /** A URL, or in Node a path. */
  location: string;
  sha256?: string;
  bytes?: number;
}

/** The files of one model, on this device. */
export interface ModelFiles {
  model: ScannerModel;
  /** Their verified contents, in order. Rejects unless the model is there. */
  read(): Promise<ArrayBuffer[]>;
  close(): void;
}

/** Node's modules are fetched at run time, so that bundlers for the browser never see them. */
export const node = "getBuiltinModule" in (globalThis.process ?? {}) ? process : undefined;

export function inFolder(folder: string | URL, name: string): string {
  return `${String(folder).replace(/\/$/, "")}/${name}`;
}

export async function verify(file: ModelFile, content: ArrayBuffer): Promise<ArrayBuffer> {
  if (!file.sha256) return content;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  const actual = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (actual !== file.sha256.toLowerCase()) {
    throw new Error(
      `${file.location} is not the expected model: its SHA-256 is ${actual}, not ${file.sha256}.`,
    );
  }
  return content;
}
