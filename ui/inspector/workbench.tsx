import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { GateError } from "../../catalog/errors.ts";
import type { VaultState } from "../../machines/vault-machine.ts";
import type { SettingsChanges } from "../../src/testing/changes.ts";
import { filterRows } from "./model/filters.ts";
import type { Recording } from "./model/recording.ts";
import { positionAfterKey } from "./model/stepping.ts";
import { useAudit } from "./model/use-audit.ts";
import { linkTo, type Navigate, type View } from "./model/view.ts";
import { counted, shown } from "./model/words.ts";
import { AuditPanel } from "./panels/audit.tsx";
import { Charts } from "./panels/charts.tsx";
import { EventPanel } from "./panels/event.tsx";
import { Scrubber } from "./panels/scrubber.tsx";
import { StatePanel } from "./panels/state.tsx";
import { Timeline } from "./panels/timeline.tsx";
import { WhatIfPanel } from "./panels/what-if.tsx";
import { WhyPanel } from "./panels/why.tsx";
import { Notice, Tabs } from "./parts.tsx";

const TABS = { why: "Why", state: "State", event: "Event", "what-if": "What if", audit: "Audit" };
type Tab = keyof typeof TABS;

interface WorkbenchProps {
  recording: Recording;
  view: View;
  navigate: Navigate;
  linked: boolean;
  picker?: ReactNode;
  /** Only a live gate has one. */
  vault?: VaultState;
  /** The recording is still growing. */
  reading?: boolean;
  /** Why the file could not be read to its end, in this conversation or a later one. */
  problem?: GateError;
  /** The position until one is chosen. Default: the latest. */
  startAt?: number;
}

function CopyLink({ view }: { view: View }): ReactNode {
  const [outcome, setOutcome] = useState<[link: string, text: string]>();
  const link = linkTo(view);
  const copy = async (): Promise<void> => navigator.clipboard.writeText(link);
  return (
    <button
      type="button"
      onClick={() =>
        copy().then(
          () => setOutcome([link, "Copied"]),
          () => setOutcome([link, "Copy the address instead"]),
        )
      }
    >
      {outcome?.[0] === link ? outcome[1] : "Copy link"}
    </button>
  );
}

/** One conversation at one position: its timeline, its charts and the details. */
export function Workbench(props: WorkbenchProps): ReactNode {
  const { recording, view, navigate, linked, vault, reading = false, problem } = props;
  const { length } = recording.events;
  const position = Math.min(view.at ?? props.startAt ?? length, length);
  const state = recording.stateAt(position);
  const lane = recording.lanes.get(view.call ?? Number.NaN) ?? recording.laneAt(position);
  const tab = Object.hasOwn(TABS, view.tab ?? "") ? (view.tab as Tab) : "why";
  const { tool, code, rule } = view;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the rows grow in place with `length`
  const rows = useMemo(
    () => filterRows(recording.rows, { tool, code, rule }),
    [recording, length, tool, code, rule],
  );
  const [changes, setChanges] = useState<SettingsChanges>();
  const differences = useAudit(recording, !reading);
  const supposed = useAudit(recording, !reading && changes !== undefined, changes);
  const faults = (differences?.length ?? 0) + (recording.problem ? 1 : 0);
  const panel = { recording, position, navigate };

  // On a page of its own, the keys work without a first click.
  const frame = useRef<HTMLElement>(null);
  useEffect(() => {
    if (linked && document.activeElement === document.body)
      frame.current?.focus({ preventScroll: true });
  }, [linked]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const taken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
    if (taken || (event.target as Element).closest("select, .tgi-details-body")) return;
    const at = positionAfterKey(event, { position, length, rows, lane });
    if (at === undefined) return;
    event.preventDefault();
    navigate({ at, call: undefined });
  };

  return (
    <section
      ref={frame}
      className="tgi-workbench"
      aria-label="Inspector"
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <header className="tgi-header">
        <h2>toolgate inspector</h2>
        {props.picker || <code className="tgi-name">{shown(recording.id)}</code>}
        <span className="tgi-quiet">
          {counted(recording.lanes.size, "call")} · {counted(length, "event")}
          {recording.redacted && " · redacted"}
        </span>
        <button
          type="button"
          className="tgi-verdict"
          data-tone={faults ? "bad" : differences && "good"}
          onClick={() => navigate({ tab: "audit" })}
        >
          {faults
            ? counted(faults, "fault")
            : differences
              ? "Audit passed"
              : reading
                ? "Reading…"
                : "Auditing…"}
        </button>
        {vault && (
          <button
            type="button"
            aria-pressed={view.at === undefined}
            onClick={() =>
              navigate({ at: view.at === undefined ? position : undefined, call: undefined })
            }
          >
            Follow live
          </button>
        )}
        {linked && <CopyLink view={{ ...view, at: position }} />}
      </header>
      {problem && (
        <Notice tone="bad">
          Reading stopped at {shown(problem.message, 1_000)} What comes before it is shown.
        </Notice>
      )}
      <Scrubber {...panel} />
      <div className="tgi-panes">
        <Timeline {...panel} rows={rows} view={view} lane={lane} differences={supposed} />
        <Charts {...panel} lane={lane} state={state} vault={vault} />
        <div className="tgi-pane tgi-details">
          <Tabs
            label="Details"
            tabs={TABS}
            chosen={tab}
            choose={(name) => navigate({ tab: name })}
          />
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
          <section className="tgi-details-body" aria-label={`${TABS[tab]} panel`} tabIndex={0}>
            {tab === "why" && <WhyPanel {...panel} lane={lane} />}
            {tab === "state" && <StatePanel {...panel} state={state} vault={vault} />}
            {tab === "event" && <EventPanel {...panel} />}
            {tab === "what-if" && (
              <WhatIfPanel
                {...panel}
                changes={changes}
                change={setChanges}
                differences={supposed}
              />
            )}
            {tab === "audit" && (
              <AuditPanel
                {...panel}
                live={vault !== undefined}
                reading={reading}
                differences={differences}
              />
            )}
          </section>
        </div>
      </div>
    </section>
  );
}
