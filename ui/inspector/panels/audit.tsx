import type { ReactNode } from "react";
import type { Difference } from "../../../machines/audit.ts";
import { counted, shown } from "../model/words.ts";
import { Notice, type PanelProps, Quiet, Section } from "../parts.tsx";
import { Differences } from "./differences.tsx";

interface AuditProps extends PanelProps {
  live: boolean;
  reading: boolean;
  differences: Difference[] | undefined;
}

function Integrity({ recording, live, reading }: AuditProps): ReactNode {
  const { problem, events } = recording;
  const { damage } = recording.stateAt(events.length);
  const count = counted(events.length, "event");
  if (problem)
    return (
      <Notice tone="bad">
        Only the first {count} could be read. At {shown(problem.message, 1_000)}
      </Notice>
    );
  if (damage)
    return (
      <Notice tone="bad">
        Row {damage.row} of the stored log is damaged: {shown(damage.cause)}.
      </Notice>
    );
  if (reading) return <Quiet>Sound so far: {count}.</Quiet>;
  return (
    <>
      <Notice tone="good">Sound: {count}, in an unbroken chain.</Notice>
      <Quiet>
        {live
          ? "Each stored row was decrypted and checked against the one before. Rows removed from the very end cannot be noticed."
          : "The checksums show damage and edits. They are no signature: whoever has the file can compute new ones."}
      </Quiet>
    </>
  );
}

export function AuditPanel(props: AuditProps): ReactNode {
  const { differences } = props;
  return (
    <>
      <Section title="Integrity">
        <Integrity {...props} />
      </Section>
      <Section title="Decisions">
        {!differences && <Quiet>Deciding every call again…</Quiet>}
        {differences?.length === 0 && (
          <Notice tone="good">Every recorded decision is the one that the rules give today.</Notice>
        )}
        <Differences {...props} differences={differences ?? []} withMessages />
      </Section>
    </>
  );
}
