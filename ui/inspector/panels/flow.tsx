import type { ReactNode } from "react";
import type { Reason } from "../../../catalog/reasons.ts";
import { fewSources, type Source } from "../../../catalog/taint.ts";
import { MARKS, type Mark } from "../../../catalog/vocabulary.ts";
import type { Call } from "../../../machines/call.ts";
import { seenBy } from "../../../machines/judge.ts";
import { callName, MARK_NAMES, shown } from "../model/words.ts";
import { type PanelProps, Section, SourceLink } from "../parts.tsx";

const MOST_SOURCES = 6;
const ROW_HEIGHT = 30;

interface FlowProps extends PanelProps {
  call: Call;
  reasons: Reason[];
  decidedAt: number | undefined;
}

interface Inflow {
  source: Source;
  marks: Mark[];
}

function inflowsOf({ recording, call, reasons, decidedAt }: FlowProps): Inflow[] {
  // A call that can transmit shows what it could have sent, even where no rule objected.
  const seen =
    decidedAt && call.record?.canTransmit ? seenBy(recording.stateAt(decidedAt - 1), call) : {};
  const inflows = new Map<string, Inflow>();
  for (const mark of MARKS) {
    const evidence = [...reasons, seen] as Partial<Record<Mark, readonly Source[]>>[];
    for (const source of evidence.flatMap((each) => each[mark] ?? [])) {
      const key = `${source.call} ${source.id}`;
      const marks = new Set([...(inflows.get(key)?.marks ?? []), mark]);
      inflows.set(key, { source, marks: [...marks] });
    }
  }
  return [...inflows.values()].sort((a, b) => (a.source.call ?? 0) - (b.source.call ?? 0));
}

/** From the calls that brought in private data and untrusted content to the one that was judged. */
export function Flow(props: FlowProps): ReactNode {
  const { call } = props;
  const all = inflowsOf(props);
  if (all.length === 0) return null;
  const destinations = call.origins.filter((origin) => origin.destination);
  // The source of a destination is the one that matters most, so it is never left out.
  const few = fewSources(all, MOST_SOURCES);
  const named = ({ source }: Inflow): boolean =>
    destinations
      .slice(0, MOST_SOURCES)
      .some((origin) => origin.source?.id === source.id && origin.source.call === source.call);
  const inflows = all.filter((inflow) => few.includes(inflow) || named(inflow));
  const marks = MARKS.filter((mark) => all.some((inflow) => inflow.marks.includes(mark)));
  const height = inflows.length * ROW_HEIGHT;

  return (
    <Section title="What flowed into it">
      <figure className="tgi-flow">
        <ul>
          {inflows.map(({ source, marks: brought }) => (
            <li
              key={`${source.call} ${source.id}`}
              title={brought.map((mark) => MARK_NAMES[mark]).join(", ")}
            >
              <SourceLink {...props} source={source} />
              {brought.map((mark) => (
                <i key={mark} role="img" aria-label={MARK_NAMES[mark]} data-tone={mark} />
              ))}
            </li>
          ))}
        </ul>
        <svg width={40} height={height} aria-hidden="true">
          {inflows.flatMap(({ source, marks: brought }, row) =>
            brought.map((mark) => {
              const side = marks.length > 1 ? (mark === "privateData" ? -1 : 1) : 0;
              const from = (row + 0.5) * ROW_HEIGHT + (brought.length > 1 ? side * 3 : 0);
              const to = height / 2 + side * 5;
              return (
                <path
                  key={`${source.call} ${source.id} ${mark}`}
                  data-tone={mark}
                  d={`M0 ${from}C18 ${from} 12 ${to} 32 ${to}H39m-4 -3l4 3l-4 3`}
                />
              );
            }),
          )}
        </svg>
        <div className="tgi-sink">
          <code>{callName(call)}</code>
          {call.record?.canTransmit && (
            <span>
              {destinations.length > 0
                ? `to ${shown(destinations.map(({ value }) => value).join(", "), 90)}`
                : "can send data out"}
            </span>
          )}
        </div>
        <figcaption className="tgi-legend">
          {marks.map((mark) => (
            <span key={mark} data-tone={mark}>
              {MARK_NAMES[mark]}
            </span>
          ))}
          {all.length > inflows.length && "The earliest and latest are shown."}
        </figcaption>
      </figure>
    </Section>
  );
}
