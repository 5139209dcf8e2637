import { type ReactNode, useCallback, useEffect, useState } from "react";
import { messageOf } from "../../../catalog/errors.ts";
import type { ConversationInfo } from "../../../src/api.ts";
import { useSettings, useVault } from "../hooks.ts";
import { useGate, useStrings } from "../provider.tsx";
import { FoldedList } from "../text/fold.tsx";
import { useAction } from "../use-action.ts";
import { ConfirmDialog } from "./confirm-dialog.tsx";
import { PeriodRow, SettingsRow, SettingsSection, Switch } from "./controls.tsx";

export interface DataSettingsProps {
  /** What to call a conversation. Default: its id. */
  conversationName?(id: string): string | undefined;
  /** Called after conversations are erased here, so that the app can delete its own copy. */
  onErased?(): void;
}

function saveFile(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

function StoredConversations({ conversationName, onErased }: DataSettingsProps): ReactNode {
  const { data: words } = useStrings();
  const gate = useGate();
  const retentionDays = useSettings((settings) => settings.retentionDays);
  const { run, error } = useAction();
  const [stored, setStored] = useState<{ list?: ConversationInfo[]; error?: string }>({});
  const [redact, setRedact] = useState(false);
  const [question, setQuestion] = useState<{ erase: string } | { days: number }>();
  const nameOf = (id: string): string => conversationName?.(id) ?? id;

  const refresh = useCallback(
    () =>
      gate.conversations().then(
        (list) => setStored({ list }),
        (cause) => setStored({ error: messageOf(cause) }),
      ),
    [gate],
  );
  useEffect(() => void refresh(), [refresh]);

  async function erase(erasing: Promise<void>): Promise<void> {
    await erasing;
    onErased?.();
    await refresh();
  }

  const exportLog = (id: string): Promise<void> =>
    run(async () => saveFile(`${id}.toolgate.jsonl`, await gate.export(id, { redact })));

  const row = ({ id, updatedAt }: ConversationInfo): ReactNode => (
    <SettingsRow
      key={id}
      title={nameOf(id)}
      hint={updatedAt ? words.updated(updatedAt) : undefined}
    >
      <button
        type="button"
        className="tg-button"
        aria-label={words.exportOne(nameOf(id))}
        onClick={() => exportLog(id)}
      >
        {words.export}
      </button>
      <button
        type="button"
        className="tg-button"
        aria-label={words.eraseOne(nameOf(id))}
        onClick={() => setQuestion({ erase: id })}
      >
        {words.erase}
      </button>
    </SettingsRow>
  );

  return (
    <SettingsSection title={words.title} hint={words.hint} error={error ?? stored.error}>
      <div className="tg-group">
        {stored.list?.length === 0 && <p className="tg-empty">{words.none}</p>}
        <FoldedList items={stored.list ?? []} first={5} step={40}>
          {(shown) => <div className="tg-rows">{shown.map(row)}</div>}
        </FoldedList>
      </div>
      <div className="tg-group">
        <Switch
          title={words.redact}
          hint={words.redactHint}
          checked={redact}
          onChange={setRedact}
        />
        <PeriodRow
          title={words.retention}
          value={retentionDays}
          presets={[365, 90, 30, 7]}
          describe={words.keepFor}
          onChange={(days) =>
            days ? setQuestion({ days }) : run(() => gate.settings.setRetentionDays(null))
          }
        />
      </div>
      {question && (
        <ConfirmDialog
          danger
          confirm={words.erase}
          onClose={() => setQuestion(undefined)}
          {...("erase" in question
            ? {
                title: words.eraseTitle,
                body: words.eraseBody(nameOf(question.erase)),
                onConfirm: () => erase(gate.erase(question.erase)),
              }
            : {
                title: words.retentionTitle,
                body: words.retentionBody(question.days),
                onConfirm: () => erase(gate.settings.setRetentionDays(question.days)),
              })}
        />
      )}
    </SettingsSection>
  );
}

export function DataSettings(props: DataSettingsProps): ReactNode {
  return useVault().locked ? null : <StoredConversations {...props} />;
}
