import { memo, type ReactNode, useState } from "react";
import { type Call, isOnScreen, isPending } from "../../../machines/call.ts";
import { useCall, useCallNumbers } from "../hooks.ts";
import { Icon, type IconName } from "../icon.tsx";
import { LongList } from "../long-list.tsx";
import { useStrings } from "../provider.tsx";
import { Fields } from "../text/fields.tsx";
import { VisibleText } from "../text/visible-text.tsx";
import { CallArguments, CallOrigins, CallRisk, ReasonList } from "./call-facts.tsx";
import type { CallKey } from "./call-history.ts";
import { useSummary } from "./use-summary.ts";

const WENT_WRONG: readonly Call["state"][] = ["failed", "postconditionFailed", "effectUnknown"];

function iconOf(call: Call): IconName {
  if (isOnScreen(call) || isPending(call)) return "clock";
  if (!call.result) return "spinner";
  if (call.result.ok) return "check";
  return WENT_WRONG.includes(call.state) ? "warning" : "refused";
}

function CallDetails({ call }: { call: Call }): ReactNode {
  const { calls } = useStrings();
  const { result } = call;
  return (
    <div className="tg-call-details tg-stack">
      <CallRisk call={call} />
      <div>
        <ReasonList reasons={call.reasons} />
      </div>
      <CallArguments call={call} />
      <CallOrigins call={call} />
      {result && (
        <div>
          <p className="tg-label">{result.ok ? calls.result : calls.told}</p>
          <Fields value={result.ok ? result.output : result.message} />
        </div>
      )}
    </div>
  );
}

function CallRow({ call }: { call: Call }): ReactNode {
  const strings = useStrings();
  const [open, setOpen] = useState(false);
  return (
    <div className="tg tg-call" data-state={call.state} data-tool={call.name}>
      <button type="button" className="tg-row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={iconOf(call)} />
        <span className="tg-row-title">
          <VisibleText>{useSummary(call)}</VisibleText>
        </span>
        <span className="tg-row-state">{strings.states[call.state]}</span>
        <Icon name="chevron" />
      </button>
      {open && <CallDetails call={call} />}
    </div>
  );
}

/** One call's live status, which opens to its reasons, arguments and result. */
export const CallStatus = memo(function CallStatus(props: { call: CallKey }): ReactNode {
  const call = useCall(props.call);
  return call ? <CallRow call={call} /> : null;
});

const renderCall = (number: number): ReactNode => <CallStatus key={number} call={number} />;

/** The status of every call of the conversation, in order. */
export function CallList(): ReactNode {
  const strings = useStrings();
  const numbers = useCallNumbers();
  if (numbers.length === 0) return null;
  return (
    <section className="tg" aria-label={strings.calls.list}>
      <LongList items={numbers} renderItem={renderCall} />
    </section>
  );
}
