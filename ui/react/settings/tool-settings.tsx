import { shallowEqual } from "@xstate/react";
import { memo, type ReactNode, useDeferredValue, useMemo, useState } from "react";
import type { ToolRecord } from "../../../catalog/record.ts";
import { MODES, type Mode } from "../../../catalog/vocabulary.ts";
import type { RegisteredTool } from "../../../src/api.ts";
import { RiskBadge } from "../calls/call-facts.tsx";
import { useSettings, useTools } from "../hooks.ts";
import { Icon } from "../icon.tsx";
import { ErrorNotice, Warning } from "../notice.tsx";
import { useGate, useStrings } from "../provider.tsx";
import type { Strings } from "../strings.ts";
import { FoldedList, FoldedText } from "../text/fold.tsx";
import { VisibleText } from "../text/visible-text.tsx";
import { useAction } from "../use-action.ts";
import { Select, SettingsSection } from "./controls.tsx";
import { TrifectaDialog, type WarnedChange } from "./trifecta-dialog.tsx";

function marksOf(record: ToolRecord): (keyof Strings["marks"])[] {
  return [
    record.readsPrivateData && ("privateData" as const),
    record.readsUntrustedContent && ("untrustedContent" as const),
    record.canTransmit && ("canTransmit" as const),
  ].filter((mark) => mark !== false);
}

const ToolRow = memo(function ToolRow({ entry }: { entry: RegisteredTool }): ReactNode {
  const { name, record, tool } = entry;
  const strings = useStrings();
  const { settings, tools } = useGate();
  const { run, error } = useAction();
  const [warned, setWarned] = useState<WarnedChange>();
  const [setToAsk, setSetToAsk] = useState<string[]>();
  const status = useSettings(() => {
    if (!tools.get(name)) return undefined;
    const { mode, lapsed, preview } = settings.status(name);
    return { mode, lapsed, verdict: preview.verdict };
  }, shallowEqual);
  if (!status) return null;

  async function choose(mode: Mode | null): Promise<void> {
    const warning = mode === "off" ? undefined : settings.warningFor(name);
    if (warning) return setWarned({ tool: name, mode, ...warning });
    // Another tab may have completed the other two marks meanwhile.
    setSetToAsk((await settings.setMode(name, mode)).warning?.transmitters);
  }

  // With a default mode, having no mode of its own means that default, and not the powers.
  const modes = record.defaultMode ? MODES : [null, ...MODES];
  return (
    <li className="tg-tool" data-mode={status.mode}>
      <div className="tg-caption">
        <code>
          <VisibleText>{name}</VisibleText>
        </code>
        {tool.description && (
          <span className="tg-hint">
            <FoldedText>{tool.description}</FoldedText>
          </span>
        )}
      </div>
      <div className="tg-tool-mode">
        <Select
          label={strings.tools.modeOf(name)}
          value={status.mode ?? null}
          options={modes.map((value) => ({
            value,
            title: value ? strings.modes[value] : strings.tools.followPowers,
          }))}
          onChange={(mode) => run(() => choose(mode))}
        />
        <span className="tg-hint">{strings.verdicts[status.verdict]}</span>
      </div>
      <div className="tg-facts">
        <RiskBadge risk={record.risk} />
        <span>{strings.reversibility[record.reversibility]}</span>
        {marksOf(record).map((mark) => (
          <span key={mark} className="tg-mark">
            <Icon name={mark} />
            {strings.marks[mark]}
          </span>
        ))}
      </div>
      {status.lapsed && <Warning>{strings.tools.lapsed}</Warning>}
      {setToAsk && <Warning>{strings.trifecta.applied(setToAsk)}</Warning>}
      <ErrorNotice error={error} />
      {warned && <TrifectaDialog change={warned} onClose={() => setWarned(undefined)} />}
    </li>
  );
});

/** The tools whose name, description, source, risk or marks hold every word of the query. */
function useMatches(query: string): RegisteredTool[] {
  const strings = useStrings();
  const tools = useTools();
  const index = useMemo(
    () =>
      tools.map(({ name, tool, record }) => {
        const marks = marksOf(record).map((mark) => strings.marks[mark]);
        return [name, tool.description, tool.source, record.risk, ...marks].join(" ").toLowerCase();
      }),
    [tools, strings],
  );
  const words = query.toLowerCase().split(/\s+/);
  return tools.filter((_, at) => words.every((word) => index[at]?.includes(word)));
}

export function ToolSettings(): ReactNode {
  const { tools: words } = useStrings();
  const [query, setQuery] = useState("");
  const searched = useDeferredValue(query);
  const matches = useMatches(searched);
  return (
    <SettingsSection title={words.title} hint={words.hint}>
      <div className="tg-search">
        <input
          type="search"
          className="tg-input"
          aria-label={words.search}
          placeholder={words.search}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        <span className="tg-hint" role="status">
          {words.found(matches.length)}
        </span>
      </div>
      {matches.length > 0 && (
        <div className="tg-group">
          <FoldedList key={searched} items={matches} first={8} step={25}>
            {(shown) => (
              <ul className="tg-rows">
                {shown.map((entry) => (
                  <ToolRow key={entry.name} entry={entry} />
                ))}
              </ul>
            )}
          </FoldedList>
        </div>
      )}
    </SettingsSection>
  );
}
