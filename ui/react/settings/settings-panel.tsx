import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { useStrings } from "../provider.tsx";
import { DataSettings, type DataSettingsProps } from "./data-settings.tsx";
import { GrantSettings } from "./grant-settings.tsx";
import { LockSettings, Unlocked } from "./lock-settings.tsx";
import { ApprovalDurationSettings, PowerSettings, ProtectionSettings } from "./policy-sections.tsx";
import { PromptInjectionSettings } from "./prompt-injection.tsx";
import { ToolSettings } from "./tool-settings.tsx";

/** Settings → Agent Tools. */
export function AgentToolsSettings(props: DataSettingsProps): ReactNode {
  return (
    <Unlocked>
      <PowerSettings />
      <ToolSettings />
      <GrantSettings />
      <ApprovalDurationSettings />
      <ProtectionSettings />
      <LockSettings />
      <DataSettings {...props} />
    </Unlocked>
  );
}

export interface SettingsTab {
  id: string;
  label: string;
  content: ReactNode;
}

export interface SettingsPanelProps extends DataSettingsProps {
  /** The app's own tabs, shown after `agent-tools` and `ai-controls`. */
  tabs?: readonly SettingsTab[];
  defaultTab?: string;
}

/** All of the gate's settings, in tabs. While the log is locked, the form that unlocks it. */
export function SettingsPanel({ tabs = [], defaultTab, ...data }: SettingsPanelProps): ReactNode {
  const { settings: words } = useStrings();
  const id = useId();
  const [chosen, choose] = useState(defaultTab);
  const all: [SettingsTab, ...SettingsTab[]] = [
    { id: "agent-tools", label: words.agentTools, content: <AgentToolsSettings {...data} /> },
    { id: "ai-controls", label: words.aiControls, content: <PromptInjectionSettings /> },
    ...tabs,
  ];
  const current = all.find((tab) => tab.id === chosen) ?? all[0];

  function moveByKey({ key, currentTarget }: KeyboardEvent): void {
    const at = all.indexOf(current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[key];
    if (to === undefined) return;
    const index = (to + all.length) % all.length;
    choose(all[index]?.id);
    (currentTarget.children[index] as HTMLElement).focus();
  }

  return (
    <Unlocked>
      <div className="tg tg-settings">
        <div className="tg-tabs" role="tablist" aria-label={words.title} onKeyDown={moveByKey}>
          {all.map((tab) => (
            <button
              key={tab.id}
              id={id + tab.id}
              type="button"
              role="tab"
              aria-selected={tab === current}
              aria-controls={id}
              tabIndex={tab === current ? 0 : -1}
              onClick={() => choose(tab.id)}
            >
              {tab.label}
            </button>
          ))}
        </div>
        <div key={current.id} id={id} role="tabpanel" aria-labelledby={id + current.id}>
          {current.content}
        </div>
      </div>
    </Unlocked>
  );
}
