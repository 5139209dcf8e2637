import { type MouseEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Difference } from "../../../machines/audit.ts";
import { clamp } from "../chart/geometry.ts";
import { choicesOf, FILTERS } from "../model/filters.ts";
import { endOf, type Lane, type Note, type Row } from "../model/recording.ts";
import { currentRow, KEYS_HELP, positionOfRow } from "../model/stepping.ts";
import type { View } from "../model/view.ts";
import { detailOf, shown, toneOf } from "../model/words.ts";
import { Menu, type PanelProps, Quiet, StateBadge } from "../parts.tsx";
import { useSize } from "../use-size.ts";

const ROW_HEIGHT = 28;
const SPEAKERS = { person: "Person", assistant: "Assistant", outside: "Outside" };

interface TimelineProps extends PanelProps {
  rows: readonly Row[];
  view: View;
  lane: Lane | undefined;
  /** Of the what-if, to mark their calls. */
  differences: Difference[] | undefined;
}

/** The positions that the lanes' width stands for: those of the rows in sight. */
interface Span {
  from: number;
  to: number;
}

function Filters({ recording, view, navigate }: Omit<TimelineProps, "lane">): ReactNode {
  const { length } = recording.events;
  const { tool, code, rule } = view;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the lanes grow in place with `length`
  return useMemo(
    () => (
      <div className="tgi-filters">
        {FILTERS.map((filter) => (
          <Menu
            key={filter}
            label={`Filter by ${filter}`}
            none={`Any ${filter}`}
            choices={choicesOf(recording.lanes.values(), filter).map(
              ([value, count]) => [value, `${value} (${count})`] as const,
            )}
            value={{ tool, code, rule }[filter]}
            choose={(value) => navigate({ [filter]: value })}
          />
        ))}
      </div>
    ),
    [recording, length, tool, code, rule, navigate],
  );
}

function LaneCells({
  lane,
  position,
  span,
}: {
  lane: Lane;
  position: number;
  span: Span;
}): ReactNode {
  const { call, steps } = lane;
  const now = steps.findLast((step) => step.position <= position);
  const end = call.result ? endOf(lane) + 1 : span.to;
  return (
    <>
      <span className="tgi-number">{call.number}</span>
      <span className="tgi-tool">{shown(call.name, 80)}</span>
      <svg
        viewBox={`${span.from} 0 ${span.to - span.from} 28`}
        preserveAspectRatio="none"
        aria-hidden="true"
      >
        {steps.map(({ position: at, state }, index) => (
          <rect
            key={at}
            x={at}
            y={9}
            width={
              index + 1 < steps.length
                ? (steps[index + 1]?.position as number) - at
                : Math.max(end - at, (span.to - span.from) / 50)
            }
            height={10}
            data-tone={toneOf(state)}
            data-at={at}
            opacity={at <= position ? 1 : 0.3}
          >
            <title>{`${at}: ${state}`}</title>
          </rect>
        ))}
        <path d={`M${position + 0.5} 0v28`} />
      </svg>
      <span className="tgi-outcome">
        <StateBadge state={now?.state ?? call.state} />
      </span>
    </>
  );
}

function NoteCells({ event }: Note): ReactNode {
  return (
    <span className="tgi-note" data-tone={event.type === "log.damaged" ? "bad" : undefined}>
      <b>{event.type === "message.received" ? SPEAKERS[event.from] : event.type}</b>{" "}
      {shown(detailOf(event))}
    </span>
  );
}

/** A lane for each call. Only the rows in sight are on the page. */
export function Timeline(props: TimelineProps): ReactNode {
  const { rows, position, lane, navigate, differences } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const current = currentRow({ position, rows, lane });
  const differing = useMemo(
    () => new Set(differences?.map(({ call }) => call?.number)),
    [differences],
  );

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const top = Math.max(0, current) * ROW_HEIGHT;
    const nearest = clamp(element.scrollTop, top + ROW_HEIGHT - height, top);
    const far = Math.abs(nearest - element.scrollTop) > height;
    element.scrollTop = far ? top - height / 2 : nearest;
    setScrolled(element.scrollTop);
  }, [current, height]);

  const first = clamp(Math.floor(scrolled / ROW_HEIGHT), 0, rows.length - 1);
  const inSight = rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1);
  const last = inSight.at(-1);
  const span = { from: inSight[0]?.start ?? 0, to: (last ? positionOfRow(last) : 0) + 2 };
  const choose = (row: Row, { target }: MouseEvent): void => {
    const at = Number((target as Element).getAttribute("data-at") ?? positionOfRow(row));
    navigate({ at, call: row.kind === "call" ? row.call.number : undefined });
  };

  return (
    <section className="tgi-pane tgi-timeline" aria-label="Timeline">
      <Filters {...props} />
      <div
        className="tgi-rows"
        ref={scroller}
        onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}
      >
        {rows.length === 0 && (
          <Quiet>
            {props.recording.rows.length ? "No call matches the filters." : "No calls yet."}
          </Quiet>
        )}
        <ol style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
          {inSight.map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: slots are reused, so scrolling keeps the focus
            <li key={index}>
              <button
                type="button"
                className="tgi-row"
                aria-current={row === lane || row.start === position}
                data-ahead={row.start > position || undefined}
                data-differs={(row.kind === "call" && differing.has(row.call.number)) || undefined}
                onClick={(event) => choose(row, event)}
              >
                {row.kind === "call" ? (
                  <LaneCells lane={row} position={position} span={span} />
                ) : (
                  <NoteCells {...row} />
                )}
              </button>
            </li>
          ))}
        </ol>
      </div>
      <footer className="tgi-legend" title={KEYS_HELP}>
        {["checks", "consent", "execution", "result"].map((phase) => (
          <span key={phase} data-tone={phase}>
            {phase}
          </span>
        ))}
        <kbd>← → ↑ ↓</kbd>
      </footer>
    </section>
  );
}
