import { type ReactNode, useRef, useState } from "react";
import type { Card } from "../../../machines/cards.ts";
import { FocusKeeper } from "../focus-keeper.tsx";
import { useCards, usePending } from "../hooks.ts";
import { Icon } from "../icon.tsx";
import { useStrings } from "../provider.tsx";
import { FoldedList } from "../text/fold.tsx";
import { CardQuestion } from "./card-parts.tsx";
import { ConsentCard } from "./consent-card.tsx";

/** The first card in line. Screen readers hear of it, and the focus stays where it is. */
export function CardLine(): ReactNode {
  const strings = useStrings();
  const cards = useCards();
  const [card] = cards;
  return (
    <FocusKeeper className="tg">
      <p className="tg-unseen" role="status">
        {card && (
          <span key={card.id}>
            {strings.card[card.kind]}: <CardQuestion card={card} />
          </span>
        )}
      </p>
      {card && <ConsentCard card={card} waiting={cards.length} />}
    </FocusKeeper>
  );
}

function PendingCard({ card }: { card: Card }): ReactNode {
  const [open, setOpen] = useState(false);
  const row = useRef<HTMLButtonElement>(null);
  function keep(): void {
    setOpen(false);
    row.current?.focus();
  }
  return (
    <li>
      <button
        ref={row}
        type="button"
        className="tg-row"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon name="clock" />
        <span className="tg-row-title">
          <CardQuestion card={card} />
        </span>
        <Icon name="chevron" />
      </button>
      {open && <ConsentCard card={card} onKeep={keep} />}
    </li>
  );
}

/** The cards left for later. Each opens to the whole card, so nothing is allowed unread. */
export function PendingList(): ReactNode {
  const pending = usePending();
  const title = useStrings().card.pending(pending.length);
  return (
    <FocusKeeper className="tg">
      {pending.length > 0 && (
        <section className="tg-pending" aria-label={title}>
          <p className="tg-label">{title}</p>
          <FoldedList items={pending} first={5}>
            {(cards) => (
              <ul>
                {cards.map((card) => (
                  <PendingCard key={card.id} card={card} />
                ))}
              </ul>
            )}
          </FoldedList>
        </section>
      )}
    </FocusKeeper>
  );
}

/** Everything that waits for the person. Put it between the messages and the chat box. */
export function Consent(): ReactNode {
  return (
    <>
      <PendingList />
      <CardLine />
    </>
  );
}
