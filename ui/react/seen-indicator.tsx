import { type ReactNode, useId, useState } from "react";
import { marksSeen } from "../../catalog/taint.ts";
import { MARKS } from "../../catalog/vocabulary.ts";
import { useOpenConversation, useSeen } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { Warning } from "./notice.tsx";
import { useStrings } from "./provider.tsx";
import { VisibleText } from "./text/visible-text.tsx";

/** What the conversation has seen. It opens to the tools that brought each mark in. */
export function SeenIndicator(): ReactNode {
  const strings = useStrings();
  const seen = useSeen();
  const damaged = useOpenConversation((chat) => chat.damage() !== undefined, false);
  const [open, setOpen] = useState(false);
  const panel = useId();
  if (!seen) return null;
  const marks = marksSeen(seen);
  const labels = marks.map((mark) => strings.marks[mark]);
  return (
    <div className="tg tg-seen" data-marks={marks.length}>
      <button
        type="button"
        aria-label={labels.length ? `${strings.seen.title}: ${labels.join(", ")}` : undefined}
        aria-expanded={open}
        aria-controls={panel}
        onClick={() => setOpen(!open)}
        onBlur={() => setOpen(false)}
        onKeyDown={({ key }) => key === "Escape" && setOpen(false)}
      >
        {(marks.length ? marks : (["shield"] as const)).map((mark) => (
          <span key={mark} className="tg-seen-mark">
            <Icon name={mark} />
            <span>{mark === "shield" ? strings.seen.nothing : strings.marks[mark]}</span>{" "}
          </span>
        ))}
      </button>
      <div id={panel} className="tg-seen-panel tg-stack" hidden={!open}>
        <p className="tg-label">{strings.seen.title}</p>
        {MARKS.map((mark) => {
          const sources = [...new Set(seen[mark].map(({ tool, id }) => tool ?? id))];
          return (
            <p key={mark} className="tg-seen-row" data-seen={sources.length > 0}>
              <Icon name={mark} />
              <b>{strings.marks[mark]}</b>
              <span className="tg-hint">
                <VisibleText>
                  {sources.length > 0 ? strings.seen.from(sources) : strings.seen.notYet}
                </VisibleText>
              </span>
            </p>
          );
        })}
        {damaged && <Warning>{strings.seen.damaged}</Warning>}
        <p className="tg-hint">{strings.seen.consequence(marks)}</p>
      </div>
    </div>
  );
}
