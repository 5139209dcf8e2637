import { type ReactNode, useId } from "react";
import { FocusKeeper } from "../focus-keeper.tsx";
import { ErrorNotice } from "../notice.tsx";

interface Labelled {
  title: ReactNode;
  hint?: ReactNode;
}

export interface SettingsSectionProps extends Labelled {
  error?: string;
  children?: ReactNode;
}

export function SettingsSection({ title, hint, error, children }: SettingsSectionProps): ReactNode {
  const id = useId();
  return (
    <section className="tg tg-section" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {hint && <p className="tg-hint">{hint}</p>}
      <ErrorNotice error={error} />
      <FocusKeeper className="tg-stack">{children}</FocusKeeper>
    </section>
  );
}

function Caption({ title, hint, id }: Labelled & { id?: string }): ReactNode {
  return (
    <span className="tg-caption">
      <span id={id && `${id}-title`}>{title}</span>
      {hint && (
        <span id={id && `${id}-hint`} className="tg-hint">
          {hint}
        </span>
      )}
    </span>
  );
}

function captionedBy(id: string, hint: ReactNode): Record<string, string | undefined> {
  return { "aria-labelledby": `${id}-title`, "aria-describedby": hint ? `${id}-hint` : undefined };
}

export type SettingsRowProps = Labelled & { children?: ReactNode };

export function SettingsRow({ title, hint, children }: SettingsRowProps): ReactNode {
  return (
    <div className="tg-setting">
      <Caption title={title} hint={hint} />
      <div className="tg-setting-control">{children}</div>
    </div>
  );
}

interface SwitchProps extends Labelled {
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

export function Switch({ title, hint, checked, disabled, onChange }: SwitchProps): ReactNode {
  const id = useId();
  return (
    <label className="tg-setting" data-control="switch">
      <Caption id={id} title={title} hint={hint} />
      <input
        type="checkbox"
        role="switch"
        className="tg-switch"
        checked={checked}
        aria-checked={checked}
        disabled={disabled}
        onChange={({ target }) => onChange(target.checked)}
        {...captionedBy(id, hint)}
      />
    </label>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly (Labelled & { value: Value })[];
  onChange(value: Value): void;
}

/** Radio buttons, as a list with hints or as one segmented strip. */
export function Choices<Value extends string>(
  props: ChoiceProps<Value> & { look: "list" | "segments" },
): ReactNode {
  const name = useId();
  return (
    <div
      className={props.look === "list" ? "tg-group tg-choices" : "tg-segments"}
      role="radiogroup"
      aria-label={props.label}
    >
      {props.options.map(({ value, title, hint }) => (
        <label key={value}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
            {...captionedBy(name + value, hint)}
          />
          <Caption id={name + value} title={title} hint={hint} />
        </label>
      ))}
    </div>
  );
}

export function Select<Value extends string | number | null>(props: ChoiceProps<Value>): ReactNode {
  const { label, value, options, onChange } = props;
  return (
    <select
      className="tg-input"
      aria-label={label}
      value={String(value)}
      onChange={({ target }) => onChange(options[target.selectedIndex]?.value as Value)}
    >
      {options.map((option) => (
        <option key={option.value} value={String(option.value)}>
          {option.title}
        </option>
      ))}
    </select>
  );
}

interface PeriodProps {
  title: string;
  value: number | null;
  presets: readonly number[];
  describe(period: number | null): string;
  onChange(period: number | null): void;
}

/** A length of time, or none. A value that the app set itself joins the presets. */
export function PeriodRow({ title, value, presets, describe, onChange }: PeriodProps): ReactNode {
  const periods = [...new Set([null, ...presets, value])];
  const options = periods.map((period) => ({ value: period, title: describe(period) }));
  return (
    <SettingsRow title={title}>
      <Select label={title} value={value} options={options} onChange={onChange} />
    </SettingsRow>
  );
}
