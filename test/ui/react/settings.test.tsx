// @vitest-environment happy-dom
import { act, screen, within } from "@testing-library/react";
import { PromptInjectionSettings, SettingsPanel, ToolSettings } from "toolgate/react";
import { expect, test, vi } from "vitest";
import { createStatus } from "../../../src/scanner/status.ts";
import { latch } from "../../support/app.ts";
import { RECORDS, record } from "../../support/records.ts";
import { armed, eventually, PATIENT, pageText, show } from "./support.tsx";

const mode = (tool) => screen.getByLabelText<HTMLSelectElement>(`Mode of ${tool}`);

test("powers, duration and protection are stored, and execute shows once declared", async () => {
  const { app, user } = await show(<SettingsPanel />);
  const reading = within(screen.getByRole("radiogroup", { name: "Read your things" }));
  await user.click(reading.getByLabelText("Never allow"));
  await user.click(screen.getByLabelText("The conversation, while trusted"));
  await user.click(screen.getByLabelText("Fewer cards"));
  await eventually(() =>
    expect(app.gate.settings.get()).toMatchObject({
      powers: { read: "deny", write: "ask" },
      approvalDuration: "conversation",
      protection: "fewer-cards",
    }),
  );
  expect(mode("clock").closest("li")?.textContent).toContain("Never runs");

  expect(pageText()).not.toContain("Run code");
  const security = record({ powers: ["execute"], reversibility: "irreversible" });
  act(() => app.gate.tools.add([app.tool("shell", { security })]));
  expect(pageText()).toContain("Run code1 tool");
});

test("Auto is a grant, and revoking removes it", async () => {
  const { app, user } = await show(<SettingsPanel />);
  await user.selectOptions(mode("note"), "Auto");
  await user.click(await armed("Revoke note"));
  await eventually(() => expect(pageText()).toContain("No tool is always allowed."));
  expect(app.gate.settings.status("note").mode).toBeUndefined();
});

test("a setting that cannot be stored is not shown as saved", async () => {
  const { app, user } = await show(<ToolSettings />);
  vi.spyOn(app.gate.settings, "setMode").mockRejectedValue(new Error("The disk is full."));
  await user.selectOptions(mode("note"), "Auto");
  expect((await screen.findByRole("alert")).textContent).toBe("The disk is full.");
  expect(mode("note").selectedOptions[0]?.textContent).toBe("Follow powers");
});

test("of 1,000 tools only a few are in the page, and the search finds any", async () => {
  const tools = Object.fromEntries(
    Array.from({ length: 1000 }, (_, n) => [`tool_${n}`, { description: `Handles item${n}x.` }]),
  );
  const { app, user } = await show(<ToolSettings />, { tools });
  expect(document.querySelectorAll("li").length).toBeLessThan(20);
  await user.type(screen.getByRole("searchbox"), "ITEM987x r3");
  expect(document.querySelector("ul")?.textContent).toMatch(
    /^tool_987.*Private dataUntrusted contentLeaves the device$/,
  );
  act(() => app.gate.tools.remove(["tool_987"]));
  expect(pageText()).toContain("No tool matches");
});

test("the trifecta warning lists the senders, can be cancelled, and sets them to ask", async () => {
  const { app, user } = await show(<ToolSettings />);
  const { settings } = app.gate;
  await act(() => Promise.all(["page", "inbox"].map((tool) => settings.setMode(tool, "off"))));
  const senders = Object.keys(RECORDS).filter((tool) => RECORDS[tool].canTransmit);

  await user.selectOptions(mode("page"), "Auto");
  const listed = within(screen.getByRole("alertdialog")).getAllByRole("checkbox");
  expect(listed.map((box) => box.parentElement?.textContent)).toEqual(senders);
  expect(document.activeElement?.textContent).toBe("Cancel");
  await user.keyboard("{Enter}");
  expect(settings.status("page").mode).toBe("off");

  await user.selectOptions(mode("page"), "Auto");
  await user.click(screen.getByRole("checkbox", { name: "speak" }));
  await user.click(await armed("Turn on"));
  await eventually(() => expect(screen.queryByRole("alertdialog")).toBeNull());
  const modes = ["page", "send", "speak"].map((tool) => settings.status(tool).mode);
  expect(modes).toEqual(["auto", "ask", undefined]);
});

test("a passphrase is set, locks, unlocks and is removed", async () => {
  const { app, user } = await show(<SettingsPanel />);
  await user.click(await armed("Set passphrase"));
  await user.keyboard("one{Tab}on{Enter}");
  expect((await screen.findByRole("alert")).textContent).toContain("differ");
  await user.keyboard("e{Enter}");
  await user.click(await armed("Lock now"));

  const field = await screen.findByLabelText("Passphrase");
  expect(pageText()).not.toContain("Powers");
  await user.type(field, "on{Enter}");
  await screen.findByRole("alert", {}, PATIENT);
  await user.type(field, "e{Enter}");
  await user.click(await armed("Remove passphrase"));
  await user.keyboard("one{Enter}");
  await eventually(() => expect(app.gate.vault.state()).toBe("deviceKey"));
});

test("erasing, and a shorter retention, ask first", async () => {
  const onErased = vi.fn();
  const panel = <SettingsPanel onErased={onErased} conversationName={() => "Trip"} />;
  const { app, user, reload } = await show(panel);
  await app.chat.userMessage("hello");
  await reload();

  await user.selectOptions(screen.getByLabelText("Keep conversations"), "For 7 days");
  await user.click(await armed("Cancel"));
  expect(app.gate.settings.get().retentionDays).toBeNull();

  await user.click(await armed("Erase Trip"));
  expect(await app.gate.conversations()).toHaveLength(1);
  await user.click(await armed("Erase"));
  await eventually(() => expect(pageText()).toContain("No conversation is stored."));
  expect(onErased).toHaveBeenCalledOnce();
});

test("the model downloads with progress, enables the check, and is removed", async () => {
  const { set, ...status } = createStatus({ state: "failed", message: "Wrong hash." });
  const downloaded = latch();
  const model = {
    ...status,
    name: "Detector",
    async download() {
      set({ state: "downloading", loaded: 5e6, total: 2e7 });
      await downloaded.opened;
      set({ state: "ready", bytes: 2e7 });
    },
    remove: async () => set({ state: "absent" }),
  };
  const { app, user } = await show(<PromptInjectionSettings />, {
    scanner: { model, scan: vi.fn() },
  });
  const toggle = (name) => screen.getByRole<HTMLInputElement>("switch", { name });
  expect(screen.getByRole("alert").textContent).toBe("Wrong hash.");
  expect(toggle("Check tool calls").disabled).toBe(true);

  await user.click(await armed("Try again"));
  expect(screen.getByRole("progressbar").getAttribute("value")).toBe("0.25");
  expect(pageText()).toContain("5.0 MB of 20.0 MB");
  downloaded.open();
  await armed("Remove");
  for (const name of ["Check tool calls", "Also check files and commands"]) {
    await user.click(toggle(name));
    await eventually(() => expect(toggle(name).checked).toBe(true));
  }
  expect(app.gate.settings.get()).toMatchObject({
    injectionCheck: true,
    checkFilesAndCommands: true,
  });

  await user.click(await armed("Remove"));
  await armed("Download");
  expect(app.gate.settings.get().injectionCheck).toBe(false);
});
