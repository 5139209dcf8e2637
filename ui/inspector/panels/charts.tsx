import { type ReactNode, useState } from "react";
import { callMachine } from "../../../machines/call-machine.ts";
import { conversationMachine } from "../../../machines/conversation-machine.ts";
import type { ConversationState } from "../../../machines/conversation-state.ts";
import { type VaultState, vaultMachine } from "../../../machines/vault-machine.ts";
import { Statechart } from "../chart/statechart.tsx";
import { traceOfCall, traceOfSnapshot } from "../chart/trace.ts";
import { conversationSnapshot } from "../model/actors.ts";
import type { Lane } from "../model/recording.ts";
import { callName } from "../model/words.ts";
import { type PanelProps, Tabs } from "../parts.tsx";

const TABS = { call: "Call", conversation: "Conversation", vault: "Vault" };

interface ChartsProps extends PanelProps {
  lane: Lane | undefined;
  state: ConversationState;
  vault: VaultState | undefined;
}

export function Charts({ recording, position, lane, state, vault }: ChartsProps): ReactNode {
  const [chosen, choose] = useState<keyof typeof TABS>("call");
  const { caption, ...chart } = {
    call: () => ({
      machine: callMachine,
      trace: traceOfCall(recording, lane, position),
      caption: lane ? callName(lane.call) : "No call yet",
    }),
    conversation: () => ({
      machine: conversationMachine,
      trace: traceOfSnapshot(conversationSnapshot(state)),
      caption: "Parallel regions",
    }),
    vault: () => ({
      machine: vaultMachine,
      trace: traceOfSnapshot(vault && vaultMachine.resolveState({ value: vault })),
      caption: vault ? "As it is now" : "Not recorded in a log",
    }),
  }[chosen]();
  return (
    <section className="tgi-pane tgi-charts" aria-label="Charts">
      <div className="tgi-bar">
        <Tabs label="Machine" tabs={TABS} chosen={chosen} choose={choose} />
        <code className="tgi-name">{caption}</code>
      </div>
      <Statechart key={chosen} {...chart} />
    </section>
  );
}
