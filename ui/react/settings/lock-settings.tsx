import { type ReactNode, useState } from "react";
import { useSettings, useVault } from "../hooks.ts";
import { Icon } from "../icon.tsx";
import { ErrorNotice } from "../notice.tsx";
import { useGate, useStrings } from "../provider.tsx";
import { useAction } from "../use-action.ts";
import { ConfirmDialog } from "./confirm-dialog.tsx";
import { PeriodRow, SettingsRow, SettingsSection } from "./controls.tsx";

type Change = "set" | "change" | "remove";

function PassphraseField({ label, name }: { label: string; name: string }): ReactNode {
  const autoComplete = name === "current" ? "current-password" : "new-password";
  return (
    <label className="tg-form-field">
      {label}
      <input
        className="tg-input"
        type="password"
        name={name}
        autoComplete={autoComplete}
        required
      />
    </label>
  );
}

function PassphraseDialog({ change, onClose }: { change: Change; onClose(): void }): ReactNode {
  const { lock: words } = useStrings();
  const { vault } = useGate();

  async function save(form: FormData): Promise<void> {
    const { current, next, repeat } = Object.fromEntries(form) as Record<string, string>;
    if (next !== repeat) throw new Error(words.mismatch);
    await vault.setPassphrase(next ?? null, { current });
  }

  return (
    <ConfirmDialog
      title={words[change]}
      body={change === "remove" ? words.hint : words.noRecovery}
      confirm={words[change]}
      onConfirm={save}
      onClose={onClose}
    >
      {change !== "set" && <PassphraseField label={words.current} name="current" />}
      {change !== "remove" && <PassphraseField label={words.next} name="next" />}
      {change !== "remove" && <PassphraseField label={words.repeat} name="repeat" />}
    </ConfirmDialog>
  );
}

export function LockSettings(): ReactNode {
  const { lock: words } = useStrings();
  const { vault, settings } = useGate();
  const isSet = useVault().state !== "deviceKey";
  const minutes = useSettings(({ autoLockMinutes }) => autoLockMinutes);
  const [change, setChange] = useState<Change>();
  const { run, error } = useAction();
  const changes: Change[] = isSet ? ["change", "remove"] : ["set"];
  return (
    <SettingsSection title={words.title} hint={words.hint} error={error}>
      <div className="tg-group">
        <SettingsRow title={words.passphrase} hint={isSet ? words.isSet : words.notSet}>
          {changes.map((each) => (
            <button key={each} type="button" className="tg-button" onClick={() => setChange(each)}>
              {words[each]}
            </button>
          ))}
        </SettingsRow>
        {isSet && (
          <PeriodRow
            title={words.autoLock}
            value={minutes}
            presets={[1, 5, 15, 60]}
            describe={words.after}
            onChange={(period) => run(() => settings.setAutoLockMinutes(period))}
          />
        )}
      </div>
      {isSet && (
        <button type="button" className="tg-button" onClick={() => run(vault.lock)}>
          <Icon name="lock" />
          {words.lockNow}
        </button>
      )}
      {change && <PassphraseDialog change={change} onClose={() => setChange(undefined)} />}
    </SettingsSection>
  );
}

function UnlockForm(): ReactNode {
  const { lock: words } = useStrings();
  const { vault } = useGate();
  const { run, error, working } = useAction();
  return (
    <form
      className="tg tg-unlock tg-stack"
      aria-label={words.locked}
      onSubmit={(event) => {
        event.preventDefault();
        const passphrase = String(new FormData(event.currentTarget).get("current"));
        if (!working) run(() => vault.unlock(passphrase));
      }}
    >
      <Icon name="lock" />
      <h2>{words.locked}</h2>
      <p className="tg-hint">{words.lockedHint}</p>
      <PassphraseField label={words.passphrase} name="current" />
      <ErrorNotice error={error} />
      <button type="submit" className="tg-button" data-look="primary" aria-disabled={working}>
        {words.unlock}
      </button>
    </form>
  );
}

/** Shows its children only while the log is unlocked, and otherwise the form that unlocks it. */
export function Unlocked({ children }: { children?: ReactNode }): ReactNode {
  return useVault().locked ? <UnlockForm /> : children;
}
