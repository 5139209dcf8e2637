import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { run } from "./run.ts";

/** The quick start and the command, in an app that has none of the optional peers. */
export async function checkInNode(app: string): Promise<void> {
  await cp("examples/quick-start.ts", join(app, "quick-start.js"));
  assert.match(await run(app, "node", "quick-start.js"), /eve@evil\.test.*TALOS_TOOL_DECLINED/s);

  await cp("examples/conversations", app, { recursive: true });
  const command = join(app, "node_modules/.bin/toolgate");
  const simulate = "simulate injected-email.json --tools tools.json --powers allow --log log.jsonl";
  assert.match(await run(app, command, ...simulate.split(" "), "--json"), /"rule":"trifecta"/);
  assert.match(await run(app, command, "replay", "log.jsonl", "--json"), /"tool":"send_email"/);

  const inspector = spawn(command, ["inspect", "log.jsonl"], { cwd: app });
  try {
    assert.match(await (await fetch(await addressIn(inspector.stdout))).text(), /<script/);
  } finally {
    inspector.kill();
  }
}

async function addressIn(output: AsyncIterable<Buffer>): Promise<string> {
  for await (const chunk of output) {
    const [address] = /http:\/\/\S+/.exec(String(chunk)) ?? [];
    if (address) return address;
  }
  throw new Error("toolgate inspect printed no address.");
}
