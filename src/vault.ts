import { createActor } from "xstate";
import { GateError } from "../catalog/errors.ts";
import { type VaultState, vaultMachine } from "../machines/vault-machine.ts";
import type { GateOptions, Vault } from "./api.ts";
import { Emitter } from "./emitter.ts";
import { expect } from "./input.ts";
import { importKey } from "./log/cipher.ts";
import { unwrapMaster, vaultRecord, wrapMaster } from "./log/master-key.ts";
import type { Connection, Notice } from "./log/store.ts";
import { startTimer } from "./runtime/deadline.ts";

/** What the vault opens and shuts. */
export interface VaultContents {
  open(master: CryptoKey): Promise<void>;
  /** Hides everything at once, and resolves when the running tools have stored their outcomes. */
  shut(): Promise<void>;
  autoLockMinutes(): number | null;
}

export interface VaultControl {
  vault: Vault;
  /** Opens the log, unless it has a passphrase. */
  start(): Promise<void>;
  notice(notice: Notice): Promise<void>;
  stop(): void;
}

export function createVault(
  connection: Connection,
  contents: VaultContents,
  inspect: GateOptions["inspect"],
): VaultControl {
  const actor = createActor(vaultMachine, { id: "vault", inspect }).start();
  const changes = new Emitter();
  actor.subscribe(() => changes.emit());
  const state = (): VaultState => actor.getSnapshot().value;
  const isLocked = (): boolean => state() !== "unlocked" && state() !== "deviceKey";
  let cancelAutoLock = (): void => {};

  // Key changes take turns, so that a lock during an unlock still ends locked.
  let last: Promise<unknown> = Promise.resolve();
  function inTurn(action: () => Promise<void> | void): Promise<void> {
    const result = last.then(action);
    last = result.catch(() => {});
    return result;
  }

  function shut(type: "vault.lockAsked" | "vault.idled"): void {
    if (state() !== "unlocked") return;
    cancelAutoLock();
    const drained = contents.shut();
    actor.send({ type });
    drained.then(
      () =>
        state() === "locking" &&
        actor.getSnapshot().status === "active" &&
        actor.send({ type: "vault.drained" }),
    );
  }

  function lockHere(): Promise<void> {
    shut("vault.lockAsked");
    return inTurn(() => shut("vault.lockAsked"));
  }

  function touch(): void {
    cancelAutoLock();
    const minutes = contents.autoLockMinutes();
    if (minutes && state() === "unlocked")
      cancelAutoLock = startTimer(minutes * 60_000, () => shut("vault.idled"));
  }

  /** Brings this tab in line with the stored record, opening the log if it can. */
  async function follow(passphrase?: string): Promise<void> {
    const record = await vaultRecord(connection);
    const onDevice = "deviceKey" in record;
    if (isLocked() && (onDevice || passphrase !== undefined)) {
      actor.send({ type: "vault.unlockTried" });
      try {
        await contents.open(await importKey(await unwrapMaster(record, passphrase)));
      } catch (error) {
        actor.send({ type: "vault.unlockFailed" });
        throw error;
      }
      actor.send({ type: "vault.opened" });
    }
    actor.send({ type: onDevice ? "vault.passphraseRemoved" : "vault.passphraseSet" });
    touch();
  }

  async function setPassphrase(
    passphrase: string | null,
    current: string | undefined,
  ): Promise<void> {
    expect(
      passphrase === null || (typeof passphrase === "string" && passphrase),
      "A passphrase must be text, and not empty.",
    );
    if (isLocked()) throw lockedError();
    const record = await vaultRecord(connection);
    const master = await unwrapMaster(record, current);
    if (!(await connection.putVault(await wrapMaster(master, passphrase, record.revision + 1)))) {
      throw new GateError("STORE_FAILED", "Another tab changed the passphrase at the same moment.");
    }
    connection.announce({ type: "vault" });
    await follow();
  }

  return {
    vault: {
      state,
      isLocked,
      touch,
      subscribe: changes.subscribe,
      setPassphrase: (passphrase, { current } = {}) =>
        inTurn(() => setPassphrase(passphrase, current)),
      unlock: (passphrase) => inTurn(() => follow(String(passphrase))),
      async lock() {
        await lockHere();
        expect(
          state() !== "deviceKey",
          "Only a log with a passphrase can be locked. Set one first.",
        );
        connection.announce({ type: "lock" });
      },
    },
    start: () => inTurn(follow.bind(null, undefined)),
    notice: ({ type }) => (type === "lock" ? lockHere() : inTurn(() => follow())),
    stop() {
      cancelAutoLock();
      actor.stop();
    },
  };
}

export function lockedError(): GateError {
  return new GateError("LOCKED", "The log is locked. Unlock it with gate.vault.unlock().");
}
