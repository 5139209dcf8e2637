import type { Connection } from "./store.ts";

/** Tells "running in another tab" from "crashed". */
export type Owners = Pick<Connection, "hold" | "isHeld" | "whenGone">;

/** The browser releases a Web Lock when its tab dies. */
export function webLockOwners(locks: LockManager, prefix: string): Owners {
  return {
    hold: (owner) =>
      new Promise((held, failed) => {
        locks
          .request(prefix + owner, () => new Promise<void>((release) => held(release)))
          .catch(failed);
      }),
    isHeld: (owner) =>
      locks.request(prefix + owner, { mode: "shared", ifAvailable: true }, (lock) => !lock),
    whenGone: (owner, signal) =>
      new Promise((gone) => {
        locks.request(prefix + owner, { mode: "shared", signal }, () => gone()).catch(() => {});
      }),
  };
}

const released = new Map<string, Promise<void>>();

/** For gates that share one process. */
export const processOwners: Owners = {
  async hold(owner) {
    let release: () => void;
    released.set(
      owner,
      new Promise((resolve) => {
        release = resolve;
      }),
    );
    return () => {
      released.delete(owner);
      release();
    };
  },
  isHeld: async (owner) => released.has(owner),
  whenGone: (owner, signal) =>
    new Promise((gone) => {
      Promise.resolve(released.get(owner)).then(() => signal.aborted || gone());
    }),
};
