import type { ReactNode } from "react";
import { SettingsRow, SettingsSection, useAction } from "toolgate/react";
import { addUnderFreeTitle, database, type Item } from "../database.ts";
import { Page } from "./page.tsx";
import { useLive } from "./use-live.ts";

const LARGEST_FILE = 20_000_000;
const { notes, tasks, memory, library } = database;

const readThings = () =>
  Promise.all([notes.toArray(), tasks.toArray(), memory.toArray(), library.toArray()]);

function Shelf(props: { items: Item[]; empty: string; action?(item: Item): ReactNode }): ReactNode {
  return (
    <div className="tg-group">
      {props.items.length === 0 && <p className="tg-empty">{props.empty}</p>}
      {props.items.map((item) => (
        <SettingsRow
          key={item.title}
          title={item.title}
          hint={item.text ?? (item.due && `Due ${item.due}`)}
        >
          {item.done && <span className="tag">Done</span>}
          {props.action?.(item)}
        </SettingsRow>
      ))}
    </div>
  );
}

async function addFiles(files: File[]): Promise<void> {
  const tooLarge = files.find(({ size }) => size > LARGEST_FILE);
  if (tooLarge)
    throw new Error(`${tooLarge.name} is over ${LARGEST_FILE / 1e6} MB, so nothing was added.`);
  for (const file of files) {
    // A copy, since a File stops being readable when the one on disk changes.
    const content = new Blob([await file.arrayBuffer()], { type: file.type });
    await addUnderFreeTitle(library, { title: file.name, content });
  }
}

export function ThingsView(): ReactNode {
  const [noteList = [], taskList = [], memories = [], files = []] = useLive(readThings) ?? [];
  const { run, error } = useAction();
  return (
    <Page title="Your things">
      <div className="scroller">
        <div className="column">
          <SettingsSection
            title="Library"
            hint="Files that the assistant may ask to read. They stay in this browser."
            error={error}
          >
            <Shelf
              empty="No files yet."
              items={files.map(({ title, content }) => ({
                title,
                text: `${Math.ceil(content.size / 1000)} kB`,
              }))}
              action={({ title }) => (
                <button
                  type="button"
                  className="tg-button"
                  aria-label={`Remove ${title}`}
                  onClick={() => run(() => library.delete(title))}
                >
                  Remove
                </button>
              )}
            />
            <label className="tg-button picker">
              Add files
              <input
                type="file"
                multiple
                onChange={({ target }) => {
                  const chosen = [...(target.files ?? [])];
                  target.value = "";
                  run(() => addFiles(chosen));
                }}
              />
            </label>
          </SettingsSection>
          <SettingsSection title="Notes">
            <Shelf items={noteList} empty="No notes yet. Ask the assistant to take one." />
          </SettingsSection>
          <SettingsSection title="Tasks">
            <Shelf items={taskList} empty="No tasks yet." />
          </SettingsSection>
          <SettingsSection title="Memory">
            <Shelf items={memories} empty="Nothing remembered yet." />
          </SettingsSection>
        </div>
      </div>
    </Page>
  );
}
