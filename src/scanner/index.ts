import { createDetector } from "./detector.ts";
import { type LocalScanner, localScanner } from "./local-scanner.ts";
import { inFolder, node } from "./model-files.ts";
import { nodeTensorFlow, requireHere } from "./node-tensorflow.ts";
import { RELEASE } from "./release.ts";
import { createWorkerDetector } from "./worker-detector.ts";

export type { ModelStatus, Scanner, ScannerModel, ScanResult } from "../scanner-port.ts";
export type { LocalScanner };

export interface ScannerOptions {
  /**
   * The model's `.safetensors` file or the folder that holds it: a URL in the browser, a path in
   * Node. In Node it defaults to the file in this package.
   */
  model?: string | URL;
  /** The score above which a text is flagged. The default, 0.5, is the calibrated one. */
  threshold?: number;
}

/**
 * The prompt-injection detector. In the browser it runs in a Worker, once
 * `scanner.model.download()` has fetched the model. In Node it is ready at once.
 */
export function createScanner({ model, threshold }: ScannerOptions = {}): LocalScanner {
  return localScanner({
    name: "Prompt-injection detector",
    files: [{ location: locate(model), sha256: RELEASE.sha256, bytes: RELEASE.bytes }],
    threshold,
    load: async ([file], limit) =>
      node
        ? createDetector(nodeTensorFlow(node), file as ArrayBuffer, limit)
        : createWorkerDetector(file as ArrayBuffer, limit),
  });
}

function locate(model: string | URL | undefined): string {
  if (model !== undefined) {
    const place = String(model);
    return /\.safetensors($|[?#])/.test(place) ? place : inFolder(place, RELEASE.file);
  }
  if (node) return requireHere(node).resolve(`toolgate/models/${RELEASE.file}`);
  throw new TypeError(
    `In the browser, createScanner needs \`model\`: the URL where you serve toolgate/models/${RELEASE.file}.`,
  );
}
