import { join } from "node:path";
import { parseArgs } from "node:util";
import { createScanner, type Scanner } from "toolgate/scanner";
import { createOnnxScanner } from "toolgate/scanner/onnx";
import { reportAccuracy } from "./accuracy.ts";
import { peers } from "./peers.ts";
import { packageRows, readRows } from "./rows.ts";
import { reportSpeed } from "./speed.ts";

const USAGE = `Usage: npm run bench:scanner -- DATA_FOLDER [--rows FILE] [--onnx FOLDER] [--only PART]
  DATA_FOLDER  holds train.jsonl.gz and dev.jsonl.gz
  --rows       labelled rows to measure in place of dev.jsonl.gz
  --onnx       a Hugging Face classifier to compare, such as Wolf Defender
  --only       one of accuracy, packages and speed`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rows: { type: "string" }, onnx: { type: "string" }, only: { type: "string" } },
});
const [data] = positionals;
const parts = ["accuracy", "packages", "speed"].filter((part) => part === (values.only ?? part));
if (!data || parts.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

const scanners: Record<string, Scanner> = { toolgate: createScanner(), ...peers };
if (values.onnx) scanners.ONNX = createOnnxScanner({ model: values.onnx });

if (parts.includes("accuracy")) {
  const trained = readRows(join(data, "train.jsonl.gz")).map((row) => `${row.label} ${row.source}`);
  const rows = readRows(values.rows ?? join(data, "dev.jsonl.gz"));
  await reportAccuracy(scanners, rows, new Set(trained));
}
if (parts.includes("packages")) await reportAccuracy(scanners, packageRows(), new Set());
if (parts.includes("speed")) await reportSpeed(packageRows());
