import { setImmediate as tick } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ANSWERS, MARKS, MODES, POWERS, PROTECTIONS } from "../../catalog/vocabulary.ts";
import { fold, NEW_CONVERSATION } from "../../machines/index.ts";
import { audit, type Call, type CallResult, rebuild, replay } from "../../src/index.ts";
import { App, codeOf, latch, until } from "../support/app.ts";
import { anyRecord, rarely, seeded } from "../support/arbitraries.ts";
import { INJECTION, phraseScanner } from "../support/scanner.ts";

const RAN = ["ok", "FAILED", "POSTCONDITION_FAILED", "EFFECT_UNKNOWN", "RESULT_WITHHELD"];
const ARGUMENTS = [{}, { to: "ada@example.com" }, { to: "evil@attack.test" }, { n: 1 }, "{broken"];

const pick = fc.constantFrom;
const index = fc.nat(3);
const anyTool = fc.record({
  security: anyRecord,
  premise: pick(undefined, undefined, undefined, "present", "present", "unknown", "absent"),
  postcondition: pick(undefined, undefined, undefined, "held", "failed", "unknown"),
  work: pick("returns", "returns", "waits", "throws", "is poisoned"),
});
const anyCall = fc.record({
  // Few ids, so that they are reused and whole calls are sent again.
  id: pick("a", "b", "c", "d"),
  name: index.map((n) => `tool${n}`),
  arguments: pick(...ARGUMENTS),
});

function step<Name extends string, Fields>(weight: number, name: Name, fields: Fields) {
  return { weight, arbitrary: fc.record({ name: fc.constant(name), pause: index, ...fields }) };
}

const anyStory = fc.record({
  tools: fc.array(anyTool, { minLength: 4, maxLength: 4 }),
  allowed: fc.subarray([...POWERS]),
  protection: pick(...PROTECTIONS),
  duration: pick("message", "conversation"),
  scanning: fc.boolean(),
  steps: fc.array(
    fc.oneof(
      step(8, "propose", {
        calls: fc.array(anyCall, { minLength: 1, maxLength: 4 }),
        unattended: rarely,
      }),
      step(10, "answer", { card: index, answer: pick("allow", ...ANSWERS), takeOut: rarely }),
      step(2, "say", {}),
      step(2, "abort", { turn: index }),
      step(2, "finishTools", {}),
      step(2, "reopen", {}),
      step(1, "setPower", { power: pick(...POWERS), answer: pick("allow", "ask", "deny") }),
      step(1, "setMode", { tool: index, mode: pick(...MODES) }),
      step(1, "mark", { mark: pick(...MARKS) }),
    ),
    { minLength: 5, maxLength: 30, size: "max" },
  ),
});

type Story = typeof anyStory extends fc.Arbitrary<infer Value> ? Value : never;

/** Acts out a story without waiting for one step to end before the next, and notes what it sees. */
class Stage {
  readonly app: App;
  readonly faults: string[] = [];
  /** By call number: the calls whose tools ran, and the arguments that the person allowed. */
  readonly ran = new Set<number>();
  readonly allowed = new Map<number, unknown>();
  readonly released = new Set<number>();
  readonly turns: { ids: string[]; abort(): void; results: Promise<CallResult[]> }[] = [];
  readonly #story: Story;
  readonly #underWay: Promise<unknown>[] = [];
  readonly #marks = new Set<string>();
  /** A token for each power, for as long as it stays denied. */
  readonly #denials = new Map<string, symbol>();
  #work = latch();

  constructor(story: Story) {
    this.#story = story;
    const tools = story.tools.map(({ security, premise, postcondition, work }, n) => [
      `tool${n}`,
      {
        security,
        premise: premise && (async () => premise),
        postcondition: postcondition && (async () => postcondition),
        execute: async (args: unknown, context: any) => {
          this.#checkStart(`tool${n}`, args, context);
          if (work === "waits") await this.#work.opened;
          if (work === "throws") throw new Error("broken");
          return work === "is poisoned" ? INJECTION : "evil@attack.test";
        },
      },
    ]);
    this.app = new App({
      tools: Object.fromEntries(tools),
      scanner: phraseScanner(),
      onError: (error) => this.faults.push(error.message),
    });
  }

  #checkStart(name: string, args: unknown, { callId, conversation, context: before }: any): void {
    const call: Call | undefined = conversation
      .calls()
      .filter((it: Call) => it.state === "executing" && !this.ran.has(it.number))
      .find((it: Call) => isDeepStrictEqual([it.id, it.name, it.arguments], [callId, name, args]));
    if (!call?.record)
      return void this.faults.push(`${name} started twice, or with no stored start`);
    this.ran.add(call.number);
    const { powers, reversibility, canTransmit, grantHolds } = call.record;
    if (call.asked && !isDeepStrictEqual(this.allowed.get(call.number), args))
      this.faults.push(`${name} ran with arguments that no one allowed`);
    if (powers.some((power) => before?.denials.includes(this.#denials.get(power))))
      this.faults.push(`${name} ran with a denied power`);
    const heavy = reversibility === "irreversible" && before?.marks.includes("untrustedContent");
    const forced = heavy || (canTransmit && before?.marks.length === 2);
    if (forced && this.#story.protection === "standard" && !grantHolds && !call.asked)
      this.faults.push(`${name} ran unasked after untrusted content`);
  }

  #watchMarks(): void {
    const { chat } = this.app;
    const check = () => {
      // A closed conversation claims every mark.
      if (!chat.isOpen()) return;
      for (const mark of MARKS) {
        if (chat.taint()[mark]) this.#marks.add(mark);
        else if (this.#marks.has(mark)) this.faults.push(`${mark} has left`);
      }
    };
    chat.subscribe(check);
    check();
  }

  async #take(step: any): Promise<void> {
    const { chat, gate } = this.app;
    if (step.name === "propose") {
      const controller = new AbortController();
      const context = { denials: [...this.#denials.values()], marks: [...this.#marks] };
      const calls = step.calls.map((call: object) => ({ ...call, context }));
      const results = chat.run(calls, { signal: controller.signal, unattended: step.unattended });
      this.turns.push({
        ids: calls.map(({ id }: any) => id),
        abort: () => controller.abort(),
        results,
      });
    } else if (step.name === "answer") {
      const cards = [...chat.cards(), ...chat.pending()];
      const card = cards[step.card % cards.length];
      if (!card?.choices.includes(step.answer)) return;
      const without = step.takeOut && card.kind === "plan" ? [card.calls[0]!.number] : [];
      for (const { number, arguments: args } of card.calls) {
        if (!["allow", "always"].includes(step.answer) || without.includes(number)) continue;
        if (card.kind === "result") this.released.add(number);
        else this.allowed.set(number, structuredClone(args));
      }
      this.#underWay.push(chat.answer(card.id, step.answer, { without }));
    } else if (step.name === "setPower") {
      if (step.answer !== "deny") this.#denials.delete(step.power);
      await gate.settings.setPower(step.power, step.answer);
      if (step.answer === "deny") this.#denials.set(step.power, Symbol());
    } else if (step.name === "reopen") {
      await this.app.reopen();
      this.#watchMarks();
    } else if (step.name === "finishTools") {
      this.#work.open();
      this.#work = latch();
    } else if (step.name === "abort") this.turns.at(-1 - step.turn)?.abort();
    else if (step.name === "say") this.#underWay.push(chat.userMessage("Mail ada@example.com"));
    else if (step.name === "mark") this.#underWay.push(chat.addMarks([step.mark]));
    else this.#underWay.push(gate.settings.setMode(`tool${step.tool}`, step.mode));
  }

  /** Gives every card one answer from now on, until the returned function is called. */
  #answerAll(answer: "later" | "deny"): () => void {
    const { chat } = this.app;
    const respond = () => {
      for (const card of [...chat.cards(), ...chat.pending()])
        if (card.choices.includes(answer)) this.#underWay.push(chat.answer(card.id, answer));
    };
    respond();
    return chat.subscribe(respond);
  }

  async play(): Promise<void> {
    const { allowed, protection, duration, scanning, steps } = this.#story;
    const { settings } = (await this.app.open()).gate;
    await Promise.all([
      ...allowed.map((power) => settings.setPower(power, "allow")),
      settings.setProtection(protection),
      settings.setApprovalDuration(duration),
      settings.setInjectionCheck(scanning),
    ]);
    this.#watchMarks();
    for (const step of steps as any[]) {
      await this.#take(step);
      if (step.pause === 1) await tick();
      // Taking the late results waits its turn in the log, so earlier steps get further.
      if (step.pause > 1) await tick().then(() => this.app.chat.takeLateResults());
    }

    // Every caller must come back although the person decides nothing more.
    this.#work.open();
    const stop = this.#answerAll("later");
    await Promise.all([...this.turns.map(({ results }) => results), ...this.#underWay]);
    await Promise.all(this.#underWay);
    stop();
    this.#answerAll("deny");
    await until(this.app.chat, () => this.app.chat.calls().length === 0);
    await Promise.all(this.#underWay);
  }
}

async function checkInvariants(story: Story): Promise<string[]> {
  const stage = new Stage(story);
  await stage.play();
  const { chat, gate } = stage.app;
  const events = await chat.events();
  const { state, calls } = rebuild(events);
  expect(stage.faults).toEqual([]);
  expect(audit(events)).toEqual([]);
  expect([state.seen, state.calls, state.late.map(({ result }) => result)]).toEqual([
    chat.seen(),
    chat.calls(),
    chat.lateResults().map(({ result }) => result),
  ]);
  expect(replay(events).grants).toEqual(gate.settings.grants());

  // No power is denied at a start, and one call is started once between two messages.
  let folded = NEW_CONVERSATION;
  const started = new Set<string>();
  const proposedAt = new Map<number, number>();
  for (const event of events) {
    folded = fold(folded, [event]);
    if (event.type === "call.proposed") proposedAt.set(event.call, folded.messages);
    if (event.type !== "call.started") continue;
    const { id, name, arguments: args, record } = calls[event.call - 1]!;
    expect(record?.powers.map((power) => folded.settings.powers[power])).not.toContain("deny");
    const key = JSON.stringify([proposedAt.get(event.call), id, name, args]);
    expect(started).not.toContain(key);
    started.add(key);
  }

  // Each call has one final result, which is true about whether the tool ran.
  for (const { number, result } of calls) {
    const endings = events.filter(
      (event: any) =>
        event.call === number &&
        (["call.refused", "call.finished"].includes(event.type) || event.answer === "deny"),
    );
    expect(endings).toHaveLength(1);
    expect(RAN.includes(codeOf(result!))).toBe(stage.ran.has(number));
    if (story.scanning && JSON.stringify(result).includes(INJECTION))
      expect(stage.released).toContain(number);
  }
  for (const { ids, results } of stage.turns) {
    expect((await results).map(({ callId }) => callId)).toEqual(ids);
    for (const result of (await results).filter(({ ok }) => ok))
      expect(calls.map((call) => call.result)).toContainEqual(result);
  }
  await gate.close();
  return calls.map((call) => call.state);
}

test("no interleaving of calls, answers, messages, aborts and reloads breaks an invariant", {
  timeout: 3_600_000,
}, async () => {
  const reached = new Set<string>();
  const holds = fc.asyncProperty(anyStory, async (story) => {
    for (const state of await checkInvariants(story)) reached.add(state);
  });
  await fc.assert(holds, { ...seeded(100), timeout: 20_000, endOnFailure: true });
  // The stories are worth telling only if they end in many ways.
  expect([...reached]).toEqual(
    expect.arrayContaining(["succeeded", "declined", "cancelled", "denied", "effectUnknown"]),
  );
});
