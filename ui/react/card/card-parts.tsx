import type { ComponentProps, ReactNode } from "react";
import type { Call } from "../../../machines/call.ts";
import type { Card } from "../../../machines/cards.ts";
import { CallArguments, CallOrigins, CallRisk, ReasonList } from "../calls/call-facts.tsx";
import { useSummary } from "../calls/use-summary.ts";
import { ErrorNotice } from "../notice.tsx";
import { useStrings } from "../provider.tsx";
import { VisibleText } from "../text/visible-text.tsx";
import { useCard } from "./card-root.tsx";

/** What a card asks, in one line. */
export function CardQuestion({ card }: { card: Card }): ReactNode {
  const strings = useStrings();
  const [first] = card.calls as [Call];
  const question = {
    call: useSummary(first),
    plan: strings.card.planTitle(card.calls.length),
    result: strings.card.resultTitle(first.name),
  }[card.kind];
  return <VisibleText>{question}</VisibleText>;
}

/** What will happen, in plain words. It is also the card's accessible name. */
export function CardTitle({ children, ...props }: ComponentProps<"h2">): ReactNode {
  const { card, titleId } = useCard();
  return (
    <h2 className="tg-card-title" {...props} id={titleId}>
      {children ?? <CardQuestion card={card} />}
    </h2>
  );
}

export function CardReasons(props: ComponentProps<"div">): ReactNode {
  const strings = useStrings();
  const { card } = useCard();
  return (
    <div className="tg-why" {...props}>
      <p className="tg-label">{strings.card.why}</p>
      <ReasonList reasons={card.reasons} />
    </div>
  );
}

/** Why "Always allow" is missing, when it is. */
export function CardNoAlways(props: ComponentProps<"p">): ReactNode {
  const strings = useStrings();
  const { noAlways } = useCard().card;
  if (!noAlways) return null;
  return (
    <p className="tg-hint" {...props}>
      {strings.explain.noAlways(noAlways)}
    </p>
  );
}

export function CardError(): ReactNode {
  return <ErrorNotice error={useCard().error} />;
}

function Step({ call }: { call: Call }): ReactNode {
  const { takenOut, toggleStep } = useCard();
  const included = !takenOut.includes(call.number);
  return (
    <li className="tg-step" data-included={included}>
      <label>
        <input type="checkbox" checked={included} onChange={() => toggleStep(call.number)} />
        <span>
          <VisibleText>{useSummary(call)}</VisibleText>
        </span>
      </label>
      <div className="tg-stack">
        <CallRisk call={call} />
        <CallArguments call={call} />
        <CallOrigins call={call} />
      </div>
    </li>
  );
}

/** A plan's steps, each of which can be taken out. */
export function CardSteps(props: ComponentProps<"ol">): ReactNode {
  return (
    <ol className="tg-steps" {...props}>
      {useCard().card.calls.map((call) => (
        <Step key={call.number} call={call} />
      ))}
    </ol>
  );
}
