import type { ReactNode } from "react";
import { Glyph } from "./glyph.tsx";

export const MENU_ID = "menu";

export function Page(props: { title: string; tools?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <main className="page">
      <header className="bar">
        <button type="button" className="round menu" aria-label="Menu" popoverTarget={MENU_ID}>
          <Glyph name="menu" />
        </button>
        <h1>{props.title}</h1>
        {props.tools}
      </header>
      {props.children}
    </main>
  );
}
