import { renderToString } from "react-dom/server";
import { CallList, Consent, GateProvider, SeenIndicator, SettingsPanel } from "toolgate/react";
import { expect, test } from "vitest";
import { call, openApp } from "../../support/app.ts";

test("it renders without a browser, and puts no call and no inline style in the HTML", async () => {
  const app = await openApp();
  await app.ask(call("note", { text: "secret" }));
  const html = renderToString(
    <GateProvider gate={app.gate} conversation={app.chat}>
      <SeenIndicator />
      <CallList />
      <Consent />
      <SettingsPanel />
    </GateProvider>,
  );
  expect(html).toContain("Read your things");
  expect(html).not.toMatch(/secret|style/);
});

test("a component outside the provider names what is missing", () => {
  expect(() => renderToString(<Consent />)).toThrow("<GateProvider>");
});
