import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../../catalog/errors.ts";
import { type ExportedLog, readLogsInSteps } from "../../../machines/log-file.ts";
import { inSlices } from "./in-slices.ts";
import { Recording } from "./recording.ts";

/** The first screen waits for this many entries, which is all of most logs. */
const FIRST_SCREEN = 1_000;
/** Of a file that is known to be long, it waits for only enough to fill the timeline. */
const FIRST_GLANCE = 300;

export interface LogSource {
  text: string;
  /** Given when `text` is only the file's start. */
  loadWhole?(): Promise<string>;
}

export interface LogFile {
  text: string;
  recordings: Recording[];
  /** More is still being read. */
  reading: boolean;
  /** The conversation that was still being read at the first screen. */
  long?: Recording;
  /** Why nothing could be read. */
  error?: string;
}

/** Reads one entry a step, and yields how many have been read. */
function* read(text: string, into: Recording[]): Generator<number> {
  let current: ExportedLog | undefined;
  let entries = 0;
  for (const log of readLogsInSteps(text)) {
    if (log !== current) into.push(new Recording(log.id, log.redacted));
    current = log;
    const recording = into.at(-1) as Recording;
    for (const event of log.events.slice(recording.events.length)) recording.append(event);
    recording.problem = log.problem;
    if (!log.problem) yield ++entries;
  }
}

/** Reads an exported log in the background. Undefined until there is something to show. */
export function useLogFile({ text, loadWhole }: LogSource): LogFile | undefined {
  const [file, setFile] = useState<LogFile>();
  // Only another text is another file.
  const loader = useRef(loadWhole);
  useEffect(() => {
    loader.current = loadWhole;
  });
  useEffect(() => {
    const stop = new AbortController();
    const show = (shown: Omit<LogFile, "text">): void => {
      if (!stop.signal.aborted) setFile({ text, ...shown });
    };

    async function showStart(): Promise<void> {
      const recordings: Recording[] = [];
      for (const entries of read(text, recordings)) {
        if (entries < FIRST_GLANCE) continue;
        show({ recordings, reading: true, long: recordings.at(-1) });
        return new Promise((shown) => setTimeout(shown));
      }
    }

    async function showWhole(whole: string): Promise<void> {
      const recordings: Recording[] = [];
      let long: Recording | undefined;
      const showSoFar = (): void => long && show({ recordings, reading: true, long });
      function* steps(): Generator<void> {
        for (const entries of read(whole, recordings)) {
          if (entries === FIRST_SCREEN) {
            long = recordings.at(-1);
            showSoFar();
          }
          yield;
        }
      }
      await inSlices(steps(), stop.signal, showSoFar);
      show({ recordings, reading: false, long });
    }

    async function showFile(load = loader.current): Promise<void> {
      // A start that cannot be read may be a value cut in two. The whole text tells.
      if (load) await showStart().catch(() => {});
      if (!stop.signal.aborted) await showWhole(load ? await load() : text);
    }

    showFile().catch((error) => show({ recordings: [], reading: false, error: messageOf(error) }));
    return () => stop.abort();
  }, [text]);
  return file?.text === text ? file : undefined;
}
