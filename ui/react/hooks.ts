import { useSelector } from "@xstate/react";
import { useCallback, useMemo, useSyncExternalStore } from "react";
import type { Settings } from "../../catalog/settings.ts";
import type { Seen } from "../../catalog/taint.ts";
import type { Call } from "../../machines/call.ts";
import type { Card } from "../../machines/cards.ts";
import type { VaultState } from "../../machines/vault-machine.ts";
import type { Conversation, LateResult, RegisteredTool, Unsubscribe } from "../../src/api.ts";
import type { ModelStatus } from "../../src/scanner-port.ts";
import type { CallKey } from "./calls/call-history.ts";
import { useCallHistory, useConversation, useGate } from "./provider.tsx";

const NONE: readonly never[] = [];

/** On a server, and while hydrating, the value is `fallback`: the log lives in the browser. */
function useSource<Source extends { subscribe(listener: () => void): Unsubscribe }, Value>(
  source: Source | undefined,
  read: (source: Source) => Value,
  fallback: Value,
): Value {
  const subscribe = useCallback(
    (listener: () => void) => source?.subscribe(listener) ?? (() => {}),
    [source],
  );
  return useSyncExternalStore(
    subscribe,
    () => (source ? read(source) : fallback),
    () => fallback,
  );
}

/** Reads the conversation, or gives `fallback` while it is missing, locked or erased. */
export function useOpenConversation<Value>(
  read: (chat: Conversation) => Value,
  fallback: Value,
): Value {
  return useSource(useConversation(), (chat) => (chat.isOpen() ? read(chat) : fallback), fallback);
}

/** The line of cards, the one to show first. */
export function useCards(): readonly Card[] {
  return useOpenConversation((chat) => chat.cards(), NONE);
}

export function usePending(): readonly Card[] {
  return useOpenConversation((chat) => chat.pending(), NONE);
}

/** Results that no model turn was waiting for. Take them with `chat.takeLateResults()`. */
export function useLateResults(): readonly LateResult[] {
  return useOpenConversation((chat) => chat.lateResults(), NONE);
}

/** Undefined while the conversation is missing, locked or erased. */
export function useSeen(): Seen | undefined {
  return useOpenConversation<Seen | undefined>((chat) => chat.seen(), undefined);
}

/** One call, by number or id. The component renders again only when this call changes. */
export function useCall(key: CallKey): Call | undefined {
  const history = useCallHistory();
  const source = useMemo(
    () => history && { subscribe: (listener: () => void) => history.subscribe(listener, key) },
    [history, key],
  );
  return useSource(source, () => history?.get(key), undefined);
}

/** The numbers of all calls, finished ones included, in order. */
export function useCallNumbers(): readonly number[] {
  return useSource(useCallHistory(), (history) => history.numbers(), NONE);
}

/** The settings, or a part of them: then only a change to that part renders again. */
export function useSettings<Part = Settings>(
  select: (settings: Settings) => Part = (settings) => settings as Part,
  isEqual?: (a: Part, b: Part) => boolean,
): Part {
  const { settings } = useGate();
  const source = useMemo(
    () => ({
      getSnapshot: settings.get,
      subscribe: (observer: unknown) => ({
        unsubscribe: settings.subscribe((observer as { next(): void }).next),
      }),
    }),
    [settings],
  );
  return useSelector(source, select, isEqual);
}

export function useTools(): readonly RegisteredTool[] {
  return useSource(useGate().tools, (tools) => tools.list(), NONE);
}

export function useVault(): { state: VaultState; locked: boolean } {
  const { vault } = useGate();
  const state = useSyncExternalStore(vault.subscribe, vault.state, vault.state);
  return { state, locked: vault.isLocked() };
}

/** Undefined when the gate has no scanner, or its scanner needs no download. */
export function useModelStatus(): ModelStatus | undefined {
  const model = useGate().scanner?.model;
  return useSource<NonNullable<typeof model>, ModelStatus | undefined>(
    model,
    (source) => source.status(),
    undefined,
  );
}
