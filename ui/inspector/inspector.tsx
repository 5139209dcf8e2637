import {
  memo,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useState,
  useSyncExternalStore,
} from "react";
import { messageOf } from "../../catalog/errors.ts";
import type { VaultState } from "../../machines/vault-machine.ts";
import type { Conversation, Gate } from "../../src/api.ts";
import type { Recording } from "./model/recording.ts";
import { useLiveLog } from "./model/use-live-log.ts";
import { type LogSource, useLogFile } from "./model/use-log-file.ts";
import { type Navigate, useView, type View } from "./model/view.ts";
import { shown } from "./model/words.ts";
import { Menu, Notice, Quiet } from "./parts.tsx";
import { Workbench } from "./workbench.tsx";

export type InspectorProps = (
  | { /** Follows one live conversation. */ conversation: Conversation; gate?: never; log?: never }
  | { /** Offers all of a gate's conversations. */ gate: Gate; conversation?: never; log?: never }
  | { /** The text of an exported log. */ log: string; conversation?: never; gate?: never }
) & {
  /** When `log` is only the start of a long file: loads all of it, once that start is on screen. */
  loadWhole?(): Promise<string>;
  /** Keeps the view in the page's `#fragment`, so that a link names a position. */
  linked?: boolean;
  /** Default: the system's. */
  theme?: "light" | "dark";
  className?: string;
};

interface Viewing {
  view: View;
  navigate: Navigate;
  linked: boolean;
}

function Blank({
  header,
  error,
  children,
}: {
  header?: ReactNode;
  error?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <>
      {header && <header className="tgi-header">{header}</header>}
      <div className="tgi-blank">
        {error ? <Notice tone="bad">{shown(error, 1_000)}</Notice> : <Quiet>{children}</Quiet>}
      </div>
    </>
  );
}

/** A position or filter of one conversation means nothing in another. */
function opening(conversation: string | undefined): View {
  const unset = undefined;
  return { conversation, at: unset, call: unset, tool: unset, code: unset, rule: unset };
}

/** A file may hold two exports of one conversation. */
function namesOf(recordings: readonly Recording[]): string[] {
  const repeats = new Map<string, number>();
  return recordings.map(({ id }) => {
    repeats.set(id, (repeats.get(id) ?? 0) + 1);
    return repeats.get(id) === 1 ? id : `${id} (${repeats.get(id)})`;
  });
}

/** It may list thousands, so a seek must not render it again. */
const Picker = memo(
  (props: {
    names: readonly string[];
    name: string;
    navigate: Navigate;
    onFocus?(): void;
  }): ReactNode => (
    <Menu
      label="Conversation"
      choices={props.names}
      value={props.name}
      onFocus={props.onFocus}
      choose={(name) => props.navigate(opening(name))}
    />
  ),
);

function FileInspector({ text, loadWhole, ...viewing }: LogSource & Viewing): ReactNode {
  const file = useLogFile({ text, loadWhole });
  const names = useMemo(() => namesOf(file?.recordings ?? []), [file]);
  if (!file) return <Blank>Reading the log…</Blank>;
  if (file.error) return <Blank error={`This file cannot be read: ${file.error}`} />;

  const name = viewing.view.conversation ?? (names[0] as string);
  const recording = file.recordings[names.indexOf(name)];
  const last = file.recordings.at(-1);
  const picker = (names.length > 1 || !recording) && (
    <Picker names={names} name={name} navigate={viewing.navigate} />
  );
  if (!recording)
    return (
      <Blank header={picker}>
        {file.reading ? "Reading the log…" : "The file has no such conversation."}
      </Blank>
    );
  return (
    <Workbench
      {...viewing}
      key={name}
      recording={recording}
      picker={picker}
      reading={file.reading && recording === last}
      problem={last?.problem}
      startAt={recording === file.long ? 1 : undefined}
    />
  );
}

/** Nothing that was read stays on the page, or in its memory, once the log is locked. */
function WhileUnlocked({
  gate,
  children,
}: {
  gate: Gate;
  children(state: VaultState): ReactNode;
}): ReactNode {
  const { subscribe, state, isLocked } = gate.vault;
  const vault = useSyncExternalStore(subscribe, state, state);
  return isLocked() ? <Blank>The log is locked. Unlock it to inspect it.</Blank> : children(vault);
}

function LiveInspector(
  props: { conversation: Conversation; vault: VaultState; picker?: ReactNode } & Viewing,
): ReactNode {
  const { conversation, ...rest } = props;
  const log = useLiveLog(conversation);
  if (!log?.recording)
    return (
      <Blank header={rest.picker} error={log?.error}>
        Reading the log…
      </Blank>
    );
  return <Workbench {...rest} key={conversation.id} recording={log.recording} />;
}

function GateInspector({ gate, ...rest }: { gate: Gate; vault: VaultState } & Viewing): ReactNode {
  const [ids, setIds] = useState<string[]>();
  const [opened, setOpened] = useState<Conversation>();
  const [error, setError] = useState<string>();
  const id = rest.view.conversation ?? opened?.id ?? ids?.[0];
  const known = id !== undefined && ids?.includes(id);

  const list = useCallback(() => {
    gate.conversations().then(
      (infos) => setIds(infos.map((info) => info.id)),
      (cause) => setError(messageOf(cause)),
    );
  }, [gate]);
  useEffect(list, [list]);
  useEffect(() => {
    if (!known) return;
    let wanted = true;
    setError(undefined);
    gate.conversation(id).then(
      (conversation) => wanted && setOpened(conversation),
      (cause) => wanted && setError(messageOf(cause)),
    );
    return () => {
      wanted = false;
    };
  }, [gate, id, known]);

  const picker = (
    <>
      {id !== undefined && (
        <Picker names={ids ?? []} name={id} navigate={rest.navigate} onFocus={list} />
      )}
      <button type="button" onClick={list}>
        Refresh list
      </button>
    </>
  );
  if (known && opened?.id === id && opened.gate === gate && !error)
    return <LiveInspector {...rest} conversation={opened} picker={picker} />;
  const missing =
    id === undefined ? "There are no conversations yet." : "There is no such conversation.";
  return (
    <Blank header={picker} error={error}>
      {ids && !known ? missing : "Reading the log…"}
    </Blank>
  );
}

/**
 * Shows why the assistant did what it did. It only reads, and sends nothing anywhere. It fills its
 * parent's height, and needs `toolgate/inspector/styles.css`.
 */
export function Inspector({
  conversation,
  gate,
  log,
  loadWhole,
  linked = false,
  theme,
  className,
}: InspectorProps): ReactNode {
  const [view, navigate] = useView(linked);
  const given = conversation ?? gate ?? log;
  const [subject, setSubject] = useState(given);
  if (subject !== given) {
    setSubject(given);
    navigate(opening(undefined));
  }
  const viewing = { view, navigate, linked };
  const live = conversation?.gate ?? gate;
  return (
    <div className={["tgi", className].filter(Boolean).join(" ")} data-theme={theme}>
      {live ? (
        <WhileUnlocked gate={live}>
          {(vault) =>
            conversation ? (
              <LiveInspector {...viewing} conversation={conversation} vault={vault} />
            ) : (
              <GateInspector {...viewing} gate={live} vault={vault} />
            )
          }
        </WhileUnlocked>
      ) : typeof log === "string" ? (
        <FileInspector {...viewing} text={log} loadWhole={loadWhole} />
      ) : (
        <Blank error="The inspector needs a conversation, a gate, or the text of a log." />
      )}
    </div>
  );
}
