import { readFileSync } from "node:fs";
import { canonicalJson, readLogs, replay } from "../../../machines/index.ts";

// Prints the replay of the log on standard input, with no clock, network or randomness to be had.
const text = readFileSync(0, "utf8");
for (const name of ["Date", "fetch", "crypto"]) {
  Object.defineProperty(globalThis, name, {
    get() {
      throw new Error(`Replay used ${name}.`);
    },
  });
}
process.stdout.write(canonicalJson(replay(readLogs(text)[0]!.events)));
