import { useCallback, useEffect, useState } from "react";

/** What is on screen. A link carries all of it. */
export interface View {
  conversation?: string;
  /** The position. Without one, a live conversation shows its latest event. */
  at?: number;
  /** The chosen call's number. Without one, it is the call of the event at the position. */
  call?: number;
  tab?: string;
  tool?: string;
  code?: string;
  rule?: string;
}

export type Navigate = (change: View) => void;

const TEXTS = ["conversation", "tab", "tool", "code", "rule"] as const;
const NUMBERS = ["at", "call"] as const;
/** Browsers limit how often a page may change its address. */
const ADDRESS_DELAY_MS = 150;

function viewOf(hash: string): View {
  const fields = new URLSearchParams(hash.slice(1));
  const view: View = {};
  for (const name of TEXTS) view[name] = fields.get(name) ?? undefined;
  for (const name of NUMBERS)
    if (/^\d+$/.test(fields.get(name) ?? "")) view[name] = Number(fields.get(name));
  return view;
}

export function linkTo(view: View): string {
  const fields = Object.entries(view).filter(([, value]) => value !== undefined);
  const hash = new URLSearchParams(fields.map(([name, value]) => [name, String(value)]));
  return new URL(`#${hash}`, location.href).href;
}

/** With `linked`, the view lives in the address's fragment, which is never sent to a server. */
export function useView(linked: boolean): [View, Navigate] {
  const [{ view, moved }, setState] = useState(() => ({
    view: linked && typeof location === "object" ? viewOf(location.hash) : {},
    moved: false,
  }));
  useEffect(() => {
    if (!linked) return;
    const follow = (): void => setState({ view: viewOf(location.hash), moved: false });
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, [linked]);
  useEffect(() => {
    if (!linked || !moved) return;
    const write = (): void => history.replaceState(history.state, "", linkTo(view));
    const timer = setTimeout(write, ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [linked, moved, view]);
  const navigate = useCallback<Navigate>(
    (change) => setState((state) => ({ view: { ...state.view, ...change }, moved: true })),
    [],
  );
  return [view, navigate];
}
