import { useEffect, useState } from "react";
import { messageOf } from "../../../catalog/errors.ts";
import { type ExportedLog, readLogsInSteps } from "../../../machines/log-file.ts";
import { inSlices } from "./in-slices.ts";
import { Recording } from "./recording.ts";

/** The first screen waits for this many entries, which is all of most logs. */
const FIRST_SCREEN = 1_000;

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

function* read(text: string, into: Recording[], onFirstScreen: () => void): Generator<void> {
  let current: ExportedLog | undefined;
  let entries = 0;
  for (const log of readLogsInSteps(text)) {
    if (log !== current) into.push(new Recording(log.id, log.redacted));
    current = log;
    const recording = into.at(-1) as Recording;
    for (const event of log.events.slice(recording.events.length)) recording.append(event);
    recording.problem = log.problem;
    if (++entries === FIRST_SCREEN) onFirstScreen();
    yield;
  }
}

/** Reads an exported log in the background. Undefined until there is something to show. */
export function useLogFile(text: string): LogFile | undefined {
  const [file, setFile] = useState<LogFile>();
  useEffect(() => {
    const stop = new AbortController();
    const recordings: Recording[] = [];
    let long: Recording | undefined;
    const show = (reading: boolean, error?: string): void => {
      if (!stop.signal.aborted) setFile({ text, recordings, reading, long, error });
    };
    const steps = read(text, recordings, () => {
      long = recordings.at(-1);
      show(true);
    });
    inSlices(steps, stop.signal, () => long && show(true)).then(
      () => show(false),
      (error) => show(false, messageOf(error)),
    );
    return () => stop.abort();
  }, [text]);
  return file?.text === text ? file : undefined;
}
