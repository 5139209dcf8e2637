import { expect, test } from "vitest";
import { memoryStore } from "../../../src/index.ts";
import { importKey, sealRow, tagOf, unseal } from "../../../src/log/cipher.ts";
import { unwrapMaster } from "../../../src/log/master-key.ts";
import { testFormat1 } from "./format-1-suite.ts";
import { connectTo, openTab } from "./gates.ts";

testFormat1(async ({ vault, keys, rows, cache }) => {
  const store = memoryStore();
  const db = await connectTo(store);
  for (let revision = 1; revision <= vault[0].revision; revision++)
    await db.putVault({ ...vault[0], revision });
  await db.commit({ rows, keys });
  for (const entry of cache) await db.putCache(entry.stream, [entry]);
  return store;
});

test.each(["settings", "conversation:chat"])("a newer row in %s is refused", async (stream) => {
  const store = memoryStore();
  const { gate, chat } = await openTab(store);
  await gate.settings.setPower("read", "allow");
  await chat.userMessage("hello");
  await gate.close();

  const db = await connectTo(store);
  const master = await importKey(await unwrapMaster((await db.vault())!));
  const key = await unseal(master, ["key", stream], (await db.key(stream))!.wrapped);
  const events = [{ v: 2, at: 0, type: "something.new" }];
  const previous = tagOf((await db.lastRow(stream))!);
  const row = await sealRow(await importKey(key!), "rows", stream, 2, events, previous);
  await db.commit({ rows: [row] });
  await expect(openTab(store).then(() => "opened")).rejects.toMatchObject({ code: "NEWER_FORMAT" });
});
