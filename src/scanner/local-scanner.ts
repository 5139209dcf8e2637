import type { Scanner, ScannerModel } from "../scanner-port.ts";
import { cachedFiles } from "./cached-files.ts";
import type { Detector } from "./detector.ts";
import { diskFiles } from "./disk-files.ts";
import { type ModelFile, node } from "./model-files.ts";
import { isTooLong } from "./normalize.ts";

/** A scanner whose model runs on this device. */
export interface LocalScanner extends Scanner {
  readonly model: ScannerModel;
  /** Frees the model's memory and rejects the scans under way. The download is kept. */
  close(): void;
}

interface Parts {
  name: string;
  files: ModelFile[];
  threshold?: number | undefined;
  load(contents: ArrayBuffer[], threshold: number): Promise<Detector>;
}

/** Loads the detector on the first scan, and again after a crash or a new download. */
export function localScanner({ name, files, threshold = 0.5, load }: Parts): LocalScanner {
  if (!(threshold > 0 && threshold < 1)) {
    throw new RangeError(`The threshold must lie between 0 and 1, but is ${threshold}.`);
  }
  const source = node ? diskFiles(node, name, files) : cachedFiles(name, files);
  let loaded: { detector: Promise<Detector>; life: AbortController } | undefined;
  let closed = false;

  function unload(reason: unknown): void {
    loaded?.life.abort(reason);
    loaded?.detector.then(
      (detector) => detector.close(),
      () => {},
    );
    loaded = undefined;
  }

  source.model.subscribe(() => {
    const status = source.model.status();
    if (status.state === "absent") unload(new Error(`${name} was removed.`));
  });

  return {
    model: source.model,
    async scan(text, options = {}) {
      if (closed) throw new Error("The scanner is closed.");
      if (typeof text !== "string") {
        throw new TypeError(`Only a string can be scanned, but this is of type ${typeof text}.`);
      }
      options.signal?.throwIfAborted();
      loaded ??= {
        detector: source.read().then((contents) => load(contents, threshold)),
        life: new AbortController(),
      };
      const used = loaded;
      const signal = AbortSignal.any([used.life.signal, options.signal ?? []].flat());
      try {
        return await (await used.detector).scan(text, signal);
      } catch (error) {
        const callersDoing = signal.aborted || isTooLong(error);
        if (!callersDoing && loaded === used) unload(error);
        throw error;
      }
    },
    close() {
      closed = true;
      unload(new Error("The scanner is closed."));
      source.close();
    },
  };
}
