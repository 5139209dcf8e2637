import { onTestFinished } from "vitest";
import {
  type Connection,
  createGate,
  type GateError,
  type GateOptions,
  type Store,
} from "../../../src/index.ts";
import { newWorld, toolsOf } from "./tools.ts";

export const CLEAN = { privateData: false, untrustedContent: false };

/** A gate with the test tools and the conversation "chat", closed when the test ends. */
export async function openTab(store: Store, world = newWorld(), options: GateOptions = {}) {
  const errors: GateError[] = [];
  const onError = (error: GateError) => errors.push(error);
  const gate = await createGate({ store, tools: toolsOf(world), onError, ...options });
  onTestFinished(() => gate.close());
  return { gate, chat: await gate.conversation("chat"), errors, runs: world.runs };
}

/** The same store, with some of each connection's methods replaced. */
export function wrapStore(store: Store, wrap: (inner: Connection) => Partial<Connection>): Store {
  return {
    async connect(listener) {
      const inner = await store.connect(listener);
      return { ...inner, ...wrap(inner) };
    },
  };
}

/** A tab that hears nothing from the others, as before their notices arrive. */
export function deaf(store: Store): Store {
  return { connect: ({ fault }) => store.connect({ fault, notice() {} }) };
}

export function connectTo(store: Store): Promise<Connection> {
  return store.connect({ fault() {}, notice() {} });
}

/** A world whose tools stop after their effect until `finish` is called. */
export function slowWorld() {
  let reached;
  let finish;
  const running = new Promise<void>((resolve) => {
    reached = resolve;
  });
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const world = newWorld((step) => {
    if (step !== "after the effect") return;
    reached();
    return finished;
  });
  return { world, running, finish: () => finish() };
}
