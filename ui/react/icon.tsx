import type { ReactNode } from "react";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const PATHS = {
  shield: "M8 1.75 2.75 3.6v4c0 3.1 2.1 5.4 5.25 6.65 3.15-1.25 5.25-3.55 5.25-6.65v-4L8 1.75Z",
  warning: "M8 2.25 1.6 13.4h12.8L8 2.25ZM8 6.6v3M8 11.5v.01",
  check: "m3.25 8.5 3 3 6.5-7",
  refused: `${CIRCLE}M3.6 3.6l8.8 8.8`,
  clock: `${CIRCLE}M8 4.75V8l2.1 1.4`,
  spinner: "M8 2.25A5.75 5.75 0 1 1 2.25 8",
  chevron: "m6 3.75 4.25 4.25L6 12.25",
  lock: "M3.5 7.25h9v6.5h-9v-6.5ZM5.25 7.25V5a2.75 2.75 0 0 1 5.5 0v2.25",
  privateData: "M8 2.25a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2ZM2.9 13.75a5.2 4.6 0 0 1 10.2 0",
  untrustedContent: `${CIRCLE}M1.75 8h12.5M8 1.75c-3.2 3.4-3.2 9.1 0 12.5 3.2-3.4 3.2-9.1 0-12.5Z`,
  canTransmit: "M4.25 11.75l7.5-7.5M5.5 4.25h6.25v6.25",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg
      className="tg-icon"
      data-icon={name}
      viewBox="0 0 16 16"
      width="16"
      height="16"
      fill="none"
      stroke="currentColor"
      aria-hidden="true"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}
