import type { ReactNode } from "react";
import type { Call } from "../../../machines/call.ts";
import { resultSoFar } from "../../../machines/call.ts";
import type { Lane } from "../model/recording.ts";
import { Json, type PanelProps, Quiet, Section } from "../parts.tsx";

/** Exactly what the gate had handed over for the model, about one call, by this position. */
export function Told({
  recording,
  position,
  lane,
  call,
}: PanelProps & { lane: Lane; call: Call }): ReactNode {
  const deferral = lane.steps.find(({ state }) => state === "pending" || state === "reviewPending");
  const deferred =
    deferral && deferral.position <= position && recording.callAt(lane, deferral.position);
  const untaken = recording.stateAt(position).late.some(({ number }) => number === call.number);
  return (
    <>
      <Section title="The model was told">
        {deferred && (
          <>
            <Quiet>At event {deferral.position}, when the card was left for later:</Quiet>
            <Json value={resultSoFar(deferred)} />
          </>
        )}
        {call.result && call.late && (
          <Quiet>
            {untaken
              ? "Not yet this late result, which waits for the app to take it:"
              : "As a late result:"}
          </Quiet>
        )}
        {call.result ? <Json value={call.result} /> : !deferred && <Quiet>Nothing yet.</Quiet>}
      </Section>
      {call.held && (
        <Section title="Held back from the model">
          <Json value={call.held} />
        </Section>
      )}
    </>
  );
}
