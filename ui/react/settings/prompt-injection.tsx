import { type ReactNode, useRef } from "react";
import type { ModelStatus, ScannerModel } from "../../../src/scanner-port.ts";
import { useModelStatus, useSettings } from "../hooks.ts";
import { ErrorNotice, Warning } from "../notice.tsx";
import { useGate, useStrings } from "../provider.tsx";
import { useAction } from "../use-action.ts";
import { SettingsRow, SettingsSection, Switch } from "./controls.tsx";

function ModelRow({ model, status }: { model: ScannerModel; status: ModelStatus }): ReactNode {
  const { injection: words, settings: common } = useStrings();
  const { settings } = useGate();
  const { run, error } = useAction();
  const download = useRef<AbortController>(undefined);

  async function start(): Promise<void> {
    download.current = new AbortController();
    const { signal } = download.current;
    await model.download({ signal }).catch((cause) => {
      if (!signal.aborted) throw cause;
    });
  }

  async function cancel(): Promise<void> {
    download.current?.abort();
    await model.remove();
  }

  async function remove(): Promise<void> {
    // Left on without its model, the check would stop every call.
    await settings.setInjectionCheck(false);
    await model.remove();
  }

  function view(): [hint: string, button: string, act: () => Promise<void>] {
    switch (status.state) {
      case "absent":
        return [words.absent, words.download, start];
      case "failed":
        return [words.absent, words.retry, start];
      case "downloading":
        return [words.downloading(status.loaded, status.total), common.cancel, cancel];
      case "ready":
        return [words.ready(status.bytes), words.remove, remove];
    }
  }

  const [hint, button, act] = view();
  return (
    <>
      <div className="tg-group">
        <SettingsRow title={model.name} hint={hint}>
          {status.state === "downloading" && (
            <progress
              className="tg-progress"
              aria-label={words.progress}
              value={status.total ? status.loaded / status.total : undefined}
            />
          )}
          <button type="button" className="tg-button" onClick={() => run(act)}>
            {button}
          </button>
        </SettingsRow>
      </div>
      <ErrorNotice error={status.state === "failed" ? status.message : error} />
    </>
  );
}

/** Settings → AI Controls → Prompt Injection. */
export function PromptInjectionSettings(): ReactNode {
  const { injection: words } = useStrings();
  const { scanner, settings } = useGate();
  const status = useModelStatus();
  const { injectionCheck, checkFilesAndCommands } = useSettings();
  const { run, error } = useAction();
  const ready = scanner !== undefined && (!scanner.model || status?.state === "ready");
  const missing = scanner ? words.needsModel : words.noScanner;
  return (
    <SettingsSection title={words.title} hint={words.hint} error={error}>
      {scanner?.model && status && <ModelRow model={scanner.model} status={status} />}
      <div className="tg-group">
        <Switch
          title={words.check}
          hint={ready ? words.checkHint : missing}
          checked={injectionCheck}
          disabled={!ready && !injectionCheck}
          onChange={(on) => run(() => settings.setInjectionCheck(on))}
        />
        <Switch
          title={words.files}
          hint={words.filesHint}
          checked={checkFilesAndCommands}
          disabled={!injectionCheck}
          onChange={(on) => run(() => settings.setCheckFilesAndCommands(on))}
        />
      </div>
      {injectionCheck && !ready && <Warning>{words.cannotRun}</Warning>}
    </SettingsSection>
  );
}
