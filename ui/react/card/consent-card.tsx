import type { ReactNode } from "react";
import type { Call } from "../../../machines/call.ts";
import type { Card } from "../../../machines/cards.ts";
import { contentOf } from "../../../src/runtime/screening.ts";
import { CallArguments, CallOrigins, CallRisk } from "../calls/call-facts.tsx";
import { Icon } from "../icon.tsx";
import { useStrings } from "../provider.tsx";
import { Fields } from "../text/fields.tsx";
import { CardFindings } from "./card-findings.tsx";
import { CardError, CardNoAlways, CardReasons, CardSteps, CardTitle } from "./card-parts.tsx";
import { CardAnswer, CardRoot, isAlarming } from "./card-root.tsx";

export interface ConsentCardProps {
  card: Card;
  /** How many cards wait in line, this one included. */
  waiting?: number;
  /** Gives a pending card, which has no "Decide later", a button that puts it away. */
  onKeep?(): void;
}

function HeldResult({ call }: { call: Call }): ReactNode {
  return (
    <details className="tg-disclosure">
      <summary>
        <Icon name="chevron" />
        {useStrings().card.wholeResult}
      </summary>
      <div className="tg-stack">
        <CallArguments call={call} />
        <Fields value={contentOf(call.held)} />
      </div>
    </details>
  );
}

/** The default card, for a call, a plan or a held result. */
export function ConsentCard({ card, waiting = 1, onKeep }: ConsentCardProps): ReactNode {
  const strings = useStrings();
  const [call] = card.calls as [Call];
  return (
    <CardRoot card={card}>
      <div className="tg-card-body">
        <div className="tg-card-head">
          <p className="tg-card-kind">
            <Icon name={isAlarming(card) ? "warning" : "shield"} />
            {strings.card[card.kind]}
            {waiting > 1 && <span>{strings.card.position(waiting)}</span>}
          </p>
          <CardTitle />
          {card.kind === "call" && <CallRisk call={call} />}
          {card.kind === "plan" && <p className="tg-hint">{strings.card.planHint}</p>}
        </div>
        <CardFindings />
        {card.kind === "call" && <CallArguments call={call} />}
        {card.kind === "call" && <CallOrigins call={call} />}
        {card.kind === "plan" && <CardSteps />}
        {card.kind === "result" && <HeldResult call={call} />}
        <CardReasons />
      </div>
      <div className="tg-card-foot">
        <CardError />
        {/* From either side, the keyboard reaches a harmless button before any that allows. */}
        <div className="tg-answers">
          <CardAnswer answer="deny" />
          <CardAnswer answer="always" />
          <CardAnswer answer="allow" />
          <CardAnswer answer="later" />
          {onKeep && (
            <button type="button" className="tg-button" data-answer="later" onClick={onKeep}>
              {strings.card.keepPending}
            </button>
          )}
        </div>
        <CardNoAlways />
      </div>
    </CardRoot>
  );
}
