import type { ReactNode } from "react";
import { KEYS_HELP } from "../model/stepping.ts";
import { callName, detailOf, shown } from "../model/words.ts";
import type { PanelProps } from "../parts.tsx";

export function Scrubber({ recording, position, navigate }: PanelProps): ReactNode {
  const { length } = recording.events;
  const event = recording.eventAt(position);
  const lane = event && "call" in event ? recording.lanes.get(event.call) : undefined;
  const seek = (at: number): void => navigate({ at, call: undefined });
  const jump = (label: string, icon: string, at: number): ReactNode => (
    <button type="button" aria-label={label} title={label} onClick={() => seek(at)}>
      <svg viewBox="0 0 12 12" aria-hidden="true">
        <path d={icon} />
      </svg>
    </button>
  );
  return (
    <div className="tgi-scrubber">
      <div className="tgi-steps">
        {jump("Start", "M2 2v8M9 2L5 6l4 4", 0)}
        {jump("Previous event", "M8 2L4 6l4 4", Math.max(0, position - 1))}
        {jump("Next event", "M4 2l4 4-4 4", Math.min(length, position + 1))}
        {jump("End", "M10 2v8M3 2l4 4-4 4", length)}
      </div>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={`Event ${position} of ${length}${event ? `: ${event.type}` : ""}`}
        title={KEYS_HELP}
        min={0}
        max={length}
        value={position}
        onChange={({ target }) => seek(Number(target.value))}
      />
      <span className="tgi-position">
        <b>{position}</b> / {length}
      </span>
      <span className="tgi-now">
        <b>{event?.type ?? "Before the first event"}</b> {lane && callName(lane.call)}{" "}
        <span className="tgi-quiet">{event && shown(detailOf(event))}</span>
      </span>
    </div>
  );
}
