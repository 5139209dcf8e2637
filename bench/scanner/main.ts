import { join } from "node:path";
import { parseArgs } from "node:util";
import { createScanner, type Scanner } from "toolgate/scanner";
import { createOnnxScanner } from "toolgate/scanner/onnx";
import { reportAccuracy } from "./accuracy.ts";
import { reportNodeSpeed } from "./node-speed.ts";
import { peers } from "./peers.ts";
import { kindOf, packageRows, readRows } from "./rows.ts";
import { reportSpeed } from "./speed.ts";

const USAGE = `Usage: npm run bench:scanner -- [DATA_FOLDER] [options]
  DATA_FOLDER       holds train.jsonl.gz and dev.jsonl.gz; only the accuracy part needs it
  --rows FILE       labelled rows to measure in place of dev.jsonl.gz
  --onnx FOLDER     a Hugging Face classifier to compare, such as Wolf Defender
  --onnx-file FILE  its ONNX file inside that folder
  --only PART       one of accuracy, packages and speed`;

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rows: text, onnx: text, "onnx-file": text, only: text },
});
const [data] = positionals;
const parts = ["accuracy", "packages", "speed"].filter((part) => part === (values.only ?? part));
if (parts.length === 0 || (!data && (values.rows || values.only === "accuracy"))) {
  console.error(USAGE);
  process.exit(2);
}

const scanners: Record<string, Scanner> = { toolgate: createScanner(), ...peers };
if (values.onnx) {
  scanners.ONNX = createOnnxScanner({ model: values.onnx, file: values["onnx-file"] });
}

if (parts.includes("accuracy")) {
  if (data) {
    const trained = readRows(join(data, "train.jsonl.gz"));
    const rows = readRows(values.rows ?? join(data, "dev.jsonl.gz"));
    await reportAccuracy(scanners, rows, new Set(trained.map(kindOf)));
  } else console.log(`Without DATA_FOLDER, recall and AUC are not measured.\n\n${USAGE}\n`);
}
if (parts.includes("packages")) await reportAccuracy(scanners, packageRows(), new Set());
if (parts.includes("speed")) {
  const rows = packageRows();
  await reportSpeed(rows);
  await reportNodeSpeed(scanners, rows);
}
