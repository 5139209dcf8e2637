import { endOf, type Lane } from "../model/recording.ts";
import { toneOf } from "../model/words.ts";

/** The positions that a track's width stands for: those of the rows in sight. */
export interface Span {
  from: number;
  to: number;
}

/** The share of a track that the shortest call still takes. */
const LEAST_WIDTH = 0.025;

/** A lane's states and the playhead as CSS gradients, which are far cheaper than an element each. */
export function trackOf(lane: Lane, position: number, { from, to }: Span): string {
  const place = (at: number): string => `${(((at - from) / (to - from)) * 100).toFixed(1)}%`;
  const end = lane.call.result ? endOf(lane) + Math.max(1, (to - from) * LEAST_WIDTH) : to;
  const colours = lane.steps.map(({ position: at, state }) => {
    const colour = `var(--tgi-${toneOf(state)})`;
    return at > position ? `color-mix(in srgb, ${colour} 30%, transparent)` : colour;
  });
  const bands = colours.flatMap((colour, index) =>
    colour === colours[index + 1]
      ? []
      : `${colour} 0 ${place(lane.steps[index + 1]?.position ?? end)}`,
  );
  const head = place(position + 0.5);
  return [
    `transparent ${head}, var(--tgi-accent) 0 calc(${head} + 1px)`,
    `transparent ${place(lane.start)}, ${bands.join()}`,
  ]
    .map((stops) => `linear-gradient(to right, ${stops}, transparent 0)`)
    .join();
}

/** The lane's event under a point of its track, `share` of the way along. */
export function positionOnTrack(lane: Lane, share: number, { from, to }: Span): number | undefined {
  return lane.steps.findLast(({ position }) => position <= from + share * (to - from))?.position;
}
