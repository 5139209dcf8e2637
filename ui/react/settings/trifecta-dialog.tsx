import { type ReactNode, useState } from "react";
import type { Mode } from "../../../catalog/vocabulary.ts";
import { useGate, useStrings } from "../provider.tsx";
import { FoldedList } from "../text/fold.tsx";
import { VisibleText } from "../text/visible-text.tsx";
import { ConfirmDialog } from "./confirm-dialog.tsx";

export interface WarnedChange {
  tool: string;
  mode: Mode | null;
  transmitters: string[];
}

/** Shown before a tool that completes the trifecta is turned on. */
export function TrifectaDialog(props: { change: WarnedChange; onClose(): void }): ReactNode {
  const { tool, mode, transmitters } = props.change;
  const { trifecta: words } = useStrings();
  const { settings } = useGate();
  const [keep, setKeep] = useState<string[]>([]);
  const toggle = (name: string): void =>
    setKeep(keep.includes(name) ? keep.filter((other) => other !== name) : [...keep, name]);
  return (
    <ConfirmDialog
      title={words.title}
      body={<VisibleText>{words.body(tool)}</VisibleText>}
      confirm={words.confirm}
      onConfirm={() => settings.setMode(tool, mode, { keep })}
      onClose={props.onClose}
    >
      <fieldset>
        <legend className="tg-label">{words.transmitters}</legend>
        <FoldedList items={transmitters} first={8}>
          {(shown) => (
            <div className="tg-group tg-choices">
              {shown.map((name) => (
                <label key={name}>
                  <input
                    type="checkbox"
                    checked={!keep.includes(name)}
                    onChange={() => toggle(name)}
                  />
                  <code>
                    <VisibleText>{name}</VisibleText>
                  </code>
                </label>
              ))}
            </div>
          )}
        </FoldedList>
      </fieldset>
    </ConfirmDialog>
  );
}
