import type { ReactNode } from "react";
import { useAction, useGate } from "toolgate/react";
import { savedModel } from "../chat/model-choice.ts";
import { Session } from "../chat/session.ts";
import { GUIDES, type Guide } from "../guides/guides.ts";
import { Composer } from "./composer.tsx";
import { Glyph, type GlyphName } from "./glyph.tsx";
import { ModelNote } from "./model-note.tsx";
import { Page } from "./page.tsx";

const TITLE_LENGTH = 60;

export function HomeView(): ReactNode {
  const gate = useGate();
  const { run, working, error } = useAction();

  async function start(text: string, guide?: Guide): Promise<void> {
    if (!guide && !savedModel()) throw new Error("Connect a model first, in Settings → Model.");
    await guide?.prepare?.();
    const id = crypto.randomUUID();
    const title = guide?.title ?? text.slice(0, TITLE_LENGTH);
    const session = await Session.open(gate, {
      id,
      title,
      guide: guide?.id,
      startedAt: Date.now(),
    });
    await session.send(text);
    location.hash = `/chat/${id}`;
  }

  return (
    <Page title="New conversation">
      <div className="scroller">
        <div className="column welcome">
          <h2>
            The model proposes. <span>You and the app decide.</span>
          </h2>
          <p>
            This assistant has real tools. Before one runs, toolgate weighs what you allow, how
            risky the tool is, and what the conversation has already seen.
          </p>
          <h3>
            Guided conversations <span className="tag">Scripted</span>
          </h3>
          <ul className="guides">
            {GUIDES.map((guide) => (
              <li key={guide.id}>
                <button
                  type="button"
                  onClick={() => working || run(() => start(guide.opening(), guide))}
                >
                  <Glyph name={guide.id as GlyphName} />
                  <b>{guide.title}</b> <span>{guide.teaser}</span>
                </button>
              </li>
            ))}
          </ul>
          {error && <p role="alert">{error}</p>}
          <small>Only the model’s turns are scripted. The tools, cards and log are real.</small>
        </div>
      </div>
      <Composer placeholder="Ask anything" note={<ModelNote />} canSend onSend={start} />
    </Page>
  );
}
