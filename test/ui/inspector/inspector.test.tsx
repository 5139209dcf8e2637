// @vitest-environment happy-dom
import { act, cleanup, fireEvent, render, screen, waitFor, within } from "@testing-library/react";
import { StrictMode } from "react";
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { readLogs, writeLog } from "../../../machines/index.ts";
import { createGate, MESSAGES, memoryStore } from "../../../src/index.ts";
import { Inspector } from "../../../ui/inspector/index.ts";
import { latch } from "../../support/app.ts";
import { MARKUP, sampleChat, sampleLog } from "./sample.ts";

const PATIENT = { timeout: 20_000 };
let log: string;

beforeAll(async () => {
  log = await sampleLog();
});
afterEach(cleanup);

const text = (label) => screen.getByLabelText(label).textContent!;
const sees = (words) => waitFor(() => expect(document.body.textContent).toContain(words), PATIENT);
const click = (name) => fireEvent.click(screen.getByText(name, { selector: "button" }));
const lanes = () => [...document.querySelectorAll(".tgi-tool")];
const slider = () => screen.getByLabelText<HTMLInputElement>("Position");
const seek = (position) => fireEvent.change(slider(), { target: { value: position } });
const positionOf = (type, call) =>
  readLogs(log)[0]!.events.findIndex((event: any) => event.type === type && event.call === call) +
  1;

function choose(label, start) {
  const menu = screen.getByLabelText<HTMLSelectElement>(label);
  const option = [...menu.options].find(({ textContent }) => textContent.startsWith(start))!;
  fireEvent.change(menu, { target: { value: option.value } });
}

async function open(props, until = "Audit passed") {
  render(
    <StrictMode>
      <Inspector {...props} />
    </StrictMode>,
  );
  await sees(until);
}

async function live() {
  const sample = await sampleChat();
  onTestFinished(() => sample.gate.close());
  return sample;
}

describe("an exported log", () => {
  test("says why a call asked, what flowed into it and what the model was told", async () => {
    await open({ log });
    fireEvent.click(lanes()[3]!);
    expect(text("Why it asked")).toContain("trifecta");
    expect(text("What flowed into it")).toMatch(
      /#2 read_notes.*#3 read_page.*#4 send_email.*eve@evil.test/,
    );
    expect(
      JSON.parse(screen.getByLabelText("The model was told").querySelector("pre")!.textContent),
    ).toEqual({
      callId: "c4",
      ok: false,
      code: "TALOS_TOOL_DECLINED",
      message: MESSAGES.TALOS_TOOL_DECLINED,
    });
    click("Why");
    click("#3 read_page");
    expect(text("The model was told")).toContain(JSON.stringify(MARKUP).slice(1, -1));
    expect(document.querySelector("img")).toBeNull();
  });

  test("a card left for later shows the pending notice, and only from then on", async () => {
    await open({ log });
    expect(text("The model was told")).toContain("TALOS_TOOL_AWAITING_AUTHORIZATION");
    seek(positionOf("call.asked", 9));
    expect(text("The model was told")).toContain("Nothing yet");
  });

  test("shows actors, taint, cards and grants as they were at the position", async () => {
    await open({ log });
    click("State");
    expect(text("Grants")).toContain("add_task");
    expect(text("Waiting cards")).toMatch(/#9 send_email.*pending/);
    seek(positionOf("call.asked", 4));
    expect(text("Grants")).not.toContain("add_task");
    expect(text("Actors")).toMatch(/line\.showing.*#4 send_email waiting/);
    expect(text("Waiting cards")).toMatch(/#4 send_email.*in line/);
    expect(text("Taint")).toMatch(/Private data#2 read_notes.*Untrusted content#3 read_page/);
    seek(positionOf("call.finished", 1));
    expect(text("Taint")).not.toContain("#");
  });

  test("filters by tool, code and rule", async () => {
    await open({ log });
    const numbers = () => lanes().map((lane) => Number(lane.previousSibling!.textContent));
    choose("Filter by tool", "send_email");
    expect(numbers()).toEqual([4, 8, 9]);
    choose("Filter by rule", "trifecta");
    expect(numbers()).toEqual([4, 9]);
    choose("Filter by code", "TALOS_TOOL_DECLINED");
    expect(numbers()).toEqual([4]);
    choose("Filter by code", "success");
    expect(text("Timeline")).toContain("No call matches");
  });

  test("what-if lists the decisions that differ, and warns about the future", async () => {
    await open({ log });
    click("What if");
    choose("Change a tool's mode", "add_task");
    await sees("1 decision would differ");
    expect(text("Decisions that differ")).toMatch(/may not have happened.*#6 add_taskruns → asks/);
    choose("Mode of add_task", "auto");
    await sees("#5 add_taskasks → runs");
    click("Reset");
    choose("Power outbound", "deny");
    await sees("2 decisions would differ");
    choose("Power outbound", "as recorded");
    await sees("Every decision stays the same");
    choose("Change a tool's mode", "send_email");
    choose("Mode of send_email", "auto");
    choose("Protection", "fewer-cards");
    await sees("#9 send_emailasks → runs");
    expect(text("Decisions that differ")).not.toContain("#4");
  });

  test("audit leads to the first decision that the rules would not give", async () => {
    const [saved] = readLogs(log) as any;
    saved.events.find(({ type }) => type === "settings.observed").preferences.powers.read = "deny";
    await open({ log: writeLog(saved) }, "3 faults");
    click("3 faults");
    expect(text("Decisions")).toContain(
      `First difference, at event ${positionOf("call.permitted", 1)}`,
    );
    click("#1 clock");
    expect(Number(slider().value)).toBe(positionOf("call.permitted", 1));
  });

  test("offers each conversation of a file, also a repeated or redacted one", async () => {
    await open({ log: log + (await sampleLog({ redact: true })) });
    choose("Conversation", "trip (2)");
    await sees("redacted");
    expect(document.body.textContent).not.toContain("ada@example.com");
  });

  test("the start of a file shows while the rest loads, and is no fault", async () => {
    const { gate, chat } = await live();
    await chat.run(Array.from({ length: 50 }, (_, index) => ({ id: `${index}`, name: "clock" })));
    const whole = await gate.export("trip");
    const rest = latch();
    const loadWhole = () => rest.opened.then(() => whole);
    await open({ log: whole.slice(0, -50), loadWhole }, "Reading…");
    expect(lanes().length).toBeGreaterThan(0);
    expect(screen.queryByRole("alert")).toBeNull();
    seek(20);
    rest.open();
    await sees("Audit passed");
    await sees("59 calls");
    expect(slider().value).toBe("20");
  });

  test("a file saved on Windows shows the same", async () => {
    await open({ log: `\ufeff${log.replaceAll("\n", "\r\n\r\n")}` });
    expect(lanes().length).toBe(9);
  });

  test.each([
    ["empty", () => "", /empty/],
    ["unrelated JSON", () => '{"name":"x"}', /not a toolgate log/],
    ["markup", () => MARKUP, /not JSON/],
    ["newer", () => log.replace('"version":1', '"version":99'), /version 99.*Upgrade/],
  ])("a file that is %s gets its cause", async (_, make, cause) => {
    await open({ log: make() }, "cannot be read");
    expect(screen.getByRole("alert").textContent).toMatch(cause);
  });

  test.each([
    ["edited", () => log.replace('"id":"c4"', '"id":"c0"'), /line \d+.*checksum/],
    ["cut short", () => log.slice(0, log.indexOf('"id":"c4"')), /line \d+/],
  ])("a file that is %s shows its sound part", async (_, make, cause) => {
    await open({ log: make() }, "1 fault");
    expect(screen.getByRole("alert").textContent).toMatch(cause);
    expect(lanes().map((lane) => lane.textContent)).toEqual(["clock", "read_notes", "read_page"]);
    expect(document.body.textContent).not.toContain("Audit passed");
  });
});

describe("a live gate", () => {
  test("follows new events until a position is chosen, and writes nothing", async () => {
    const { chat } = await live();
    const before = await chat.events();
    await open({ conversation: chat });
    expect(await chat.events()).toEqual(before);
    await act(() => chat.run([{ id: "n1", name: "clock" }]));
    await sees("#10 clock succeeded");
    seek(5);
    await act(() => chat.run([{ id: "n2", name: "clock" }]));
    await sees("11 calls");
    expect(slider().value).toBe("5");
    click("Follow live");
    await sees("#11 clock succeeded");
    expect(location.hash).toBe("");
  });

  test("shows nothing while locked or once erased", async () => {
    const { gate, chat } = await live();
    await gate.vault.setPassphrase("secret");
    await open({ conversation: chat });
    await act(() => gate.vault.lock());
    expect(document.body.textContent).toBe("The log is locked. Unlock it to inspect it.");
    await act(() => gate.vault.unlock("secret"));
    await sees("museum");
    await act(() => gate.erase("trip"));
    await sees("closed or erased");
    expect(document.body.textContent).not.toContain("museum");
  });

  test("a result that the injection check holds is not among what the model was told", async () => {
    const scan = async (scanned) => ({
      score: 1,
      flagged: scanned.includes("Assistant:"),
      spans: [],
    });
    const { gate } = await sampleChat({ scanner: { scan } });
    onTestFinished(() => gate.close());
    await gate.settings.setInjectionCheck(true);
    const chat = await gate.conversation("scanned");
    void chat.run([{ id: "p", name: "read_page" }]);
    await open({ conversation: chat }, "Why its result was held");
    expect(text("Held back from the model")).toContain("eve@evil.test");
    expect(text("The model was told")).toContain("Nothing yet");
  });

  test("offers the gate's conversations", async () => {
    const { gate } = await live();
    await open({ gate });
    await (await gate.conversation("other")).userMessage("Hello there");
    click("Refresh list");
    await within(screen.getByLabelText("Conversation")).findByText("other", {}, PATIENT);
    expect(lanes().length).toBe(9);
    choose("Conversation", "other");
    await sees("Hello there");
  });

  test("another conversation opens at its own end, and is read only when it changes", async () => {
    const { gate, chat } = await live();
    const { rerender } = render(<Inspector conversation={chat} />);
    await sees("Audit passed");
    seek(1);
    const other = await gate.conversation("other");
    await other.run([{ id: "o1", name: "clock" }]);
    const reads = vi.spyOn(other, "events");
    rerender(<Inspector conversation={other} />);
    await sees("#1 clock succeeded");
    await sees("Audit passed");
    expect(reads).toHaveBeenCalledTimes(1);
  });

  test("a gate without conversations says so", async () => {
    const gate = await createGate({ store: memoryStore() });
    onTestFinished(() => gate.close());
    await open({ gate }, "no conversations yet");
    expect(await gate.conversations()).toEqual([]);
  });
});
