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

/** Timers stand still while a device sleeps, so auto-lock looks at the clock this often. */
const IDLE_CHECK_MS = 5_000;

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
  let previous: VaultState | undefined;
  // The chart moves first and the contents follow, so no listener finds one without the other.
  actor.subscribe(({ value }) => {
    const locks = value === "locking" && previous !== value;
    previous = value;
    if (locks) drain();
    changes.emit();
  });
  const state = (): VaultState => actor.getSnapshot().value;
  const isLocked = (): boolean => state() !== "unlocked" && state() !== "deviceKey";
  const isClosed = (): boolean => actor.getSnapshot().status !== "active";
  let cancelAutoLock = (): void => {};
  let lockAt = Infinity;
  let draining: Promise<unknown> | undefined;

  // Key changes take turns, so that a lock during an unlock still ends locked.
  let last: Promise<unknown> = Promise.resolve();
  function inTurn(action: () => Promise<void> | void): Promise<void> {
    const result = last.then(() => {
      if (isClosed()) throw new GateError("CLOSED", "The gate is closed.");
      return action();
    });
    last = result.catch(() => {});
    return result;
  }

  function shut(type: "vault.lockAsked" | "vault.idled"): void {
    if (!isClosed() && state() === "unlocked") actor.send({ type });
  }

  function drain(): void {
    cancelAutoLock();
    lockAt = Infinity;
    // Tools from before an earlier lock may still be running too.
    const drained = Promise.allSettled([draining, contents.shut()]);
    draining = drained;
    drained.then(
      () => draining === drained && !isClosed() && actor.send({ type: "vault.drained" }),
    );
  }

  function lockHere(): Promise<void> {
    shut("vault.lockAsked");
    return inTurn(async () => {
      // Another tab may only just have set the passphrase.
      if (state() === "deviceKey") await follow();
      shut("vault.lockAsked");
    });
  }

  function watchIdleness(): void {
    const left = lockAt - Date.now();
    if (left <= 0) shut("vault.idled");
    else if (left < Infinity)
      cancelAutoLock = startTimer(Math.min(left, IDLE_CHECK_MS), watchIdleness);
  }

  function touch(): void {
    cancelAutoLock();
    const minutes = contents.autoLockMinutes();
    if (!minutes || state() !== "unlocked") lockAt = Infinity;
    else if (Date.now() < lockAt) lockAt = Date.now() + minutes * 60_000;
    watchIdleness();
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
    } else if (passphrase !== undefined) {
      // An app may ask for the passphrase again to be sure of the person.
      await unwrapMaster(record, passphrase);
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
    start: () => inTurn(() => follow()),
    notice: ({ type }) =>
      (type === "lock" ? lockHere() : inTurn(() => follow())).catch((error) => {
        if (!isClosed()) throw error;
      }),
    stop() {
      cancelAutoLock();
      actor.stop();
    },
  };
}

export function lockedError(): GateError {
  return new GateError("LOCKED", "The log is locked. Unlock it with gate.vault.unlock().");
}
