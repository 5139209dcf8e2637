import { createContext, type ReactNode, useContext, useEffect, useMemo } from "react";
import type { Conversation, Gate } from "../../src/api.ts";
import { CallHistory } from "./calls/call-history.ts";
import { DEFAULT_STRINGS, type StringOverrides, type Strings, withOverrides } from "./strings.ts";

const GateContext = createContext<Gate | undefined>(undefined);
const HistoryContext = createContext<CallHistory | undefined>(undefined);
const StringsContext = createContext(DEFAULT_STRINGS);
export const ArmingContext = createContext(600);

export interface GateProviderProps {
  gate: Gate;
  /** The conversation whose cards and calls are shown. The settings need none. */
  conversation?: Conversation;
  /** Keep it the same object between renders, or everything renders again. */
  strings?: StringOverrides;
  /** How long a card that has just appeared or changed ignores clicks. Default: 600. */
  armingMs?: number;
  children?: ReactNode;
}

/** One inside another, such as one for each conversation, keeps its `strings` and `armingMs`. */
export function GateProvider({
  gate,
  conversation,
  strings,
  armingMs,
  children,
}: GateProviderProps): ReactNode {
  const outerWords = useStrings();
  const outerArmingMs = useContext(ArmingContext);
  const words = useMemo(() => withOverrides(outerWords, strings), [outerWords, strings]);
  const history = useMemo(() => conversation && new CallHistory(conversation), [conversation]);
  useEffect(() => history?.connect(), [history]);
  return (
    <GateContext value={gate}>
      <HistoryContext value={history}>
        <StringsContext value={words}>
          <ArmingContext value={armingMs ?? outerArmingMs}>{children}</ArmingContext>
        </StringsContext>
      </HistoryContext>
    </GateContext>
  );
}

export function useGate(): Gate {
  const gate = useContext(GateContext);
  if (!gate) throw new Error("This toolgate component needs a <GateProvider> above it.");
  return gate;
}

export function useCallHistory(): CallHistory | undefined {
  useGate();
  return useContext(HistoryContext);
}

/** Undefined while the provider has none. */
export function useConversation(): Conversation | undefined {
  return useCallHistory()?.conversation;
}

export function useStrings(): Strings {
  return useContext(StringsContext);
}
