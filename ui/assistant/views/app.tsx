import { type ReactNode, useEffect } from "react";
import type { Gate } from "toolgate";
import { GateProvider, SettingsPanel, Unlocked, useGate, useVault } from "toolgate/react";
import { dropErasedTranscripts } from "../chat/transcript.ts";
import { database, type Thread } from "../database.ts";
import { ChatView } from "./chat-view.tsx";
import { HomeView } from "./home-view.tsx";
import { ModelSettings } from "./model-settings.tsx";
import { Page } from "./page.tsx";
import { useRoute } from "./route.ts";
import { Sidebar } from "./sidebar.tsx";
import { STRINGS } from "./strings.ts";
import { ThingsView } from "./things-view.tsx";
import { useLive } from "./use-live.ts";

const MODEL_TAB = { id: "model", label: "Model", content: <ModelSettings /> };

const readThreads = (): Promise<Thread[]> =>
  database.threads.orderBy("startedAt").reverse().toArray();

function SettingsView({ tab, threads }: { tab?: string; threads: Thread[] }): ReactNode {
  const gate = useGate();
  return (
    <Page title="Settings">
      <div className="scroller">
        <div className="column settings">
          <SettingsPanel
            key={tab}
            tabs={[MODEL_TAB]}
            defaultTab={tab}
            conversationName={(id) => threads.find((thread) => thread.id === id)?.title}
            onErased={() => dropErasedTranscripts(gate)}
          />
        </div>
      </div>
    </Page>
  );
}

function Views({ threads }: { threads: Thread[] }): ReactNode {
  const [page, detail] = useRoute();
  const thread = threads.find(({ id }) => id === detail);
  const views: Record<string, ReactNode> = {
    chat: thread && <ChatView key={thread.id} thread={thread} />,
    things: <ThingsView />,
    settings: <SettingsView tab={detail} threads={threads} />,
  };
  return (
    <div className="app">
      <Sidebar threads={threads} />
      {views[page ?? ""] ?? <HomeView />}
    </div>
  );
}

function Workspace(): ReactNode {
  const gate = useGate();
  const threads = useLive(readThreads);
  // The gate applies the retention setting whenever it opens.
  useEffect(() => void dropErasedTranscripts(gate), [gate]);
  return threads && <Views threads={threads} />;
}

function Screen(): ReactNode {
  if (!useVault().locked) return <Workspace />;
  return (
    <main className="locked">
      <h1 className="tg-unseen">toolgate assistant</h1>
      <Unlocked />
    </main>
  );
}

export function App({ gate }: { gate: Gate }): ReactNode {
  return (
    <GateProvider gate={gate} strings={STRINGS}>
      <Screen />
    </GateProvider>
  );
}
