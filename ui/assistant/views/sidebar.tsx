import type { MouseEvent, ReactNode } from "react";
import type { Thread } from "../database.ts";
import { Glyph } from "./glyph.tsx";
import { MENU_ID } from "./page.tsx";

function closeMenu({ currentTarget }: MouseEvent): void {
  currentTarget.closest<HTMLElement>(":popover-open")?.hidePopover();
}

function Link({ to, children }: { to: string; children: ReactNode }): ReactNode {
  const isCurrent = to === "#/" ? location.hash.length <= 2 : location.hash.startsWith(to);
  return (
    <a href={to} aria-current={isCurrent ? "page" : undefined} onClick={closeMenu}>
      {children}
    </a>
  );
}

/** In view where there is room, and a popover elsewhere. */
export function Sidebar({ threads }: { threads: readonly Thread[] }): ReactNode {
  return (
    <nav id={MENU_ID} className="sidebar" popover="auto" aria-label="Main">
      <p className="brand">
        <img src="/icon.svg" alt="" width="22" height="22" />
        toolgate
      </p>
      <Link to="#/">
        <Glyph name="new" />
        New conversation
      </Link>
      <ul aria-label="Conversations">
        {threads.map(({ id, title }) => (
          <li key={id}>
            <Link to={`#/chat/${id}`}>
              <span>{title}</span>
            </Link>
          </li>
        ))}
      </ul>
      <Link to="#/things">
        <Glyph name="things" />
        Your things
      </Link>
      <Link to="#/settings">
        <Glyph name="settings" />
        Settings
      </Link>
    </nav>
  );
}
