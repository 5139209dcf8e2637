import { defineTool, type Gate, replay } from "toolgate";
import * as z from "zod";
import {
  check,
  expose,
  interleaved,
  probes,
  profiled,
  timed,
  withLongestPause,
} from "../support/in-page.ts";
import { countWrites } from "../support/transactions.ts";
import { buildHistory, callsFor, gateWithHistory, HISTORY_ID } from "./history.ts";
import { rawCommits } from "./raw-commits.ts";
import { openGate, Player, READER } from "./workload.ts";

type Samples<Name extends string> = Promise<Record<Name, number[]>>;
type Opening = "created" | "opened" | "heap" | "read" | "send" | "pause" | "heapInUse";

async function using<Result>(
  opening: Promise<Gate>,
  work: (gate: Gate) => Promise<Result>,
): Promise<Result> {
  const gate = await opening;
  try {
    return await work(gate);
  } finally {
    await gate.close();
  }
}

/** Lets the JIT settle, as it has in a conversation that is under way. */
function warmUp(): Promise<void> {
  return using(openGate(), async (gate) => {
    const player = await Player.start(gate);
    for (let exchange = 0; exchange < 30; exchange++) await player.exchange();
  });
}

function besideRaw(
  step: "read" | "send",
  commits: number,
  rounds: number,
): Samples<"gate" | "raw"> {
  return using(openGate(), async (gate) => {
    const [player, raw] = [await Player.start(gate), await rawCommits()];
    await player.read();
    return profiled(step, () =>
      interleaved(rounds, { gate: () => player[step](), raw: () => raw(commits) }),
    );
  });
}

/** The same step late in a history and early in a new conversation, in a database of its own. */
function lateBesideEarly(
  step: "read" | "send",
  calls: number,
  rounds: number,
): Samples<"late" | "early"> {
  return using(gateWithHistory(calls), (old) =>
    using(openGate(), async (young) => {
      const player = new Player(await old.conversation(HISTORY_ID), calls);
      await player.message();
      // Both sides get a new message before each call, so that both have just committed.
      const late = async (): Promise<number> => {
        await player.message();
        return player[step]();
      };
      const early = async (): Promise<number> => {
        const fresh = await Player.start(young);
        if (step === "send") await fresh.read();
        const took = await fresh[step]();
        await fresh.chat.close();
        return took;
      };
      return profiled(`${step}-after-${calls}`, () => interleaved(rounds, { late, early }));
    }),
  );
}

function concurrent(calls: number): Promise<Record<"turn" | "runs" | "conversations", number[]>> {
  return using(openGate(), async (gate) => {
    const many = <Item>(make: () => Promise<Item>): Promise<Item[]> =>
      Promise.all(Array.from({ length: calls }, make));
    const measure = async (work: () => Promise<unknown>): Promise<number[]> => {
      let took = 0;
      const writes = await countWrites(async () => {
        took = await timed(work);
      });
      return [writes, took];
    };
    const [one, other] = [await Player.start(gate), await Player.start(gate)];
    const players = await many(() => Player.start(gate));
    return profiled("concurrent", async () => ({
      turn: await measure(() => one.read({ calls })),
      runs: await measure(() => many(() => other.read())),
      conversations: await measure(() => Promise.all(players.map((player) => player.read()))),
    }));
  });
}

/** Meant for a page that has just loaded. The heap is what the conversation adds to its gate. */
async function open(calls: number): Promise<Record<Opening, number>> {
  const start = performance.now();
  return using(gateWithHistory(calls), async (gate) => {
    const created = performance.now() - start;
    const before = await probes.heapUsed();
    const opened = await profiled(`open-${calls}`, () =>
      timed(() => gate.conversation(HISTORY_ID)),
    );
    const heap = (await probes.heapUsed()) - before;
    const player = new Player(await gate.conversation(HISTORY_ID), Date.now() % 1e9);
    await player.message();
    const read = await profiled(`first-read-${calls}`, () => player.read());
    const [send, pause] = await profiled(`first-send-${calls}`, () =>
      withLongestPause(() => player.send()),
    );
    const heapInUse = (await probes.heapUsed()) - before;
    return { created, opened, heap, read, send, pause, heapInUse };
  });
}

function verify(calls: number): Promise<[ms: number, pause: number]> {
  return using(gateWithHistory(calls), async (gate) => {
    const chat = await gate.conversation(HISTORY_ID);
    return profiled("verify", () =>
      withLongestPause(async () => check((await chat.verify()).length === 0, "the log is sound")),
    );
  });
}

function readAndReplay(calls: number): Promise<Record<"read" | "pause" | "fold", number>> {
  return using(gateWithHistory(calls), async (gate) => {
    const chat = await gate.conversation(HISTORY_ID);
    return profiled("replay", async () => {
      const reading = chat.events();
      const [read, pause] = await withLongestPause(() => reading);
      const events = await reading;
      const fold = await timed(() =>
        check(replay(events).calls.length >= calls, "replay finds every call"),
      );
      return { read, pause, fold };
    });
  });
}

async function manyTools(
  tools: number,
  rounds: number,
): Promise<Record<"createMany" | "createFew" | "many" | "few" | "offered", number[]>> {
  const define = (): ReturnType<typeof defineTool>[] =>
    Array.from({ length: tools }, (_, index) =>
      defineTool<unknown, unknown>({
        name: `tool_${index}`,
        description: `Looks up records of kind ${index}.`,
        parameters: z.object({
          query: z.string(),
          limit: z.int().optional(),
          tags: z.string().array(),
        }),
        security: READER,
        execute: () => null,
      }),
    );
  const create = async (more: ReturnType<typeof define>): Promise<number> => {
    const start = performance.now();
    return using(openGate(undefined, more), async () => performance.now() - start);
  };
  return profiled("tools", async () => ({
    ...(await interleaved(3, { createMany: () => create(define()), createFew: () => create([]) })),
    ...(await using(openGate(undefined, define()), (large) =>
      using(openGate(), async (small) => {
        const [many, few] = [await Player.start(large), await Player.start(small)];
        return interleaved(rounds, {
          many: () => many.read(),
          few: () => few.read(),
          offered: () =>
            timed(() => check(large.tools.offered().length > tools, "all are offered")),
        });
      }),
    )),
  }));
}

/** A result is indexed for provenance lazily, so the call that follows it is timed as well. */
function largeResults(size: number, rounds: number): Samples<"call" | "next" | "pause"> {
  return using(openGate(), async (gate) => {
    const player = await Player.start(gate);
    const samples = { call: [] as number[], next: [] as number[], pause: [] as number[] };
    await profiled(`results-${size}`, async () => {
      for (let round = 0; round < rounds; round++) {
        const reading = player.read({ size });
        const [, pause] = await withLongestPause(async () => {
          samples.call.push(await reading);
          samples.next.push(await player.send());
        });
        samples.pause.push(pause);
      }
    });
    return samples;
  });
}

const benchmarks = {
  warmUp,
  buildHistory,
  callsFor,
  besideRaw,
  lateBesideEarly,
  concurrent,
  open,
  verify,
  readAndReplay,
  manyTools,
  largeResults,
};

export type Benchmarks = typeof benchmarks;

expose(benchmarks);
