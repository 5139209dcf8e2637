import type { ReactNode } from "react";
import { explain, explainNoAlways, explainOrigin, explainRisk } from "../../../catalog/explain.ts";
import type { Reason } from "../../../catalog/reasons.ts";
import type { Call } from "../../../machines/call.ts";
import type { Lane } from "../model/recording.ts";
import { callName, shown } from "../model/words.ts";
import { Facts, Json, List, type PanelProps, Quiet, Section, StateBadge } from "../parts.tsx";
import { Flow } from "./flow.tsx";
import { Told } from "./told.tsx";

const ANSWERS = {
  allow: "Allow",
  always: "Always allow",
  deny: "Don't allow",
  later: "Decide later",
};
const HEADINGS: Record<string, string> = {
  "call.refused": "Why it was refused",
  "call.asked": "Why it asked",
  "call.permitted": "Why it was let run",
  "call.flagged": "Why its result was held",
};

export function Reasons({ reasons }: { reasons: readonly Reason[] }): ReactNode {
  return (
    <List items={explain(reasons)}>
      {({ rule, text }) => (
        <p className="tgi-reason">
          <code>{rule}</code> {shown(text, 2_000)}
        </p>
      )}
    </List>
  );
}

function Summary({ call }: { call: Call }): ReactNode {
  const { record, risk } = call;
  return (
    <Facts
      facts={[
        ["Call id", <code key="id">{shown(call.id)}</code>],
        [
          "Tool",
          record && `${record.powers.join(", ")} · ${record.reversibility} · ${record.risk}`,
        ],
        ["Risk", risk && explainRisk(risk)],
        ["Card", call.noAlways && explainNoAlways(call.noAlways)],
        ["Plan", call.plan && <code>{shown(call.plan)}</code>],
        ["Answer", call.answer && ANSWERS[call.answer]],
      ]}
    />
  );
}

/** One call as it stood at the position, with each decision about it and what lay behind that. */
export function WhyPanel({ lane, ...panel }: PanelProps & { lane: Lane | undefined }): ReactNode {
  const { recording, position } = panel;
  const call = lane && recording.callAt(lane, position);
  if (!lane || !call)
    return (
      <Quiet>
        {lane ? "This call is proposed later." : "No call yet. Choose one in the timeline."}
      </Quiet>
    );
  const decisions = lane.steps.flatMap((step) => {
    const event = recording.eventAt(step.position);
    return step.position <= position && event && "reasons" in event ? { ...step, event } : [];
  });
  const reasons = decisions.flatMap(({ event }) => event.reasons);
  return (
    <>
      <h3 className="tgi-title">
        <code>{callName(call)}</code> <StateBadge state={call.state} />
      </h3>
      {decisions.length === 0 && (
        <Quiet>{call.result ? "It ended before any decision." : "Not decided yet."}</Quiet>
      )}
      {decisions.map(({ position: at, event }) => (
        <Section key={at} title={HEADINGS[event.type] as string}>
          <Reasons reasons={event.reasons} />
        </Section>
      ))}
      <Flow {...panel} call={call} reasons={reasons} decidedAt={decisions[0]?.position} />
      {call.origins.length > 0 && (
        <Section title="Where its addresses came from">
          <List items={call.origins}>
            {(origin) => (
              <p
                className="tgi-reason"
                data-tone={origin.from === "untrusted" ? "untrustedContent" : undefined}
              >
                <code>{shown(origin.value)}</code> {shown(explainOrigin(origin))}
              </p>
            )}
          </List>
        </Section>
      )}
      <Told {...panel} lane={lane} call={call} />
      <Section title="Arguments">
        <Json value={call.arguments} />
      </Section>
      <Section title="Details">
        <Summary call={call} />
      </Section>
    </>
  );
}
