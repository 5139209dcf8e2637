import { createGate, replay } from "toolgate";
import { canonicalJson } from "toolgate/machines";

/** Replays a conversation in the page, straight from IndexedDB. */
async function replayInPage(id: string) {
  const gate = await createGate();
  const events = await (await gate.conversation(id)).events();
  await gate.close();
  return canonicalJson(replay(events));
}

Object.assign(window, { replayInPage });
