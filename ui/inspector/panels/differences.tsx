import type { ReactNode } from "react";
import type { Difference, Verdict } from "../../../machines/audit.ts";
import { callName, shown } from "../model/words.ts";
import { List, type PanelProps } from "../parts.tsx";
import { Reasons } from "./why.tsx";

const VERDICTS = { run: ["runs", "good"], ask: ["asks", "consent"], refuse: ["refused", "bad"] };

function VerdictBadge({ verdict, code }: Verdict): ReactNode {
  const [text, tone] = VERDICTS[verdict];
  return (
    <span className="tgi-badge" data-tone={tone} title={code}>
      {text}
    </span>
  );
}

/** Each leads to its event, and gives the reasons for the decision that was not recorded. */
export function Differences(
  props: PanelProps & { differences: Difference[]; withMessages?: boolean },
): ReactNode {
  return (
    <List items={props.differences}>
      {({ position, call, recorded, expected, message }, index) => (
        <div className="tgi-card" aria-current={position === props.position}>
          <div className="tgi-change">
            <button
              type="button"
              className="tgi-link"
              onClick={() => props.navigate({ at: position, call: call?.number })}
            >
              {call ? callName(call) : "The log"}
            </button>
            {recorded && expected && (
              <span>
                <VerdictBadge {...recorded} /> → <VerdictBadge {...expected} />
              </span>
            )}
          </div>
          <span className="tgi-quiet">
            {index === 0 ? "First difference, at event" : "At event"} {position}
          </span>
          {(props.withMessages || !expected) && <p>{shown(message, 1_000)}</p>}
          {expected && <Reasons reasons={expected.reasons} />}
        </div>
      )}
    </List>
  );
}
