import { clamp } from "../chart/geometry.ts";
import { countUpTo, endOf, type Lane, type Row } from "./recording.ts";

export const KEYS_HELP = "← → event · Shift: 10 · ↑ ↓ row · Page Up, Page Down: 100 · Home, End";

interface Place {
  position: number;
  length: number;
  /** The rows that the filters leave. */
  rows: readonly Row[];
  lane: Lane | undefined;
}

/** A call's row stands for the call as it ended. */
export function positionOfRow(row: Row): number {
  return row.kind === "call" ? endOf(row) : row.start;
}

/** The index of the row that the view is on, or else of the last one before it. */
export function currentRow({ position, rows, lane }: Omit<Place, "length">): number {
  const last = countUpTo(rows, position, (row) => row.start) - 1;
  if (!lane || rows[last]?.start === position) return last;
  const own = countUpTo(rows, lane.start, (row) => row.start) - 1;
  return rows[own] === lane && endOf(lane) >= position ? own : last;
}

/** Undefined for a key that does not step. */
export function positionAfterKey(
  { key, shiftKey }: { key: string; shiftKey: boolean },
  place: Place,
): number | undefined {
  const { position, length, rows } = place;
  if (key === "ArrowUp" || key === "ArrowDown") {
    const index = currentRow(place);
    const on = rows[index];
    const passed = on && on !== place.lane && positionOfRow(on) < position;
    const row = rows[key === "ArrowDown" ? index + 1 : passed ? index : index - 1];
    return row ? positionOfRow(row) : position;
  }
  const stride = shiftKey ? 10 : 1;
  const move = {
    ArrowLeft: -stride,
    ArrowRight: stride,
    PageUp: -100,
    PageDown: 100,
    Home: -length,
    End: length,
  }[key];
  return move === undefined ? undefined : clamp(position + move, 0, length);
}
