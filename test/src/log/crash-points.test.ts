import { expect, test } from "vitest";
import { createGate, GateError, memoryStore, replay } from "../../../src/index.ts";
import { wrapStore } from "./gates.ts";
import { call, newWorld, toolsOf, until } from "./tools.ts";

const NEVER = new Promise<never>(() => {});
const OPERATIONS = ["commit", "rows", "key", "cache", "putCache", "vault", "putVault", "isHeld"];

function seeded(seed: number) {
  let state = seed;
  const below = (bound: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(((Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32) * bound);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** A tab that dies at its `fuse`th step. Until then, one commit in `flakiness` reports failure. */
function mortalTab(store, world, random, fuse: number, flakiness: number) {
  const lastRites: (() => void)[] = [];
  let left = fuse;
  let died;
  const tab = {
    dead: false,
    death: new Promise<string>((resolve) => {
      died = resolve;
    }),
    step(name: string) {
      if (!tab.dead && --left === 0) {
        tab.dead = true;
        for (const release of lastRites) release();
        died(name);
      }
      return tab.dead ? NEVER : undefined;
    },
  };
  const mortalStore = wrapStore(store, (inner) => {
    lastRites.push(inner.close);
    const operation =
      (name: string) =>
      async (...args) => {
        await tab.step(`before ${name}`);
        if (tab.dead) return NEVER;
        const fault = name === "commit" && flakiness > 0 && random.below(flakiness) === 0;
        const lands = !fault || random.below(2) === 0;
        const result = lands ? await inner[name](...args) : undefined;
        await tab.step(`after ${name}`);
        if (fault) throw new GateError("STORE_FAILED", "The disk hiccuped.");
        return result;
      };
    return {
      ...Object.fromEntries(OPERATIONS.map((name) => [name, operation(name)])),
      async hold(owner) {
        const release = await inner.hold(owner);
        lastRites.push(release);
        if (tab.dead) release();
        return release;
      },
    };
  });
  const tools = toolsOf({ ...world, step: tab.step });
  return { tab, open: () => createGate({ store: mortalStore, tools, onError() {} }) };
}

/** A person and a model at work, keeping note of all that the gate acknowledges. */
async function work(gate, tab, random, world, acknowledged) {
  const chat = await gate.conversation("chat");
  const attempt = (action: Promise<unknown>, onDone: (value) => void) =>
    action.then(
      (value) => tab.dead || onDone(value),
      (error) => expect(error.code).toBe("STORE_FAILED"),
    );
  for (let round = 0; !tab.dead; round++) {
    const kind = random.below(6);
    if (kind === 0) {
      acknowledged.lastTurn = [];
      const text = `message ${round}`;
      await attempt(chat.userMessage(text), () => acknowledged.messages.push(text));
    } else if (kind === 1) {
      const [power, answer] = [random.pick(["read", "write"]), random.pick(["allow", "ask"])];
      delete acknowledged.powers[power];
      await attempt(gate.settings.setPower(power, answer), () => {
        acknowledged.powers[power] = answer;
      });
    } else {
      const calls = Array.from({ length: 1 + random.below(3) }, (_, index) =>
        call(`${round}.${index}`, random.pick(["clock", "inbox", "save", "book", "send"])),
      );
      acknowledged.lastTurn = calls;
      let done = false;
      const turn = chat.run(calls).then((results) => {
        done = true;
        if (tab.dead) return;
        for (const result of results)
          acknowledged.results.push({ ...result, ran: world.runs.includes(result.callId) });
      });
      while (!done && !tab.dead) {
        await Promise.race([turn, until(chat, () => chat.cards().length > 0)]);
        const [card] = chat.cards();
        if (!card) continue;
        const answer = random.pick(["allow", ...card.choices]);
        await attempt(chat.answer(card.id, answer), ({ accepted }) => {
          if (accepted && answer !== "later") acknowledged.answered.push(card.id);
        });
      }
    }
  }
}

async function crashAndRecover(seed: number, flakiness: number): Promise<string> {
  const [store, world, random] = [memoryStore(), newWorld(), seeded(seed)];
  const acknowledged: any = { messages: [], results: [], answered: [], powers: {}, lastTurn: [] };
  const { tab, open } = mortalTab(store, world, random, 1 + random.below(70), flakiness);
  const life = open().then((gate) => work(gate, tab, random, world, acknowledged));
  const point = await Promise.race([tab.death, life.then(() => tab.death)]);

  const ranBefore = [...world.runs];
  const errors: Error[] = [];
  const gate = await createGate({ store, tools: toolsOf(world), onError: (e) => errors.push(e) });
  const chat = await gate.conversation("chat");
  const events = await chat.events();
  const recorded = new Map(replay(events).calls.map((summary) => [summary.id, summary]));

  expect(world.runs, "opening runs nothing").toEqual(ranBefore);
  const waiting = ["waiting", "pending"];
  expect(chat.calls().filter(({ state }) => !waiting.includes(state))).toEqual([]);
  for (const id of ranBefore) {
    const { tool, code } = recorded.get(id)!;
    const unsure = { clock: "FAILED", inbox: "FAILED", book: "RESULT_WITHHELD" }[tool];
    const truthful = [null, `TALOS_TOOL_${unsure ?? "EFFECT_UNKNOWN"}`];
    if (flakiness > 0) truthful.push("TALOS_TOOL_RESULT_WITHHELD");
    expect(truthful, `${tool} ${id} ran`).toContain(code);
  }
  for (const { id, code } of recorded.values()) if (code === null) expect(ranBefore).toContain(id);

  const messages = events.flatMap((event) => (event.type === "message.received" ? event.text : []));
  expect(messages).toEqual(expect.arrayContaining(acknowledged.messages));
  expect(gate.settings.get().powers).toMatchObject(acknowledged.powers);
  for (const { id } of [...chat.cards(), ...chat.pending()])
    expect(acknowledged.answered).not.toContain(id);
  for (const { callId, ok, message, ran } of acknowledged.results) {
    if (ok) expect(recorded.get(callId)?.code).toBeNull();
    if (ok && recorded.get(callId)?.tool === "inbox")
      expect(chat.taint().untrustedContent).toContain(callId);
    if (message?.startsWith("The tool did not run")) expect(ran, message).toBe(false);
  }

  // The app sends its last turn again, and the person allows all that is left.
  chat.subscribe(() => {
    for (const { id } of chat.cards()) chat.answer(id, "allow");
  });
  for (const { id } of [...chat.cards(), ...chat.pending()]) await chat.answer(id, "allow");
  await chat.run(acknowledged.lastTurn);
  expect(world.runs, "no tool runs twice").toEqual([...new Set(world.runs)]);
  expect(await chat.verify()).toEqual([]);
  expect(errors).toEqual([]);
  await gate.close();
  return point;
}

test.each([
  { first: 0, flakiness: 0, store: "a sound store" },
  { first: 500, flakiness: 4, store: "a store whose commits fail, landed or not" },
])(
  "500 seeded crash points on $store lose nothing and repeat nothing",
  async ({ first, flakiness }) => {
    const points = new Set<string>();
    for (let seed = first; seed < first + 500; seed++) {
      const point = await crashAndRecover(seed, flakiness).catch((error) => {
        error.message = `seed ${seed}: ${error.message}`;
        throw error;
      });
      points.add(point);
    }
    expect([...points]).toEqual(
      expect.arrayContaining([
        "before commit",
        "after commit",
        "after putVault",
        "in the premise",
        "before the effect",
        "after the effect",
        "in the postcondition",
      ]),
    );
  },
  180_000,
);
