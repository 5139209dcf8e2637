import { type ReactNode, useState } from "react";
import type { Source } from "../../catalog/taint.ts";
import type { CallState } from "../../machines/call-states.ts";
import { endOf, type Recording } from "./model/recording.ts";
import type { Navigate } from "./model/view.ts";
import { counted, shown, sourceName, toneOf } from "./model/words.ts";

const FIRST_CHARACTERS = 4_000;
const FIRST_ITEMS = 25;

/** What every panel looks at, and how it moves the view. */
export interface PanelProps {
  recording: Recording;
  position: number;
  navigate: Navigate;
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="tgi-section" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

export function Quiet({ children }: { children: ReactNode }): ReactNode {
  return <p className="tgi-quiet">{children}</p>;
}

export function Notice({ tone, children }: { tone: string; children: ReactNode }): ReactNode {
  return (
    <p className="tgi-notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </p>
  );
}

export function StateBadge({ state }: { state: CallState }): ReactNode {
  return (
    <span className="tgi-badge" data-tone={toneOf(state)}>
      {state}
    </span>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="tgi-facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A value as JSON. A long one shows its start until the rest is asked for. */
export function Json({ value }: { value: unknown }): ReactNode {
  const [whole, showWhole] = useState<unknown>();
  const text = JSON.stringify(value, null, 2);
  const cut = text.length > FIRST_CHARACTERS && whole !== value;
  return (
    <>
      <pre className="tgi-json">{shown(text, cut ? FIRST_CHARACTERS : Infinity)}</pre>
      {cut && (
        <button type="button" onClick={() => showWhole(value)}>
          Show all {counted(text.length, "character")}
        </button>
      )}
    </>
  );
}

/** A list that starts short, so that a seek costs the same however many items there are. */
export function List<Item>(props: {
  items: readonly Item[];
  first?: number;
  empty?: string;
  children(item: Item, index: number): ReactNode;
}): ReactNode {
  const { items, first = FIRST_ITEMS, empty, children } = props;
  const [most, setMost] = useState(first);
  if (items.length === 0) return empty && <Quiet>{empty}</Quiet>;
  return (
    <ul className="tgi-list">
      {items.slice(0, most).map((item, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a log's items may repeat, and keep no order-bound state
        <li key={index}>{children(item, index)}</li>
      ))}
      {items.length > most && (
        <li>
          <button type="button" onClick={() => setMost(most * 4)}>
            Show more of {items.length.toLocaleString("en")}
          </button>
        </li>
      )}
    </ul>
  );
}

/** Leads to the end of the call that brought something in, where this log has that call. */
export function SourceLink(props: { source: Source } & Omit<PanelProps, "position">): ReactNode {
  const { source, recording, navigate } = props;
  const lane = source.call === undefined ? undefined : recording.lanes.get(source.call);
  if (lane?.call.id !== source.id) return <code>{sourceName(source)}</code>;
  return (
    <button
      type="button"
      className="tgi-link"
      title={sourceName(source)}
      onClick={() => navigate({ at: endOf(lane), call: source.call })}
    >
      {sourceName(source)}
    </button>
  );
}

/** A row of buttons of which one is chosen. */
export function Tabs<Name extends string>(props: {
  label: string;
  tabs: Record<Name, ReactNode>;
  chosen: Name;
  choose(name: NoInfer<Name>): void;
}): ReactNode {
  const { label, tabs, chosen, choose } = props;
  return (
    <nav className="tgi-tabs" aria-label={label}>
      {(Object.keys(tabs) as Name[]).map((name) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === chosen}
          onClick={() => choose(name)}
        >
          {tabs[name]}
        </button>
      ))}
    </nav>
  );
}

/** A menu whose first choice, `none`, is no choice. Values may be any text, even empty. */
export function Menu<Value extends string>(props: {
  label: string;
  none?: string;
  choices: readonly (Value | readonly [Value, string])[];
  value: Value | undefined;
  choose(value: Value | undefined): void;
  onFocus?(): void;
}): ReactNode {
  const { label, none, value, choose, onFocus } = props;
  const choices = props.choices.map((each) =>
    typeof each === "string" ? ([each, each] as const) : each,
  );
  if (value !== undefined && !choices.some(([each]) => each === value))
    choices.push([value, value]);
  return (
    <select
      aria-label={label}
      data-chosen={none && value !== undefined ? "" : undefined}
      value={choices.findIndex(([each]) => each === value)}
      onChange={({ target }) => choose(choices[Number(target.value)]?.[0])}
      onFocus={onFocus}
    >
      {none && <option value={-1}>{none}</option>}
      {choices.map(([, text], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the index is the option's value
        <option key={index} value={index}>
          {shown(text)}
        </option>
      ))}
    </select>
  );
}
