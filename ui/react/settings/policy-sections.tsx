import type { ReactNode } from "react";
import { APPROVAL_DURATIONS, POWER_ANSWERS, PROTECTIONS } from "../../../catalog/vocabulary.ts";
import { useSettings, useTools } from "../hooks.ts";
import { useGate, useStrings } from "../provider.tsx";
import { useAction } from "../use-action.ts";
import { Choices, SettingsRow, SettingsSection } from "./controls.tsx";

export function PowerSettings(): ReactNode {
  const { powers: words, powerAnswers } = useStrings();
  const { settings } = useGate();
  const tools = useTools();
  const answers = useSettings(({ powers }) => powers);
  const { run, error } = useAction();
  const options = POWER_ANSWERS.map((value) => ({ value, title: powerAnswers[value] }));
  return (
    <SettingsSection title={words.title} hint={words.hint} error={error}>
      <div className="tg-group">
        {settings.powers().map((power) => (
          <SettingsRow
            key={power}
            title={words[power]}
            hint={words.tools(tools.filter(({ record }) => record.powers.includes(power)).length)}
          >
            <Choices
              look="segments"
              label={words[power]}
              value={answers[power]}
              options={options}
              onChange={(answer) => run(() => settings.setPower(power, answer))}
            />
          </SettingsRow>
        ))}
      </div>
    </SettingsSection>
  );
}

function ChoiceSection<Value extends string>(props: {
  words: Record<"title" | "hint" | NoInfer<Value> | `${NoInfer<Value>}Hint`, string>;
  values: readonly Value[];
  value: Value;
  save(value: Value): Promise<void>;
}): ReactNode {
  const { words, values, value, save } = props;
  const { run, error } = useAction();
  return (
    <SettingsSection title={words.title} hint={words.hint} error={error}>
      <Choices
        look="list"
        label={words.title}
        value={value}
        options={values.map((each) => ({
          value: each,
          title: words[each],
          hint: words[`${each}Hint`],
        }))}
        onChange={(chosen) => run(() => save(chosen))}
      />
    </SettingsSection>
  );
}

export function ApprovalDurationSettings(): ReactNode {
  return (
    <ChoiceSection
      words={useStrings().duration}
      values={APPROVAL_DURATIONS}
      value={useSettings(({ approvalDuration }) => approvalDuration)}
      save={useGate().settings.setApprovalDuration}
    />
  );
}

export function ProtectionSettings(): ReactNode {
  return (
    <ChoiceSection
      words={useStrings().protection}
      values={PROTECTIONS}
      value={useSettings(({ protection }) => protection)}
      save={useGate().settings.setProtection}
    />
  );
}
