// @vitest-environment happy-dom
import { act, screen } from "@testing-library/react";
import { Profiler } from "react";
import { CallList, CallStatus, Consent, SeenIndicator } from "toolgate/react";
import { expect, test } from "vitest";
import { call, latch } from "../../support/app.ts";
import { armed, eventually, pageText, show } from "./support.tsx";

const states = () => [...document.querySelectorAll(".tg-row-state")].map((row) => row.textContent);

test("a status follows its call from the card to the result", async () => {
  const running = latch<string>();
  const tools = { note: { execute: () => running.opened } };
  const { app, ask, user } = await show(<CallList />, { tools });
  const { card } = await ask("note");
  expect(states()).toEqual(["Waiting for you"]);
  await act(() => app.chat.answer(card.id, "allow"));
  await eventually(() => expect(states()).toEqual(["Running"]));
  running.open("saved");
  await user.click(await armed(/Done/));
  expect(pageText()).toContain("Resultsaved");
});

test("one call's change renders that call only", async () => {
  const rendered: string[] = [];
  const rows = ["a", "b"].map((id) => (
    <Profiler key={id} id={id} onRender={() => rendered.push(id)}>
      <CallStatus call={id} />
    </Profiler>
  ));
  const { app } = await show(rows);
  const { card } = await act(() => app.ask([call("note", {}, "a"), call("clock", {}, "b")]));
  await act(() => app.chat.events());
  rendered.length = 0;
  await act(() => app.chat.answer(card.id, "deny"));
  expect(states()).toEqual(["Declined", "Waiting for you"]);
  expect(new Set(rendered)).toEqual(new Set(["a"]));
});

test("finished calls come back after a reload, all of them and in order", async () => {
  const tools = { clock: { summary: ({ n }) => `Tick ${n}.` } };
  const { app, reload } = await show(<CallList />, { allow: true, tools });
  const numbers = Array.from({ length: 130 }, (_, n) => n);
  await act(() => app.chat.run(numbers.map((n) => call("clock", { n }))));
  await reload();
  await eventually(() => expect(pageText()).toBe(numbers.map((n) => `Tick ${n}.Done`).join("")));
});

test("an id that is used again means its latest call", async () => {
  const { app } = await show(<CallStatus call="same" />, { allow: true });
  await act(() => app.chat.run([call("clock", {}, "same")]));
  await act(() => app.chat.run([call("nothing", {}, "same")]));
  expect(states()).toEqual(["No such tool"]);
});

test("the indicator names each mark and the tools behind it", async () => {
  const { app, user } = await show(<SeenIndicator />, { allow: true });
  expect(screen.getByRole("button").textContent).toContain("Nothing sensitive seen");
  await act(() => app.read("page"));
  await user.click(await armed("This conversation has seen: Untrusted content"));
  expect(pageText()).toContain("Private dataNot so farUntrusted contentFrom page");
});

const everything = [<CallList key="a" />, <Consent key="b" />, <SeenIndicator key="c" />];

test("a lock leaves nothing on screen, and unlocking brings it back", async () => {
  const { app, ask } = await show(everything);
  await act(() => app.answer(call("contacts"), "allow"));
  await ask("note", { text: "secret" });
  await act(() => app.gate.vault.setPassphrase("open sesame"));
  const before = pageText();
  expect(before).toContain("secret");
  await act(() => app.gate.vault.lock());
  expect(pageText()).toBe("");
  await act(() => app.gate.vault.unlock("open sesame"));
  await eventually(() => expect(pageText()).toBe(before));
  await act(() => app.gate.vault.setPassphrase(null, { current: "open sesame" }));
});

test("erasing the conversation leaves nothing on screen", async () => {
  const { app } = await show(everything, { allow: true });
  await act(() => app.read("contacts"));
  expect(states()).toEqual(["Done"]);
  await act(() => app.gate.erase("chat"));
  expect(pageText()).toBe("");
});
