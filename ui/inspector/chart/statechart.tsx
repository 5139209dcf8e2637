import { type KeyboardEvent, memo, type ReactNode, useId } from "react";
import type { AnyStateMachine } from "xstate";
import { initialOf, labelOf, type Step } from "./chart.ts";
import {
  type Arrow,
  type Drawing,
  INITIAL_MARK,
  isLeaf,
  LINE_HEIGHT,
  type PlacedState,
} from "./drawing.ts";
import { type Point, roundedPath } from "./geometry.ts";
import { layOut } from "./layout.ts";
import type { Standing, Trace } from "./trace.ts";
import { useCamera } from "./use-camera.ts";

const STANDINGS = ["current", "passed", "ahead"] as const;
const PAN_STEP = 60;
const ZOOM_STEP = 1.25;

const layouts = new WeakMap<AnyStateMachine, Drawing>();

function layoutOf(machine: AnyStateMachine): Drawing {
  if (!layouts.has(machine)) layouts.set(machine, layOut(machine));
  return layouts.get(machine) as Drawing;
}

function standingOf(steps: readonly Step[], trace: Trace): Standing | undefined {
  return STANDINGS.find((each) => steps.some(({ definition }) => trace.get(definition) === each));
}

interface StateProps {
  placed: PlacedState;
  standing: Standing | undefined;
  /** The arrowhead for the mark of an initial state. */
  head: string;
}

// A seek changes the standing of a few parts, so the others are not rendered again.
const State = memo(({ placed, standing, head }: StateProps): ReactNode => {
  const { state, tag, ...box } = placed;
  const { x, y, height } = box;
  const name = tag ?? box;
  const dot = { x: x - INITIAL_MARK + 5, y: y - 2 };
  return (
    <g
      className="tgi-state"
      data-state={state.path.join(".")}
      data-type={state.type}
      data-standing={standing}
    >
      <title>{[state.path.join("."), state.description].filter(Boolean).join(": ")}</title>
      <rect {...box} rx={state.type === "final" ? height / 2 : tag ? 10 : 6} />
      {tag && <rect className="tgi-tag" {...tag} rx={4} />}
      <text x={name.x + name.width / 2} y={name.y + name.height / 2}>
        {state.key}
      </text>
      {state.parent && initialOf(state.parent) === state && (
        <g className="tgi-initial">
          <circle cx={dot.x} cy={dot.y} r={3} />
          <path d={`M${dot.x} ${dot.y}L${x} ${y + 5}`} markerEnd={head} />
        </g>
      )}
    </g>
  );
});

const Line = memo((props: { step: Step; standing: Standing | undefined } & Point): ReactNode => {
  const { step, standing, ...place } = props;
  return (
    <text {...place} data-standing={standing}>
      {step.event}
      {step.guard && <tspan className="tgi-guard">{`${step.event && " "}[${step.guard}]`}</tspan>}
    </text>
  );
});

function Label({ lines, label, trace }: Arrow & { trace: Trace }): ReactNode {
  return (
    <g className="tgi-label">
      <rect {...label} rx={4} />
      {lines.map((step, line) => (
        <Line
          key={labelOf(step)}
          step={step}
          x={label.x + label.width / 2}
          y={label.y + (line + 0.5) * LINE_HEIGHT}
          standing={trace.get(step.definition)}
        />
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
    ({ state }) => isLeaf(state) && trace.get(state) === "current",
  );
  const camera = useCamera(chart, current[0]);
  const id = useId();
  const head = (standing?: Standing): string => `url(#${id}${standing ?? "other"})`;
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
      .filter(({ state }) => isLeaf(state) !== nests)
      .map((placed) => (
        <State
          key={placed.state.id}
          placed={placed}
          standing={trace.get(placed.state)}
          head={head()}
        />
      ));
  // Arrows share trunks, so those of the path are drawn last.
  const layerOf = ({ steps }: Arrow): number =>
    STANDINGS.toReversed().indexOf(standingOf(steps, trace) as Standing);
  const arrows = chart.arrows.toSorted((a, b) => layerOf(a) - layerOf(b));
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
          {arrows.map(({ steps, points }) => (
            <path
              key={`${steps[0].source.id} ${steps[0].target.id}`}
              className="tgi-arrow"
              d={roundedPath(points)}
              data-standing={standingOf(steps, trace)}
              markerEnd={head(standingOf(steps, trace))}
            />
          ))}
          {chart.arrows.map((arrow) => (
            <Label
              key={`${arrow.steps[0].source.id} ${arrow.steps[0].target.id}`}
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
