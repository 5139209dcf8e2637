import { type MouseEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Difference } from "../../../machines/audit.ts";
import { clamp } from "../chart/geometry.ts";
import { choicesOf, FILTERS } from "../model/filters.ts";
import type { Lane, Note, Row } from "../model/recording.ts";
import { currentRow, KEYS_HELP, positionOfRow } from "../model/stepping.ts";
import type { View } from "../model/view.ts";
import { detailOf, shown } from "../model/words.ts";
import { Menu, type PanelProps, Quiet, StateBadge } from "../parts.tsx";
import { useSize } from "../use-size.ts";
import { positionOnTrack, type Span, trackOf } from "./track.ts";

const ROW_HEIGHT = 28;
const SPEAKERS = { person: "Person", assistant: "Assistant", outside: "Outside" };

interface TimelineProps extends PanelProps {
  rows: readonly Row[];
  view: View;
  lane: Lane | undefined;
  /** Of the what-if, to mark their calls. */
  differences: Difference[] | undefined;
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
  return (
    <>
      <span className="tgi-number">{call.number}</span>
      <span className="tgi-tool" title={shown(call.name)}>
        {shown(call.name, 80)}
      </span>
      {call.asked && (
        <span className="tgi-badge" data-tone="consent" title="It asked">
          ?
        </span>
      )}
      <span className="tgi-track" style={{ backgroundImage: trackOf(lane, position, span) }} />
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

/** The least scroll that shows the row, or for a far one the scroll that centres it. */
function revealing(row: number, scrolled: number, height: number): number {
  const top = Math.max(0, row) * ROW_HEIGHT;
  const nearest = clamp(scrolled, top + ROW_HEIGHT - height, top);
  return Math.abs(nearest - scrolled) > height ? Math.round(top - height / 2) : nearest;
}

/** A lane for each call. Only the rows in sight are on the page. */
export function Timeline(props: TimelineProps): ReactNode {
  const { rows, position, lane, navigate, differences } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [scroll, setScroll] = useState({ top: 0, follows: "" });
  const current = currentRow({ position, rows, lane });
  const differing = useMemo(
    () => new Set(differences?.map(({ call }) => call?.number)),
    [differences],
  );

  // The scroll is worked out before the rows are rendered, so that a seek renders them once.
  const follows = `${current} ${height}`;
  const bottom = Math.max(0, rows.length * ROW_HEIGHT - height);
  const scrolled = clamp(
    scroll.follows === follows ? scroll.top : revealing(current, scroll.top, height),
    0,
    bottom,
  );
  if (scroll.follows !== follows) setScroll({ top: scrolled, follows });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the person's own scrolling is left alone
  useLayoutEffect(() => {
    (scroller.current as HTMLElement).scrollTop = scrolled;
  }, [follows]);

  const first = Math.floor(scrolled / ROW_HEIGHT);
  const inSight = rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1);
  const last = inSight.at(-1);
  const span = { from: inSight[0]?.start ?? 0, to: (last ? positionOfRow(last) : 0) + 2 };
  const choose = (row: Row, { target, clientX }: MouseEvent): void => {
    const track = (target as Element).closest(".tgi-track")?.getBoundingClientRect();
    const at =
      track && row.kind === "call"
        ? positionOnTrack(row, (clientX - track.left) / track.width, span)
        : undefined;
    navigate({
      at: at ?? positionOfRow(row),
      call: row.kind === "call" ? row.call.number : undefined,
    });
  };

  return (
    <section className="tgi-pane tgi-timeline" aria-label="Timeline">
      <Filters {...props} />
      <div
        className="tgi-rows"
        ref={scroller}
        onScroll={({ currentTarget }) =>
          Math.abs(currentTarget.scrollTop - scrolled) >= 1 &&
          setScroll({ top: currentTarget.scrollTop, follows })
        }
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
