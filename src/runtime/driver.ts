import { failure } from "../../catalog/codes.ts";
import { type Call, isOnScreen, isPending, resultSoFar } from "../../machines/call.ts";
import { expireCards } from "./answers.ts";
import { startTimer } from "./deadline.ts";
import { execute, settleCrashed } from "./execution.ts";
import { isNextStep, lookAgain, resumeAllowed } from "./recheck.ts";
import type { Session, Start } from "./session.ts";

/** Watches a session's call actors, and performs the effect that each one's state calls for. */
export class Driver {
  readonly #session: Session;
  readonly #running = new Set<AbortController>();
  readonly #stopped = new AbortController();
  /** The effect under way for a call. */
  readonly #effects = new Map<number, Promise<void>>();
  /** Allowed calls whose start could not be stored. Their callers were told that they did not run. */
  readonly #unstarted = new Set<number>();
  readonly #watchedOwners = new Set<string>();
  #expiry: { at: number; cancel(): void } | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Settles what a crash or a passed deadline left behind, then follows the log. */
  async start(): Promise<void> {
    const session = this.#session;
    const { connection, report } = session.host;

    if (session.log.unrecordedDamage)
      await session.recordDamage(session.log.unrecordedDamage).catch(report);
    const owners = new Set(session.log.state.calls.filter(isUnderWay).map((call) => call.owner));
    for (const owner of owners)
      if (!(await connection.isHeld(owner))) await this.#recover(owner).catch(report);
    await expireCards(session).catch(report);
    for (const cause of [session.log.changes, session.resent]) cause.subscribe(() => this.#react());
    this.#react();
  }

  /** Resolves once running tools have stored their outcomes. Closing aborts them; locking waits. */
  async stop(why: "locked" | "closed"): Promise<void> {
    const session = this.#session;
    session.ending ??= why;
    this.#stopped.abort();
    this.#expiry?.cancel();
    const locks = this.#effects.size > 0 ? [session.alive, session.leave()] : [session.alive];
    const held = Promise.allSettled(locks);
    if (why === "closed") {
      for (const tool of this.#running)
        tool.abort(new DOMException("the conversation was closed", "AbortError"));
    }
    do {
      await session.journal.idle();
      for (const call of session.log.state.calls)
        if (!this.#effects.has(call.number) && !this.#isMine(call)) session.release(call);
      await Promise.all(this.#effects.values());
    } while (this.#effects.size > 0);
    for (const call of session.log.state.calls) session.release(call);
    await session.journal.idle();
    await session.log.stop();
    for (const lock of await held) if (lock.status === "fulfilled") lock.value();
  }

  #isMine(call: Call): boolean {
    return isUnderWay(call) && call.owner === this.#session.owner;
  }

  #react(): void {
    const session = this.#session;
    const { state } = session.log;
    let nextExpiry = Infinity;
    for (const call of state.calls) {
      if (isOnScreen(call) || isPending(call))
        nextExpiry = Math.min(nextExpiry, call.expiresAt as number);
      else if (!this.#isMine(call)) this.#watch(call.owner);
      else if (!this.#effects.has(call.number)) this.#advance(call);
    }
    if (session.ending || nextExpiry === (this.#expiry?.at ?? Infinity)) return;
    this.#expiry?.cancel();
    this.#expiry =
      nextExpiry === Infinity
        ? undefined
        : {
            at: nextExpiry,
            cancel: startTimer(nextExpiry - session.host.now(), () => this.#expire()),
          };
  }

  #advance(call: Call): void {
    const session = this.#session;
    const { number } = call;
    if (session.log.stateOfCall(number) === "executing") {
      const start = session.starts.get(number);
      session.starts.delete(number);
      // Without a start, the tool has run here and its outcome could not be stored.
      const effect = start ? () => this.#execute(call, start) : () => settleCrashed(session, call);
      this.#perform(call, effect);
    } else if (this.#unstarted.has(number)) {
      this.#perform(call, () => this.#cancel(call, false));
    } else if (isNextStep(session.log.state, call)) {
      this.#perform(call, () => this.#recheck(call));
    }
  }

  /** A failure is retried only once the log moves or a call is resent, so a full disk causes no spin. */
  #perform(call: Call, effect: () => Promise<unknown>): void {
    const done = Promise.resolve()
      .then(effect)
      .then(
        () => {
          this.#effects.delete(call.number);
          this.#react();
        },
        (error) => {
          this.#effects.delete(call.number);
          this.#session.host.report(error);
          this.#giveUp(call);
        },
      );
    this.#effects.set(call.number, done);
  }

  #execute(call: Call, start: Start): Promise<void> {
    const closing = new AbortController();
    this.#running.add(closing);
    return execute(this.#session, call, start, closing).finally(() =>
      this.#running.delete(closing),
    );
  }

  async #recheck(call: Call): Promise<void> {
    const found = await lookAgain(this.#session, call);
    await this.#session.commit((draft) => resumeAllowed(this.#session, draft, call.number, found));
  }

  /** The log cannot be written, so the callers are told the truth without it. */
  #giveUp(failed: Call): void {
    const session = this.#session;
    const result =
      failed.state === "recheck"
        ? failure(failed.id, "TALOS_DB_WRITE_FAILED")
        : resultSoFar(failed);
    for (const call of session.log.state.calls) {
      const laterStep = failed.plan && call.plan === failed.plan && call.state === "recheck";
      if (call.number !== failed.number && !laterStep) continue;
      if (call.state === "recheck") this.#unstarted.add(call.number);
      session.release(
        call,
        call.number === failed.number ? result : failure(call.id, "TALOS_TOOL_CANCELLED"),
      );
    }
    session.givenUp.emit(failed.number);
  }

  #cancel({ number }: Call, late: boolean): Promise<void> {
    return this.#session.commit((draft) => {
      const call = draft.call(number);
      if (call?.state === "recheck") draft.end(call, late);
    });
  }

  #watch(owner: string): void {
    if (this.#watchedOwners.has(owner) || this.#session.ending) return;
    this.#watchedOwners.add(owner);
    const { connection, report } = this.#session.host;
    connection
      .whenGone(owner, this.#stopped.signal)
      .then(() => this.#recover(owner))
      .then(
        () => {
          this.#watchedOwners.delete(owner);
          // An answer given while the owner still lived may have landed meanwhile.
          if (this.#leftBy(owner).length > 0) this.#watch(owner);
        },
        (error) => {
          this.#watchedOwners.delete(owner);
          report(error);
          for (const call of this.#leftBy(owner)) this.#giveUp(call);
        },
      );
  }

  #leftBy(owner: string): Call[] {
    return this.#session.log.state.calls.filter((call) => call.owner === owner && isUnderWay(call));
  }

  /** What a dead owner started is settled, and what it had yet to start is cancelled. */
  async #recover(owner: string): Promise<void> {
    const session = this.#session;
    await session.journal.refresh(session.log);
    await Promise.all(
      this.#leftBy(owner).map((call) =>
        call.state === "executing"
          ? settleCrashed(session, call)
          : this.#cancel(call, session.isUnawaited(call.number)),
      ),
    );
  }

  #expire(): void {
    this.#expiry = undefined;
    expireCards(this.#session).then(() => this.#react(), this.#session.host.report);
  }
}

function isUnderWay({ state }: Call): boolean {
  return state === "executing" || state === "recheck";
}
