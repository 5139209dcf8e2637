"use client";

export { CallArguments, CallOrigins, type CallPartProps, CallRisk } from "./calls/call-facts.tsx";
export type { CallKey } from "./calls/call-history.ts";
export { CallList, CallStatus } from "./calls/call-status.tsx";
export { useSummary } from "./calls/use-summary.ts";
export { CardFindings } from "./card/card-findings.tsx";
export { CardError, CardNoAlways, CardReasons, CardSteps, CardTitle } from "./card/card-parts.tsx";
export {
  CardAnswer,
  type CardAnswerProps,
  type CardControls,
  CardRoot,
  type CardRootProps,
  useCard,
} from "./card/card-root.tsx";
export { CardLine, Consent, PendingList } from "./card/consent.tsx";
export { ConsentCard, type ConsentCardProps } from "./card/consent-card.tsx";
export {
  useCall,
  useCallNumbers,
  useCards,
  useLateResults,
  useModelStatus,
  usePending,
  useSeen,
  useSettings,
  useTools,
  useVault,
} from "./hooks.ts";
export { LongList, type LongListProps } from "./long-list.tsx";
export {
  GateProvider,
  type GateProviderProps,
  useConversation,
  useGate,
  useStrings,
} from "./provider.tsx";
export { SeenIndicator } from "./seen-indicator.tsx";
export {
  SettingsRow,
  type SettingsRowProps,
  SettingsSection,
  type SettingsSectionProps,
} from "./settings/controls.tsx";
export { DataSettings, type DataSettingsProps } from "./settings/data-settings.tsx";
export { GrantSettings } from "./settings/grant-settings.tsx";
export { LockSettings, Unlocked } from "./settings/lock-settings.tsx";
export {
  ApprovalDurationSettings,
  PowerSettings,
  ProtectionSettings,
} from "./settings/policy-sections.tsx";
export { PromptInjectionSettings } from "./settings/prompt-injection.tsx";
export {
  AgentToolsSettings,
  SettingsPanel,
  type SettingsPanelProps,
  type SettingsTab,
} from "./settings/settings-panel.tsx";
export { ToolSettings } from "./settings/tool-settings.tsx";
export { DEFAULT_STRINGS, type StringOverrides, type Strings } from "./strings.ts";
export { VisibleText } from "./text/visible-text.tsx";
export { type Action, useAction } from "./use-action.ts";
