import {
  lazy,
  memo,
  type ReactNode,
  Suspense,
  useEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import {
  CallStatus,
  Consent,
  GateProvider,
  LongList,
  SeenIndicator,
  useCards,
  useGate,
} from "toolgate/react";
import { Session } from "../chat/session.ts";
import type { Entry } from "../chat/transcript.ts";
import type { Thread } from "../database.ts";
import { Composer } from "./composer.tsx";
import { Glyph } from "./glyph.tsx";
import { ModelNote } from "./model-note.tsx";
import { Page } from "./page.tsx";

const InspectorPanel = lazy(() => import("./inspector-panel.tsx"));

/** Plain text on purpose: a rendered link or picture would be a way out that passes no gate. */
function Said({ by, text }: { by: "user" | "assistant"; text: string }): ReactNode {
  return (
    <p className="said" data-by={by} dir="auto">
      <span className="tg-unseen">{by === "user" ? "You: " : "Assistant: "}</span>
      {text}
    </p>
  );
}

function renderEntry(entry: Entry): ReactNode {
  if (entry.kind === "call") return <CallStatus key={entry.key} call={entry.callId} />;
  return <Said key={entry.key} by={entry.kind} text={entry.text} />;
}

const Entries = memo(LongList<Entry>);

function Messages({ session }: { session: Session }): ReactNode {
  const { entries, streaming, replies, error } = useSyncExternalStore(
    session.subscribe,
    session.getState,
  );
  const cardId = useCards()[0]?.id;
  const scroller = useRef<HTMLElement>(null);
  const consent = useRef<HTMLDivElement>(null);
  const last = entries.at(-1);

  // A card taller than the window shows from its top, so that it is read before its buttons.
  useEffect(() => {
    if (cardId) consent.current?.lastElementChild?.scrollIntoView({ block: "start" });
  }, [cardId]);

  function send(text: string): Promise<void> {
    scroller.current?.scrollTo({ top: 0 });
    return session.send(text);
  }

  return (
    <div className="chat">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} className="scroller from-end" aria-label="Messages" tabIndex={0}>
        <div className="column thread">
          <Entries items={entries} renderItem={renderEntry} />
          {streaming && <Said by="assistant" text={streaming} />}
          {replies > 0 && !streaming && !cardId && <p className="thinking" aria-hidden="true" />}
          <div ref={consent}>
            <Consent />
          </div>
          {error && (
            <div className="problem">
              <p role="alert">The model could not answer. {error}</p>
              <button type="button" className="tg-button" onClick={() => session.retry()}>
                Try again
              </button>
            </div>
          )}
        </div>
      </section>
      <p className="tg-unseen" aria-live="polite">
        {replies === 0 && last?.kind === "assistant" && `Reply: ${last.text}`}
      </p>
      <Composer
        placeholder="Reply"
        note={
          session.thread.guide ? (
            "The model is scripted. Tools, cards and log are real."
          ) : (
            <ModelNote />
          )
        }
        canSend={replies === 0 || cardId !== undefined}
        onSend={send}
        onStop={replies > 0 ? () => session.stop() : undefined}
      />
    </div>
  );
}

export function ChatView({ thread }: { thread: Thread }): ReactNode {
  const gate = useGate();
  const [opened, setOpened] = useState<Session | Error>();
  const [inspecting, setInspecting] = useState(false);
  useEffect(() => void Session.open(gate, thread).then(setOpened, setOpened), [gate, thread]);
  const session = opened instanceof Session ? opened : undefined;

  const tools = (
    <>
      {thread.guide && <span className="tag">Scripted</span>}
      <span className="spacer" />
      <SeenIndicator />
      <button
        type="button"
        className="round labelled"
        aria-pressed={inspecting}
        onClick={() => setInspecting(!inspecting)}
      >
        <Glyph name="inspector" />
        <span>Inspector</span>
      </button>
    </>
  );
  return (
    <GateProvider gate={gate} conversation={session?.chat}>
      <Page title={thread.title} tools={tools}>
        <div className="split">
          {opened instanceof Error && <p role="alert">{opened.message}</p>}
          {session && <Messages session={session} />}
          {session && inspecting && (
            <div className="inspector">
              <Suspense>
                <InspectorPanel conversation={session.chat} />
              </Suspense>
            </div>
          )}
        </div>
      </Page>
    </GateProvider>
  );
}
