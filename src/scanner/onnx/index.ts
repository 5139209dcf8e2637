import { type LocalScanner, localScanner } from "../local-scanner.ts";
import { inFolder } from "../model-files.ts";
import { loadClassifier } from "./classifier.ts";

export interface OnnxScannerOptions {
  /** The folder of a Hugging Face text classifier: a URL in the browser, a path in Node. */
  model: string | URL;
  /** The ONNX file inside that folder. The default is `onnx/model.onnx`. */
  file?: string;
  /** The SHA-256 that the ONNX file must have, in hexadecimal. */
  sha256?: string;
  /** What the settings call the model. */
  name?: string;
  /** The labels that mean attack. The default finds names such as `INJECTION` and `LABEL_1`. */
  attackLabels?: string[];
  /** The score above which a text is flagged. The default is 0.5. */
  threshold?: number;
}

/** A scanner over a Hugging Face text classifier in ONNX form, such as Wolf Defender. */
export function createOnnxScanner(options: OnnxScannerOptions): LocalScanner {
  const { model, file = "onnx/model.onnx", sha256, attackLabels, threshold } = options;
  const settings = ["config.json", "tokenizer.json", "tokenizer_config.json"];
  return localScanner({
    name: options.name ?? "ONNX text classifier",
    files: [
      ...settings.map((name) => ({ location: inFolder(model, name) })),
      { location: inFolder(model, file), sha256 },
    ],
    threshold,
    load: (contents, limit) => loadClassifier(contents, limit, attackLabels),
  });
}
