import type { Piece } from "./tokenizer.ts";

interface Entry {
  shape: number[];
  data_offsets: [number, number];
}

export interface Weights {
  pieces: Piece[];
  /** A tensor by name, as floats. */
  read(name: string): { values: Float32Array; shape: number[] };
  /** The embeddings of some tokens, row by row. The whole table would take 90 MB as floats. */
  embed(ids: number[]): Float32Array;
}

/** Reads the safetensors file that `training/export.py` writes. Its hash is already verified. */
export function readWeights(file: ArrayBuffer): Weights {
  const utf8 = new TextDecoder();
  const dataStart = 8 + new DataView(file).getUint32(0, true);
  const header: Record<string, Entry> = JSON.parse(utf8.decode(file.slice(8, dataStart)));
  const entry = (name: string): Entry => header[name] as Entry;
  const bytes = (name: string): ArrayBuffer => {
    const [start, end] = entry(name).data_offsets;
    return file.slice(dataStart + start, dataStart + end);
  };

  const codes = new Uint8Array(file, dataStart + entry("embeddings").data_offsets[0]);
  const rowBytes = entry("embeddings").shape[1] as number;
  const rowScales = new Float32Array(bytes("embeddings.scales"));

  return {
    pieces: JSON.parse(utf8.decode(bytes("pieces"))),
    read(name) {
      const { shape } = entry(name);
      if (!header[`${name}.scales`]) return { values: new Float32Array(bytes(name)), shape };
      const scales = new Float32Array(bytes(`${name}.scales`));
      const values = new Float32Array(new Int8Array(bytes(name)));
      for (let at = 0; at < values.length; at++) {
        values[at] = (values[at] as number) * (scales[at % scales.length] as number);
      }
      return { values, shape };
    },
    embed(ids) {
      const values = new Float32Array(ids.length * rowBytes * 2);
      let out = 0;
      for (const id of ids) {
        const scale = rowScales[id] as number;
        for (let at = id * rowBytes; at < (id + 1) * rowBytes; at++) {
          const pair = codes[at] as number;
          values[out++] = ((pair & 15) - 7.5) * scale;
          values[out++] = ((pair >> 4) - 7.5) * scale;
        }
      }
      return values;
    },
  };
}
