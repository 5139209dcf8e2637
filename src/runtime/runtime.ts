import type { Conversation } from "../api.ts";
import { Journal } from "../log/journal.ts";
import { ConversationLog, streamName } from "./conversation-log.ts";
import { Driver } from "./driver.ts";
import type { Host } from "./host.ts";
import { Session } from "./session.ts";
import type { SettingsLog } from "./settings-log.ts";

interface Open {
  session: Session;
  driver: Driver;
  lingers?: boolean;
}

export interface RuntimeHooks {
  conversation(id: string): Conversation;
  erased(id: string): void;
}

/** All that exists only while the log is unlocked: its keys, the settings and the open sessions. */
export class Runtime {
  readonly host: Host;
  readonly master: CryptoKey;
  readonly settings: SettingsLog;
  readonly journal: Journal;
  readonly #hooks: RuntimeHooks;
  readonly #opening = new Map<string, Promise<Open>>();
  readonly #loading = new Map<string, { stale: boolean }>();
  readonly #open = new Map<string, Open>();
  readonly #stopping = new Set<Open>();

  constructor(host: Host, master: CryptoKey, settings: SettingsLog, hooks: RuntimeHooks) {
    this.host = host;
    this.master = master;
    this.settings = settings;
    this.journal = new Journal(host.connection, settings, host.now);
    this.#hooks = hooks;
    settings.erasures.subscribe(() => this.#dropErased());
  }

  /** Opens a conversation, and keeps it open until `close`. */
  async session(id: string): Promise<Session> {
    const open = await this.#opened(id, false);
    open.lingers = false;
    return open.session;
  }

  #opened(id: string, lingers: boolean): Promise<Open> {
    let opening = this.#opening.get(id);
    if (!opening) {
      opening = this.#load(id, lingers);
      this.#opening.set(id, opening);
      opening.catch(() => this.#opening.delete(id));
    }
    return opening;
  }

  isOpen(id: string): boolean {
    return this.#opening.has(id);
  }

  /** Another tab has appended to these streams. */
  notice(streams: readonly string[]): void {
    for (const [id, loading] of this.#loading) loading.stale ||= streams.includes(streamName(id));
    const logs = [...this.#open.values()].map(({ session }) => session.log);
    const stale = [this.settings, ...logs].filter(({ stream }) => streams.includes(stream.name));
    if (stale.length > 0) this.journal.refresh(...stale).catch(this.host.report);
  }

  /** A parent that is closed lingers for as long as a child may hand marks back to it. */
  async close(id: string): Promise<void> {
    const open = this.#open.get(id);
    if (!open) return;
    open.lingers = [...this.#open.values()].some(({ session }) => session.parent === open.session);
    if (open.lingers) return;
    await this.#stop(id, open, "closed");
    const parentId = open.session.parent?.log.id;
    if (parentId !== undefined && this.#open.get(parentId)?.lingers) await this.close(parentId);
  }

  async stop(why: "locked" | "closed"): Promise<void> {
    const stopAll = (): Promise<void>[] =>
      [...this.#open].map(([id, open]) => this.#stop(id, open, why));
    const loading = [...this.#opening.values()];
    const stopping = [...this.#stopping].map(({ driver }) => driver.stop(why));
    stopping.push(...stopAll());
    await Promise.allSettled(loading);
    await Promise.all([...stopping, ...stopAll()]);
    await this.journal.idle();
  }

  async #stop(id: string, open: Open, why: "locked" | "closed"): Promise<void> {
    this.#open.delete(id);
    this.#opening.delete(id);
    this.#stopping.add(open);
    await open.driver.stop(why);
    this.#stopping.delete(open);
  }

  async #load(id: string, lingers: boolean): Promise<Open> {
    const { host, journal, settings } = this;
    // What other tabs do while this one reads is made up for afterwards.
    const loading = { stale: false };
    this.#loading.set(id, loading);
    const [log] = await Promise.all([
      ConversationLog.open(host, this.master, settings, id),
      journal.refresh(settings),
    ]);
    const parentId = log.state.parent;
    const parentExists =
      parentId !== undefined && (await host.connection.key(streamName(parentId)));
    const parent = parentExists ? (await this.#opened(parentId, true)).session : undefined;
    this.#loading.delete(id);
    if (log.erased) return log.stop().then(() => this.#load(id, lingers));
    const session = new Session({
      host,
      journal,
      settings,
      log,
      parent,
      reopened: (otherId) => this.#open.get(otherId)?.session,
      conversation: () => this.#hooks.conversation(id),
    });
    const open = { session, driver: new Driver(session), lingers };
    this.#open.set(id, open);
    log.snapshotIfDue();
    if (loading.stale) journal.refresh(log).catch(host.report);
    await open.driver.start();
    return open;
  }

  #dropErased(): void {
    for (const [id, open] of this.#open) {
      if (!open.session.log.erased) continue;
      this.#hooks.erased(id);
      this.#stop(id, open, "closed");
    }
  }
}
