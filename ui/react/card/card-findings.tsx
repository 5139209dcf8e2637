import type { ComponentProps, ReactNode } from "react";
import type { Call } from "../../../machines/call.ts";
import { scannedText } from "../../../src/runtime/screening.ts";
import { useStrings } from "../provider.tsx";
import { FoldedList, FoldedText } from "../text/fold.tsx";
import { boundary } from "../text/invisible.ts";
import { VisibleText } from "../text/visible-text.tsx";
import { useCard } from "./card-root.tsx";

const CONTEXT = 120;
const LONGEST_WORD = 20;

/** The check reads JSON text, in which line breaks and quotes are escapes. */
function readable(text: string, isJson: boolean): string {
  if (!isJson) return text;
  return text.replace(
    /\\(["\\nt])/g,
    (_, escaped) => ({ n: "\n", t: "\t" })[escaped as "n" | "t"] ?? escaped,
  );
}

/** Where to cut the context: at the next space, if one is near. */
function cutNear(text: string, index: number): number {
  const space = index === 0 ? 0 : text.slice(index, index + LONGEST_WORD).search(/\s/);
  return boundary(text, index + Math.max(0, space));
}

function Excerpt({ text, span }: { text: string; span: [number, number] }): ReactNode {
  const [start, end] = span;
  const from = cutNear(text, Math.max(0, start - CONTEXT));
  const to = cutNear(text, end + CONTEXT);
  const part = (a: number, b: number): string => readable(text.slice(a, b), /^[[{]/.test(text));
  return (
    <blockquote className="tg-excerpt">
      {from > 0 && "…"}
      <VisibleText>{part(from, start)}</VisibleText>
      <mark>
        <FoldedText>{part(start, end)}</FoldedText>
      </mark>
      <VisibleText>{part(end, to)}</VisibleText>
      {to < text.length && "…"}
    </blockquote>
  );
}

/** What the injection check found: each suspect span in its context, and the score. */
export function CardFindings(props: ComponentProps<"div">): ReactNode {
  const strings = useStrings();
  const { card } = useCard();
  const reason = card.reasons.find((each) => each.rule === "injection");
  if (!reason || "unavailable" in reason.scan) return null;
  const text = scannedText(card.calls[0] as Call, reason.in);
  return (
    <div className="tg-finding" {...props}>
      <p className="tg-label">
        <span>{strings.card.finding}</span> <b>{strings.card.score(reason.scan.score)}</b>
      </p>
      <FoldedList items={reason.scan.spans} first={2}>
        {(spans) => (
          <div className="tg-stack">
            {spans.map((span) => (
              <Excerpt key={span.join()} text={text} span={span} />
            ))}
          </div>
        )}
      </FoldedList>
    </div>
  );
}
