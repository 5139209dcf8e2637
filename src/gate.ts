import { GateError, messageOf } from "../catalog/errors.ts";
import type { ConversationOptions, Gate, GateOptions } from "./api.ts";
import { createHandle, type Handle } from "./conversation.ts";
import { Emitter } from "./emitter.ts";
import { expect, expectText } from "./input.ts";
import { indexedDbStore } from "./log/indexed-db-store.ts";
import { createRegistry } from "./registry.ts";
import {
  applyRetention,
  erase,
  exportLog,
  listConversations,
  parseImport,
  recordImport,
} from "./runtime/archive.ts";
import type { Host } from "./runtime/host.ts";
import { Runtime } from "./runtime/runtime.ts";
import type { Session } from "./runtime/session.ts";
import { SettingsLog } from "./runtime/settings-log.ts";
import { createSettings } from "./settings.ts";
import { createVault, lockedError, type VaultControl } from "./vault.ts";

const DAY_MS = 86_400_000;

function reporterOf({ onError = console.error }: GateOptions): Host["report"] {
  const errors = new Emitter<GateError>();
  errors.subscribe(onError);
  return (cause) =>
    errors.emit(
      cause instanceof GateError
        ? cause
        : new GateError("STORE_FAILED", messageOf(cause), { cause }),
    );
}

/** Opens the log and returns the gate. With a passphrase set, it starts locked. */
export async function createGate(options: GateOptions = {}): Promise<Gate> {
  for (const name of ["cardLifetimeMs", "timeoutMs", "checkTimeoutMs", "scanTimeoutMs"] as const) {
    const value = options[name];
    expect(
      value === undefined || (Number.isFinite(value) && value > 0),
      `${name} must be a finite number above zero.`,
    );
  }
  if (!globalThis.crypto?.subtle) {
    throw new GateError(
      "STORE_UNAVAILABLE",
      "The log is encrypted with WebCrypto, which needs https or localhost.",
    );
  }
  const handles = new Map<string, Handle>();
  const settingsChanges = new Emitter();
  /** Runtimes that were locked while tools were running. */
  const draining = new Set<Runtime>();
  /** Streams that grew while there was no runtime to tell, perhaps after an unlock had read them. */
  const unheard = new Set<string>();
  let current: Runtime | undefined;
  let control: VaultControl | undefined;
  let closed: Promise<void> | undefined;

  const report = reporterOf(options);
  const tools = createRegistry(options.tools ?? [], () => settings.get());
  const settings = createSettings({
    tools,
    current: () => current,
    runtime,
    subscribe: settingsChanges.subscribe,
  });
  const connection = await (options.store ?? indexedDbStore()).connect({
    fault: report,
    notice(notice) {
      if (notice.type === "appended") hear(notice.streams);
      else if (notice.type === "yield") current?.journal.yieldTo(notice.owner);
      else if (!closed) control?.notice(notice).catch(report);
    },
  });
  const host: Host = {
    scanner: options.scanner,
    inspect: options.inspect,
    timeoutMs: options.timeoutMs,
    cardLifetimeMs: options.cardLifetimeMs ?? DAY_MS,
    checkTimeoutMs: options.checkTimeoutMs ?? 10_000,
    scanTimeoutMs: options.scanTimeoutMs ?? 60_000,
    now: options.now ?? (() => Date.now()),
    tools,
    connection,
    report,
  };

  function hear(streams: readonly string[]): void {
    if (current) current.notice(streams);
    else for (const stream of streams) unheard.add(stream);
  }

  function assertNotClosed(): void {
    if (closed) throw new GateError("CLOSED", "The gate is closed.");
  }

  function runtime(): Runtime {
    assertNotClosed();
    if (!current) throw lockedError();
    return current;
  }

  /** Nothing that was read is handed out if the lock fell meanwhile. */
  async function read<Result>(reader: (runtime: Runtime) => Promise<Result>): Promise<Result> {
    const result = await reader(runtime());
    runtime();
    return result;
  }

  function handleOf(id: string): Handle {
    const handle =
      handles.get(id) ?? createHandle(id, { gate, open: openHandle, close: closeHandle });
    handles.set(id, handle);
    return handle;
  }

  async function openHandle(id: string, { unattended }: ConversationOptions = {}): Promise<Handle> {
    assertNotClosed();
    expectText(id, "A conversation id");
    const opener = current;
    const session = await opener?.session(id);
    assertNotClosed();
    if (opener !== current || session?.ending) return openHandle(id, { unattended });
    const handle = handleOf(id);
    if (unattended !== undefined) handle.options.unattended = unattended;
    handle.attach(session);
    return handle;
  }

  function dropHandle(id: string): void {
    handles.get(id)?.end();
    handles.delete(id);
  }

  async function closeHandle(id: string): Promise<void> {
    dropHandle(id);
    await current?.close(id);
  }

  /** Lends sessions, and closes those again that the app does not have open. */
  async function withSessions<Result>(
    ids: string[],
    use: (sessions: Session[], runtime: Runtime) => Promise<Result>,
  ): Promise<Result> {
    for (const id of ids) expectText(id, "A conversation id");
    const lender = runtime();
    try {
      return await use(await Promise.all(ids.map((id) => lender.session(id))), lender);
    } finally {
      await Promise.all(ids.map((id) => handles.has(id) || lender.close(id)));
    }
  }

  async function unlock(master: CryptoKey): Promise<void> {
    const hooks = { conversation: (id: string) => handleOf(id).conversation, erased: dropHandle };
    const opened = new Runtime(host, master, await SettingsLog.open(host, master), hooks);
    const sessions = new Map<string, Session>();
    try {
      // The map's iterator also reaches conversations that are opened meanwhile.
      for (const id of handles.keys()) sessions.set(id, await opened.session(id));
      assertNotClosed();
    } catch (error) {
      await opened.stop("closed");
      throw error;
    }
    current = opened;
    opened.notice([...unheard]);
    unheard.clear();
    let { autoLockMinutes } = settings.get();
    opened.settings.changes.subscribe(() => {
      if (autoLockMinutes !== settings.get().autoLockMinutes) gate.vault.touch();
      ({ autoLockMinutes } = settings.get());
      settingsChanges.emit();
    });
    for (const [id, session] of sessions) {
      const handle = handles.get(id);
      if (handle) handle.attach(session);
      else opened.close(id);
    }
    settingsChanges.emit();
    await applyRetention(opened).catch(report);
  }

  async function lock(): Promise<void> {
    const locked = current as Runtime;
    current = undefined;
    draining.add(locked);
    const drained = locked.stop("locked");
    for (const handle of handles.values()) handle.attach(undefined);
    settingsChanges.emit();
    await drained;
    draining.delete(locked);
  }

  async function close(): Promise<void> {
    const runtimes = [...draining, ...(current ? [current] : [])];
    current = undefined;
    control?.stop();
    const stopped = runtimes.map((each) => each.stop("closed"));
    for (const id of [...handles.keys()]) dropHandle(id);
    await Promise.all(stopped);
    connection.close();
  }

  control = createVault(
    connection,
    { open: unlock, shut: lock, autoLockMinutes: () => settings.get().autoLockMinutes },
    options.inspect,
  );

  const gate: Gate = {
    tools,
    settings,
    vault: control.vault,
    scanner: options.scanner,
    conversation: async (id, conversationOptions) =>
      (await openHandle(id, conversationOptions)).conversation,
    conversations: () => read(listConversations),
    export: (id, { redact = false } = {}) =>
      read(() => withSessions([id], ([session]) => exportLog(session as Session, redact))),
    async import(text, { id } = {}) {
      runtime();
      const logs = parseImport(text, id);
      const ids = logs.map((log) => log.id);
      await withSessions(ids, (sessions, { journal }) =>
        journal.commit((tx) => {
          for (const [index, { events }] of logs.entries())
            recordImport(tx, sessions[index] as Session, events);
        }),
      );
      return ids;
    },
    async erase(id) {
      expectText(id, "A conversation id");
      await erase(runtime(), [id]);
    },
    close: () => (closed ??= close()),
  };

  try {
    await control.start();
  } catch (error) {
    await gate.close();
    throw error;
  }
  return gate;
}
