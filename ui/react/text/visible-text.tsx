import type { ReactNode } from "react";
import { useStrings } from "../provider.tsx";
import { codesOf, piecesOf, spelledByTags } from "./invisible.ts";

/** Text from a model or a tool, as text, with whatever could hide in it made visible. */
export function VisibleText({ children: text }: { children: string }): ReactNode {
  const strings = useStrings();
  return Array.from(piecesOf(text), ({ kind, start, text: piece }) => {
    if (kind === "plain") return piece;
    if (kind === "lookalike") {
      return (
        <span key={start} className="tg-lookalike" title={codesOf(piece)}>
          {piece}
        </span>
      );
    }
    const spelled = spelledByTags(piece);
    return (
      <span key={start} className="tg-invisible">
        {spelled ? strings.text.hiddenText(spelled) : codesOf(piece)}
      </span>
    );
  });
}
