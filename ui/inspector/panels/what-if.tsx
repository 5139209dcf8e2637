import { type ReactNode, useMemo } from "react";
import {
  MODES,
  type Mode,
  POWER_ANSWERS,
  POWERS,
  PROTECTIONS,
} from "../../../catalog/vocabulary.ts";
import type { Difference } from "../../../machines/audit.ts";
import type { SettingsChanges } from "../../../src/testing/changes.ts";
import { choicesOf } from "../model/filters.ts";
import { counted, shown } from "../model/words.ts";
import { Facts, Menu, Notice, type PanelProps, Quiet, Section } from "../parts.tsx";
import { Differences } from "./differences.tsx";

const RECORDED = "as recorded";
const NO_MODE = "follow powers";

interface WhatIfProps extends PanelProps {
  changes: SettingsChanges | undefined;
  change(changes: SettingsChanges | undefined): void;
  differences: Difference[] | undefined;
}

function Form({ recording, position, changes = {}, change }: WhatIfProps): ReactNode {
  const { settings } = recording.stateAt(position);
  const { size } = recording.lanes;
  const tools = useMemo(
    () => (size ? choicesOf(recording.lanes.values(), "tool").map(([tool]) => tool) : []),
    [recording, size],
  );
  const modes = Object.entries(changes.tools ?? {});
  const setMode = (tool: string, mode: Mode | typeof NO_MODE | undefined): void => {
    const next = new Map(modes);
    if (mode) next.set(tool, mode === NO_MODE ? null : mode);
    else next.delete(tool);
    change({ ...changes, tools: Object.fromEntries(next) });
  };
  return (
    <Facts
      facts={[
        [
          "Protection",
          <Menu
            key="protection"
            label="Protection"
            none={`${RECORDED} (${settings.protection})`}
            choices={PROTECTIONS}
            value={changes.protection}
            choose={(protection) => change({ ...changes, protection })}
          />,
        ],
        ...POWERS.map((power): [string, ReactNode] => [
          `Power: ${power}`,
          <Menu
            key={power}
            label={`Power ${power}`}
            none={`${RECORDED} (${settings.powers[power]})`}
            choices={POWER_ANSWERS}
            value={changes.powers?.[power]}
            choose={(answer) =>
              change({ ...changes, powers: { ...changes.powers, [power]: answer } })
            }
          />,
        ]),
        ...modes.map(([tool, mode]): [string, ReactNode] => [
          `Mode: ${shown(tool)}`,
          <Menu
            key={tool}
            label={`Mode of ${shown(tool)}`}
            none={RECORDED}
            choices={[...MODES, NO_MODE]}
            value={mode ?? NO_MODE}
            choose={(chosen) => setMode(tool, chosen)}
          />,
        ]),
        [
          "Modes",
          <Menu
            key="tool"
            label="Change a tool's mode"
            none="choose a tool…"
            choices={tools}
            value={undefined}
            choose={(tool) => tool !== undefined && setMode(tool, "ask")}
          />,
        ],
      ]}
    />
  );
}

export function WhatIfPanel(props: WhatIfProps): ReactNode {
  const { changes, change, differences } = props;
  const [first] = differences ?? [];
  return (
    <>
      <Section title="Suppose, for the whole conversation">
        <Form {...props} />
        {changes && (
          <button type="button" onClick={() => change(undefined)}>
            Reset
          </button>
        )}
      </Section>
      <Section title="Decisions that differ">
        <div role="status">
          {!changes && <Quiet>Change a setting above. Nothing is saved, and no tool runs.</Quiet>}
          {changes && !differences && <Quiet>Deciding again…</Quiet>}
          {differences && !first && <Quiet>Every decision stays the same.</Quiet>}
          {differences && first && (
            <Notice tone="consent">
              <b>{counted(differences.length, "decision")} would differ.</b> After the first, at
              event {first.position}, the recorded future may not have happened: the model could
              have been told something else and made other calls.
            </Notice>
          )}
        </div>
        <Differences {...props} differences={differences ?? []} />
      </Section>
    </>
  );
}
