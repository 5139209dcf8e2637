import type { ComponentProps, ReactNode } from "react";
import type { Origin, Reason } from "../../../catalog/reasons.ts";
import type { Risk } from "../../../catalog/vocabulary.ts";
import type { Call } from "../../../machines/call.ts";
import { Icon } from "../icon.tsx";
import { useStrings } from "../provider.tsx";
import { Fields } from "../text/fields.tsx";
import { FoldedList, FoldedText } from "../text/fold.tsx";
import { VisibleText } from "../text/visible-text.tsx";

export type CallPartProps = ComponentProps<"div"> & { call: Call };

export function RiskBadge({ risk }: { risk: Risk }): ReactNode {
  return (
    <span className="tg-risk" data-risk={risk}>
      <b>{risk}</b> {useStrings().risks[risk]}
    </span>
  );
}

/** The effective risk and why it climbed, the reversibility, and the tool's name. */
export function CallRisk({ call, ...props }: CallPartProps): ReactNode {
  const strings = useStrings();
  const { risk, record } = call;
  const climbed = risk && strings.explain.risk(risk);
  return (
    <div className="tg-facts" {...props}>
      {risk && <RiskBadge risk={risk.level} />}
      {record && (
        <span data-reversibility={record.reversibility}>
          {strings.reversibility[record.reversibility]}
        </span>
      )}
      <code>
        <VisibleText>{call.name}</VisibleText>
      </code>
      {climbed && <p>{climbed}</p>}
    </div>
  );
}

export function CallArguments({ call, ...props }: CallPartProps): ReactNode {
  const strings = useStrings();
  const value = call.arguments;
  const none = value && typeof value === "object" && Object.keys(value).length === 0;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    <div className="tg-stack" role="group" aria-label={strings.card.arguments} {...props}>
      {none ? <p className="tg-hint">{strings.card.noArguments}</p> : <Fields value={value} />}
    </div>
  );
}

function OriginList({ title, origins }: { title: string; origins: Origin[] }): ReactNode {
  const strings = useStrings();
  if (origins.length === 0) return null;
  return (
    <div>
      <p className="tg-label">{title}</p>
      <FoldedList items={origins} first={5}>
        {(shown) => (
          <ul className="tg-origins">
            {shown.map((origin) => (
              <li key={`${origin.kind} ${origin.value}`} data-from={origin.from}>
                <code>
                  <FoldedText>{origin.value}</FoldedText>
                </code>
                <span className="tg-origin">
                  <Icon name={["person", "trusted"].includes(origin.from) ? "check" : "warning"} />
                  <span>
                    <VisibleText>{strings.explain.origin(origin)}</VisibleText>
                  </span>
                </span>
              </li>
            ))}
          </ul>
        )}
      </FoldedList>
    </div>
  );
}

/** Where each destination, and each other address in the arguments, first appeared. */
export function CallOrigins({ call, ...props }: CallPartProps): ReactNode {
  const { card } = useStrings();
  const { origins } = call;
  if (origins.length === 0) return null;
  return (
    <div className="tg-stack" {...props}>
      <OriginList title={card.origins} origins={origins.filter((one) => one.destination)} />
      <OriginList title={card.mentioned} origins={origins.filter((one) => !one.destination)} />
    </div>
  );
}

/** The gate gives the weightiest reason first. The others fold, so that this one gets read. */
export function ReasonList({ reasons }: { reasons: readonly Reason[] }): ReactNode {
  const strings = useStrings();
  const texts = new Map(reasons.map((reason) => [strings.explain.reason(reason), reason.rule]));
  return (
    <FoldedList items={[...texts]} first={texts.size > 2 ? 1 : 2} more={strings.card.moreReasons}>
      {(shown) => (
        <ul className="tg-reasons">
          {shown.map(([text, rule]) => (
            <li key={text} data-rule={rule}>
              <FoldedText>{text}</FoldedText>
            </li>
          ))}
        </ul>
      )}
    </FoldedList>
  );
}
