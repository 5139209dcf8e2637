import { afterAll, beforeAll, expect, test } from "vitest";
import { killerOf, startSite } from "./site.ts";

const WAITING = "TALOS_TOOL_AWAITING_AUTHORIZATION";
const CANCELLED = "TALOS_TOOL_CANCELLED";
const NOT_DONE = "TALOS_TOOL_POSTCONDITION_FAILED";
const UNKNOWN = "TALOS_TOOL_EFFECT_UNKNOWN";

/**
 * Every step of a call, in order, with what the log may say after a crash there. Commit 1 is a
 * setting. "save" runs unasked; "book" has a card, a premise and a postcondition.
 */
const STEPS = {
  save: [
    ["before commit 2", "absent"],
    ["during commit 2", "absent", UNKNOWN],
    ["after commit 2", UNKNOWN],
    ["before the effect", UNKNOWN],
    ["after the effect", UNKNOWN],
    ["before commit 3", UNKNOWN],
    ["during commit 3", UNKNOWN, "ok"],
    ["after commit 3", "ok"],
    ["with the result delivered", "ok"],
  ],
  book: [
    ["in the premise", "absent"],
    ["before commit 2", "absent"],
    ["during commit 2", "absent", WAITING],
    ["after commit 2", WAITING],
    ["with the card shown", WAITING],
    ["before commit 3", WAITING],
    ["during commit 3", WAITING, CANCELLED],
    ["after commit 3", CANCELLED],
    ["before commit 4", CANCELLED],
    ["during commit 4", CANCELLED, NOT_DONE],
    ["after commit 4", NOT_DONE],
    ["before the effect", NOT_DONE],
    ["after the effect", "ok"],
    ["in the postcondition", "ok"],
    ["before commit 5", "ok"],
    ["during commit 5", "ok"],
    ["after commit 5", "ok"],
    ["with the result delivered", "ok"],
  ],
};

/** One crash for each step of "book". The steps of "save" share the first few. */
const ROUNDS = STEPS.book.map((_, round) =>
  Object.entries(STEPS).flatMap(([tool, steps]) => {
    const [step, ...outcomes] = steps[round] ?? [];
    return step ? [{ tool, step, outcomes }] : [];
  }),
);

let site: Awaited<ReturnType<typeof startSite>>;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site?.stop());

const databaseOf = (how: string, { tool, step }) => `${how}: ${tool} ${step}`;

async function goTo(page, how: string, round) {
  for (const point of round) {
    const name = databaseOf(how, point);
    const stopped = site.stopped(name);
    await page.evaluate((args) => void makeCall(...args), [name, point.tool, point.step]);
    await stopped;
  }
}

/** Reopens the log, then does what an app would: sends the call again and allows its card. */
async function expectRecovery(page, how: string, round) {
  for (const point of round) {
    const name = databaseOf(how, point);
    const ran = site.runsIn(name).length;
    const found = await page.evaluate(
      async ([name, tool]) => {
        const { gate, chat, errors, steps } = await openTab(name);
        // A closed page's locks may outlast it by a moment.
        await until(chat, () => chat.calls().every(({ state }) => state === "waiting"));
        const [recorded] = replay(await chat.events()).calls;
        const ranOnOpening = steps.includes("before the effect");
        const turn = chat.run([call("c1", tool)]);
        nextCard(chat).then(({ id }) => chat.answer(id, "allow"));
        const [again] = await turn;
        const result = {
          outcome: recorded ? (recorded.code ?? "ok") : "absent",
          again: again.code ?? "ok",
          sound: [ranOnOpening, gate.settings.grants(), await chat.verify(), errors],
        };
        await gate.close();
        return result;
      },
      [name, point.tool],
    );
    expect(point.outcomes, name).toContain(found.outcome);
    expect(found.sound, name).toEqual([false, ["save"], [], []]);
    const unstarted = ["absent", WAITING].includes(found.outcome);
    if (found.outcome !== UNKNOWN) expect(ran, name).toBe(found.outcome === "ok" ? 1 : 0);
    expect(found.again, name).toBe(unstarted ? "ok" : found.outcome);
    expect(site.runsIn(name).length, name).toBe(unstarted ? 1 : ran);
  }
}

test("closing the page at every step of a call loses nothing and repeats nothing", async () => {
  const context = await site.launch("closed");
  let page = await site.newPage(context);
  for (const [tool, steps] of Object.entries(STEPS)) {
    const taken = await page.evaluate((tool) => makeCall(tool, tool), tool);
    expect([...new Set(taken)], "the steps are all there are").toEqual(steps.map(([step]) => step));
  }
  for (const round of ROUNDS) {
    await goTo(page, "closed", round);
    await page.close();
    page = await site.newPage(context);
    await expectRecovery(page, "closed", round);
  }
  await context.close();
}, 300_000);

test("killing the browser at every step of a call loses nothing and repeats nothing", async () => {
  let context = await site.launch("killed");
  let page = await site.newPage(context);
  for (const round of ROUNDS) {
    const kill = await killerOf(context);
    await goTo(page, "killed", round);
    await kill();
    context = await site.launch("killed");
    page = await site.newPage(context);
    await expectRecovery(page, "killed", round);
  }
}, 600_000);
