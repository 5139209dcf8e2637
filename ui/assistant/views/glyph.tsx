import type { ReactNode } from "react";

const PATHS = {
  new: "M10 4v12M4 10h12",
  menu: "M3.5 6.5h13M3.5 13.5h13",
  close: "m5 5 10 10M15 5 5 15",
  send: "M10 16V4.5M5 9.25l5-5 5 5",
  stop: "M6.5 6.5h7v7h-7Z",
  things: "M3 4h14v4H3ZM4.25 8v8h11.5V8M8.25 11h3.5",
  settings:
    "M3 6h7m4 0h3M3 14h3m4 0h7M12 4a2 2 0 1 0 0 4 2 2 0 0 0 0-4ZM8 12a2 2 0 1 0 0 4 2 2 0 0 0 0-4Z",
  inspector: "M3 4h14v12H3ZM11.5 4v12",
  poisoned: "M10 3 2.5 16.25h15L10 3ZM10 8.25v3.5M10 13.9v.01",
  everyday: "M10 2.75a7.25 7.25 0 1 0 0 14.5 7.25 7.25 0 0 0 0-14.5ZM7 10.25l2 2 4-4.5",
  plan: "M8 5.5h8.5M8 10h8.5M8 14.5h8.5M3.75 5.5h.75M3.75 10h.75M3.75 14.5h.75",
  reload: "M16.25 10A6.25 6.25 0 1 1 14.3 5.45L16 7M16.25 3.25v4h-4",
};

export type GlyphName = keyof typeof PATHS;

export function Glyph({ name }: { name: GlyphName }): ReactNode {
  return (
    <svg className="glyph" data-glyph={name} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
