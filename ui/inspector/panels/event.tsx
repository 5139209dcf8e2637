import type { ReactNode } from "react";
import { Facts, Json, type PanelProps, Quiet, Section } from "../parts.tsx";

export function EventPanel({ recording, position }: PanelProps): ReactNode {
  const event = recording.eventAt(position);
  if (!event) return <Quiet>This is before the first event.</Quiet>;
  const before = recording.eventAt(position - 1);
  return (
    <Section title={`Event ${position}`}>
      <Facts
        facts={[
          ["Type", <code key="type">{event.type}</code>],
          ["Time", new Date(event.at).toJSON()],
          ["Since the last", before && `${event.at - before.at} ms`],
        ]}
      />
      <Json value={event} />
    </Section>
  );
}
