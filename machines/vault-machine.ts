import { setup } from "xstate";

export type VaultEvent = {
  type:
    | "vault.opened"
    | "vault.unlockTried"
    | "vault.unlockFailed"
    | "vault.passphraseSet"
    | "vault.passphraseRemoved"
    | "vault.lockAsked"
    | "vault.idled"
    | "vault.drained";
};

/** Who can read the log. Keys never enter the chart: the runtime holds them. */
export const vaultMachine = setup({
  types: { events: {} as VaultEvent },
}).createMachine({
  id: "vault",
  initial: "locked",
  states: {
    locked: { on: { "vault.unlockTried": "unlocking" } },
    unlocking: { on: { "vault.opened": "unlocked", "vault.unlockFailed": "locked" } },
    unlocked: {
      description: "Open, and protected by a passphrase.",
      on: {
        "vault.lockAsked": "locking",
        "vault.idled": "locking",
        "vault.passphraseRemoved": "deviceKey",
      },
    },
    locking: {
      description: "Nothing can be read. Running tools still store their outcomes.",
      on: { "vault.drained": "locked", "vault.unlockTried": "unlocking" },
    },
    deviceKey: {
      description: "Open, and protected by a key that cannot leave this browser profile.",
      on: { "vault.passphraseSet": "unlocked" },
    },
  },
});

export type VaultState = "locked" | "unlocking" | "unlocked" | "locking" | "deviceKey";
