import { GateError } from "../../catalog/errors.ts";
import { assertKnownVersion, FORMAT_VERSION } from "../../machines/events.ts";
import { deriveKey, generateKey, randomBytes, seal, unseal } from "./cipher.ts";
import type { Bytes, Connection, VaultRecord } from "./store.ts";

const PLACE = ["vault"];
/** OWASP's figure for PBKDF2 with SHA-256. */
const ITERATIONS = 600_000;

function damagedError(): GateError {
  return new GateError(
    "LOG_DAMAGED",
    "The log's master key is missing or damaged, so nothing in it can be read. Delete the database to start again.",
  );
}

function isSound(record: VaultRecord): boolean {
  if ("deviceKey" in record) return true;
  const { salt, iterations } = record;
  // The upper bound keeps an edited count from stalling the unlock for hours.
  const inRange = iterations >= ITERATIONS && iterations <= 100 * ITERATIONS;
  return ArrayBuffer.isView(salt) && Number.isInteger(iterations) && inRange;
}

/** Wraps the master key under a passphrase or, for null, under a new device key. */
export async function wrapMaster(
  master: Bytes,
  passphrase: string | null,
  revision: number,
): Promise<VaultRecord> {
  const base = { format: FORMAT_VERSION, revision };
  if (passphrase === null) {
    const deviceKey = await generateKey();
    return { ...base, deviceKey, wrapped: await seal(deviceKey, PLACE, master) };
  }
  const salt = randomBytes(16);
  const key = await deriveKey(passphrase, salt, ITERATIONS);
  return { ...base, salt, iterations: ITERATIONS, wrapped: await seal(key, PLACE, master) };
}

export async function unwrapMaster(record: VaultRecord, passphrase = ""): Promise<Bytes> {
  const onDevice = "deviceKey" in record;
  const key = onDevice
    ? record.deviceKey
    : await deriveKey(passphrase, record.salt, record.iterations);
  const master = await unseal(key, PLACE, record.wrapped);
  if (master) return master;
  if (onDevice) throw damagedError();
  throw new GateError("WRONG_PASSPHRASE", "That is not the passphrase.");
}

/** The stored record. The first tab to find none makes it. */
export async function vaultRecord(connection: Connection): Promise<VaultRecord> {
  const stored = await connection.vault();
  assertKnownVersion(stored?.format, "The log");
  if (stored && isSound(stored)) return stored;
  // A new master key would overwrite the streams' keys. Another tab may have made one meanwhile.
  const lost = (await connection.streams()).length > 0 && !(await connection.vault());
  if (stored || lost) throw damagedError();
  const fresh = await wrapMaster(randomBytes(32), null, 1);
  return (await connection.putVault(fresh)) ? fresh : vaultRecord(connection);
}
