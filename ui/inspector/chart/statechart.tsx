import { type KeyboardEvent, type ReactNode, useId } from "react";
import type { AnyStateMachine } from "xstate";
import { childrenOf, initialOf, type Step } from "./chart.ts";
import { roundedPath, textWidth } from "./geometry.ts";
import {
  ARROW_LENGTH,
  type Arrow,
  type ChartLayout,
  type Fan,
  GUTTER,
  LINE_HEIGHT,
  layOut,
  type PlacedState,
} from "./layout.ts";
import type { Standing, Trace } from "./trace.ts";
import { useCamera } from "./use-camera.ts";

const STANDINGS = ["current", "passed", "ahead"] as const;
const PAN_STEP = 60;
const ZOOM_STEP = 1.25;

const layouts = new WeakMap<AnyStateMachine, ChartLayout>();

function layoutOf(machine: AnyStateMachine): ChartLayout {
  if (!layouts.has(machine)) layouts.set(machine, layOut(machine));
  return layouts.get(machine) as ChartLayout;
}

function standingOf(steps: readonly Step[], trace: Trace): Standing | undefined {
  return STANDINGS.find((each) => steps.some(({ definition }) => trace.get(definition) === each));
}

interface Part {
  trace: Trace;
  /** The arrowhead for a standing. */
  head(standing?: Standing): string;
}

function State({ state, trace, head, ...box }: PlacedState & Part): ReactNode {
  const { x, y, width, height } = box;
  const nests = childrenOf(state).length > 0;
  const middle = y + (nests ? 18 : height / 2);
  const radius = state.type === "final" ? height / 2 : 6;
  return (
    <g
      className="tgi-state"
      data-state={state.path.join(".")}
      data-type={state.type}
      data-standing={trace.get(state)}
    >
      <title>{[state.path.join("."), state.description].filter(Boolean).join(": ")}</title>
      <rect {...box} rx={nests ? 10 : radius} />
      {nests && (
        <rect
          className="tgi-tab"
          x={x + 8}
          y={y - 8}
          width={textWidth(state.key) + 12}
          height={16}
          rx={4}
        />
      )}
      <text x={nests ? x + 14 : x + width / 2} y={nests ? y : middle}>
        {state.key}
      </text>
      {state.parent && initialOf(state.parent) === state && (
        <g className="tgi-initial">
          <circle cx={x - GUTTER + 3} cy={middle} r={3} />
          <path d={`M${x - GUTTER + 3} ${middle}H${x}`} markerEnd={head()} />
        </g>
      )}
    </g>
  );
}

function Label({ steps, label, trace }: Arrow & Pick<Part, "trace">): ReactNode {
  if (!label) return null;
  return (
    <g className="tgi-label">
      <rect {...label} rx={4} />
      {steps.map((step, line) => (
        <text
          key={`${step.event} ${step.guard}`}
          x={label.x + label.width / 2}
          y={label.y + (line + 0.5) * LINE_HEIGHT}
          data-standing={trace.get(step.definition)}
        >
          {step.event}
          {step.guard && (
            <tspan className="tgi-guard">{`${step.event && " "}[${step.guard}]`}</tspan>
          )}
        </text>
      ))}
    </g>
  );
}

function FanOfGuards({ event, rows, trace, head, ...box }: Fan & Part): ReactNode {
  const steps = rows.map(({ step }) => step);
  return (
    <g className="tgi-fan">
      <rect {...box} rx={10} />
      <text x={box.x + 10} y={box.y + 14} data-standing={standingOf(steps, trace)}>
        {event}
      </text>
      {rows.map(({ step: { guard: name, definition }, guard }) => (
        <g key={name} data-standing={trace.get(definition)}>
          <text className="tgi-guard" x={guard.x} y={guard.y} textAnchor="end">{`[${name}]`}</text>
          <path
            className="tgi-arrow"
            d={`M${guard.x + 6} ${guard.y}h${ARROW_LENGTH + 2}`}
            data-standing={trace.get(definition)}
            markerEnd={head(trace.get(definition))}
          />
        </g>
      ))}
    </g>
  );
}

/** A machine's definition as a chart, with the trace marked on it. */
export function Statechart({
  machine,
  trace,
}: {
  machine: AnyStateMachine;
  trace: Trace;
}): ReactNode {
  const chart = layoutOf(machine);
  const current = chart.states.filter(
    ({ state }) => childrenOf(state).length === 0 && trace.get(state) === "current",
  );
  const camera = useCamera(chart, current[0]);
  const id = useId();
  const part: Part = { trace, head: (standing) => `url(#${id}${standing ?? "other"})` };
  const keys: Record<string, () => void> = {
    ArrowLeft: () => camera.pan(PAN_STEP, 0),
    ArrowRight: () => camera.pan(-PAN_STEP, 0),
    ArrowUp: () => camera.pan(0, PAN_STEP),
    ArrowDown: () => camera.pan(0, -PAN_STEP),
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  };
  const states = (nests: boolean): ReactNode =>
    chart.states
      .filter(({ state }) => childrenOf(state).length > 0 === nests)
      .map((placed) => <State key={placed.state.id} {...placed} {...part} />);
  const names = current.map(({ state }) => state.path.join(".")).join(", ");

  return (
    <div className="tgi-chart" ref={camera.frame}>
      <svg
        role="img"
        aria-label={`Chart of the ${machine.id} machine${names && `, in ${names}`}`}
        onPointerDown={camera.drag}
        onPointerMove={camera.drag}
      >
        <defs>
          {[...STANDINGS, "other"].map((standing) => (
            <marker
              key={standing}
              id={id + standing}
              data-standing={standing}
              markerUnits="userSpaceOnUse"
              markerWidth={7}
              markerHeight={7}
              refX={6.5}
              refY={3.5}
              orient="auto"
            >
              <path d="M0 0L7 3.5L0 7z" />
            </marker>
          ))}
        </defs>
        <g transform={camera.transform}>
          {states(true)}
          {chart.fans.map((fan) => (
            <FanOfGuards key={fan.y} {...fan} {...part} />
          ))}
          {chart.arrows.map(({ steps, points }) => (
            <path
              key={`${steps[0]?.source.id} ${steps[0]?.target.id}`}
              className="tgi-arrow"
              d={roundedPath(points)}
              data-standing={standingOf(steps, trace)}
              markerEnd={part.head(standingOf(steps, trace))}
            />
          ))}
          {chart.arrows.map((arrow) => (
            <Label
              key={`${arrow.steps[0]?.source.id} ${arrow.steps[0]?.target.id}`}
              {...arrow}
              trace={trace}
            />
          ))}
          {states(false)}
        </g>
      </svg>
      <div
        className="tgi-zoom"
        role="toolbar"
        aria-label="Zoom; arrow keys pan"
        onKeyDown={onKeyDown}
      >
        <button type="button" aria-label="Zoom out" onClick={() => camera.zoom(1 / ZOOM_STEP)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => camera.zoom(ZOOM_STEP)}>
          +
        </button>
        <button type="button" onClick={camera.fit}>
          Fit
        </button>
      </div>
    </div>
  );
}
