import { type PointerEvent, type RefObject, useEffect, useRef, useState } from "react";
import { useSize } from "../use-size.ts";
import { type Box, clamp, type Point, type Size } from "./geometry.ts";

/** A chart that fits only below this scale is shown larger, and follows the current state. */
const READABLE = 0.64;
const FOLLOWING = 0.8;
const [LEAST, MOST, MOST_FITTED] = [0.2, 4, 1.25];

interface Shot extends Point {
  scale: number;
}

export interface Camera {
  frame: RefObject<HTMLDivElement | null>;
  transform: string;
  drag(event: PointerEvent): void;
  pan(x: number, y: number): void;
  zoom(factor: number): void;
  fit(): void;
}

function framing(frame: Size, chart: Size, least: number, focus?: Box): Shot {
  const fitted = Math.min(frame.width / chart.width, frame.height / chart.height);
  const scale = fitted < least ? FOLLOWING : Math.min(fitted, MOST_FITTED);
  const offset = (start: "x" | "y", side: "width" | "height"): number => {
    const spare = frame[side] - chart[side] * scale;
    if (spare >= 0) return spare / 2;
    const centre = focus ? focus[start] + focus[side] / 2 : 0;
    return clamp(frame[side] / 2 - centre * scale, spare, 0);
  };
  return { x: offset("x", "width"), y: offset("y", "height"), scale };
}

function zoomed({ x, y, scale }: Shot, factor: number, about: Point): Shot {
  const ratio = clamp(scale * factor, LEAST, MOST) / scale;
  return {
    x: about.x - (about.x - x) * ratio,
    y: about.y - (about.y - y) * ratio,
    scale: scale * ratio,
  };
}

/** Pan and zoom. Until the person moves it, the camera keeps `focus` in sight. */
export function useCamera(chart: Size, focus: Box | undefined): Camera {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const [chosen, choose] = useState<Shot>();
  const shot = chosen ?? framing(size, chart, READABLE, focus);

  // React's own wheel listener is passive, and so cannot keep the page from scrolling.
  useEffect(() => {
    const element = frame.current;
    const onWheel = (event: WheelEvent): void => {
      // Where the panes are stacked, the wheel scrolls them, and only a pinch or Ctrl zooms.
      const panes = element?.closest(".tgi-panes");
      if (panes && panes.scrollHeight > panes.clientHeight && !event.ctrlKey) return;
      event.preventDefault();
      const { left, top } = (element as Element).getBoundingClientRect();
      const about = { x: event.clientX - left, y: event.clientY - top };
      const factor = Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500));
      choose((now = shot) => zoomed(now, factor, about));
    };
    element?.addEventListener("wheel", onWheel, { passive: false });
    return () => element?.removeEventListener("wheel", onWheel);
  }, [shot]);

  const pan = (x: number, y: number): void =>
    choose((now = shot) => ({ ...now, x: now.x + x, y: now.y + y }));
  const pointer = useRef<Point>({ x: 0, y: 0 });
  return {
    frame,
    transform: `translate(${shot.x} ${shot.y}) scale(${shot.scale})`,
    pan,
    drag({ type, currentTarget, pointerId, clientX: x, clientY: y }) {
      if (type === "pointerdown") currentTarget.setPointerCapture(pointerId);
      else if (currentTarget.hasPointerCapture(pointerId))
        pan(x - pointer.current.x, y - pointer.current.y);
      pointer.current = { x, y };
    },
    zoom: (factor) => choose(zoomed(shot, factor, { x: size.width / 2, y: size.height / 2 })),
    fit: () => choose(framing(size, chart, 0)),
  };
}
