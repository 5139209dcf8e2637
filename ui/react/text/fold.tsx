import { type MouseEvent, type ReactNode, startTransition, useState } from "react";
import { useStrings } from "../provider.tsx";
import { boundary } from "./invisible.ts";
import { VisibleText } from "./visible-text.tsx";

const FIRST_CHARACTERS = 420;
const FIRST_LINES = 8;
/** Unfolding goes in steps, so that megabytes never reach the page at once. */
const STEP_CHARACTERS = 50_000;

/** The last press removes the button, so the focus goes to what it unfolded. */
function MoreButton(props: { label: string; isLast: boolean; onMore(): void }): ReactNode {
  function unfold({ currentTarget }: MouseEvent<HTMLButtonElement>): void {
    const unfolded = currentTarget.previousElementSibling;
    if (props.isLast && unfolded instanceof HTMLElement) {
      unfolded.tabIndex = -1;
      unfolded.focus({ preventScroll: true });
    }
    props.onMore();
  }
  return (
    <button type="button" className="tg-more" onClick={unfold}>
      {props.label}
    </button>
  );
}

function firstFold(text: string): number {
  const head = text.slice(0, FIRST_CHARACTERS).split("\n", FIRST_LINES).join("\n");
  return head.length;
}

/** Long text folds, and says how much is folded. Nothing is cut. */
export function FoldedText({ children: text }: { children: string }): ReactNode {
  const strings = useStrings();
  const [steps, setSteps] = useState(0);
  const end = boundary(text, firstFold(text) + steps * STEP_CHARACTERS);
  const left = text.length - end;
  return (
    <>
      <span className="tg-text" data-folded={left > 0 || undefined}>
        <VisibleText>{text.slice(0, end)}</VisibleText>
      </span>
      {left > 0 && (
        <MoreButton
          label={strings.text.moreCharacters(left)}
          isLast={left <= STEP_CHARACTERS}
          onMore={() => setSteps(steps + 1)}
        />
      )}
    </>
  );
}

interface FoldedListProps<Item> {
  items: readonly Item[];
  first: number;
  step?: number;
  /** The label of the button that unfolds. */
  more?(left: number): string;
  /** Renders the items that are shown as one element. */
  children(shown: readonly Item[]): ReactNode;
}

export function FoldedList<Item>(props: FoldedListProps<Item>): ReactNode {
  const { items, first, step = 200, children } = props;
  const strings = useStrings();
  const [shown, setShown] = useState(first);
  const left = items.length - shown;
  return (
    <>
      {children(items.slice(0, shown))}
      {left > 0 && (
        <MoreButton
          label={(props.more ?? strings.text.moreItems)(left)}
          isLast={left <= step}
          onMore={() => startTransition(() => setShown(shown + step))}
        />
      )}
    </>
  );
}
