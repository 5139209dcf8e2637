import { shallowEqual } from "@xstate/react";
import type { ReactNode } from "react";
import { grantsOf } from "../../../catalog/settings.ts";
import { useSettings, useTools } from "../hooks.ts";
import { useGate, useStrings } from "../provider.tsx";
import { FoldedList } from "../text/fold.tsx";
import { VisibleText } from "../text/visible-text.tsx";
import { useAction } from "../use-action.ts";
import { SettingsRow, SettingsSection } from "./controls.tsx";

function Grant({ name, onRevoke }: { name: string; onRevoke(): void }): ReactNode {
  const strings = useStrings();
  const { settings, tools } = useGate();
  useTools();
  // A grant outlives its tool, such as one of a server that is not connected.
  const lapsed = useSettings(() => tools.get(name) && settings.status(name).lapsed);
  return (
    <SettingsRow
      title={
        <code>
          <VisibleText>{name}</VisibleText>
        </code>
      }
      hint={lapsed && strings.tools.lapsed}
    >
      <button
        type="button"
        className="tg-button"
        aria-label={strings.grants.revokeTool(name)}
        onClick={onRevoke}
      >
        {strings.grants.revoke}
      </button>
    </SettingsRow>
  );
}

export function GrantSettings(): ReactNode {
  const { grants: words } = useStrings();
  const { settings } = useGate();
  const grants = useSettings(grantsOf, shallowEqual);
  const { run, error } = useAction();
  return (
    <SettingsSection title={words.title} hint={words.hint} error={error}>
      <div className="tg-group">
        {grants.length === 0 && <p className="tg-empty">{words.none}</p>}
        <FoldedList items={grants} first={10} step={40}>
          {(shown) => (
            <div className="tg-rows">
              {shown.map((name) => (
                <Grant key={name} name={name} onRevoke={() => run(() => settings.revoke(name))} />
              ))}
            </div>
          )}
        </FoldedList>
      </div>
    </SettingsSection>
  );
}
