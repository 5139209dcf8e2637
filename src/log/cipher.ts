import { concatBytes } from "@noble/hashes/utils.js";
import { LIMITS } from "../../catalog/limits.ts";
import type { Bytes, Row } from "./store.ts";

const IV_SIZE = 12;
const TAG_SIZE = 16;
const USES: KeyUsage[] = ["encrypt", "decrypt"];
const AES = { name: "AES-GCM", length: 256 };
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** What the first row of a stream follows. */
export const NO_TAG: Bytes = new Uint8Array(TAG_SIZE);

export function randomBytes(size: number): Bytes {
  return crypto.getRandomValues(new Uint8Array(size));
}

export function importKey(raw: Bytes): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", raw, AES, false, USES);
}

export function generateKey(): Promise<CryptoKey> {
  return crypto.subtle.generateKey(AES, false, USES);
}

export async function deriveKey(
  passphrase: string,
  salt: Bytes,
  iterations: number,
): Promise<CryptoKey> {
  const secret = encoder.encode(passphrase.normalize("NFKC"));
  const material = await crypto.subtle.importKey("raw", secret, "PBKDF2", false, ["deriveKey"]);
  return crypto.subtle.deriveKey(
    { name: "PBKDF2", hash: "SHA-256", salt, iterations },
    material,
    AES,
    false,
    USES,
  );
}

/** WebCrypto copies its parameters at once, so one buffer serves all. JSON may spell a unit in six. */
const associated = new Uint8Array(6 * LIMITS.nameSize + 100);

function parameters(place: unknown, header: Bytes): AesGcmParams {
  const { written } = encoder.encodeInto(JSON.stringify(place), associated);
  associated.set(header.subarray(0, TAG_SIZE), written);
  const additionalData = associated.subarray(0, written + TAG_SIZE);
  return { name: AES.name, iv: header.subarray(TAG_SIZE, TAG_SIZE + IV_SIZE), additionalData };
}

/** Gives `previous tag | iv | ciphertext | tag`, which opens only in the same place. */
export async function seal(
  key: CryptoKey,
  place: unknown,
  plain: Bytes,
  previous: Bytes = NO_TAG,
): Promise<Bytes> {
  const header = concatBytes(previous, randomBytes(IV_SIZE)) as Bytes;
  const sealed = await crypto.subtle.encrypt(parameters(place, header), key, plain);
  return concatBytes(header, new Uint8Array(sealed)) as Bytes;
}

/** Undefined when the key, the place or any byte is wrong. */
async function decrypt(
  key: CryptoKey,
  place: unknown,
  data: Bytes,
): Promise<ArrayBuffer | undefined> {
  try {
    return await crypto.subtle.decrypt(
      parameters(place, data),
      key,
      data.subarray(TAG_SIZE + IV_SIZE),
    );
  } catch {
    return undefined;
  }
}

export async function unseal(
  key: CryptoKey,
  place: unknown,
  data: Bytes,
): Promise<Bytes | undefined> {
  const plain = await decrypt(key, place, data);
  return plain && new Uint8Array(plain);
}

export type Table = "rows" | "cache";

export async function sealRow(
  key: CryptoKey,
  table: Table,
  stream: string,
  seq: number,
  value: unknown,
  previous?: Bytes,
): Promise<Row> {
  return {
    stream,
    seq,
    data: await seal(key, [table, stream, seq], encoder.encode(JSON.stringify(value)), previous),
  };
}

export async function openRow<Value>(
  key: CryptoKey,
  table: Table,
  { stream, seq, data }: Row,
): Promise<Value | undefined> {
  const plain = await decrypt(key, [table, stream, seq], data);
  return plain && JSON.parse(decoder.decode(plain));
}

export function tagOf({ data }: Row): Bytes {
  return data instanceof Uint8Array && data.length >= TAG_SIZE ? data.slice(-TAG_SIZE) : NO_TAG;
}

/** Whether the bytes start with this tag, as a row does with its predecessor's. */
export function startsWithTag(data: Bytes, tag: Bytes): boolean {
  return tag.every((byte, index) => data[index] === byte);
}
