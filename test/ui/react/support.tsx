import { act, cleanup, render, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { StrictMode } from "react";
import { GateProvider } from "toolgate/react";
import { expect, onTestFinished } from "vitest";
import { type AppOptions, call, openApp } from "../../support/app.ts";

/** Renders under StrictMode on a real gate. Cards arm at once unless `armingMs` says otherwise. */
export async function show(children, options: AppOptions = {}, providerProps = {}) {
  const app = await openApp(options);
  const tree = () => (
    <StrictMode>
      <GateProvider gate={app.gate} conversation={app.chat} armingMs={0} {...providerProps}>
        {children}
      </GateProvider>
    </StrictMode>
  );
  const view = render(tree());
  onTestFinished(cleanup);
  return {
    app,
    view,
    user: userEvent.setup(),
    ask: (name, args = {}) => act(() => app.ask(call(name, args))),
    async reload() {
      await act(() => app.reopen());
      view.rerender(tree());
    },
  };
}

export const PATIENT = { timeout: 20_000 };

export async function armed(name: string | RegExp) {
  const button = await screen.findByRole("button", { name }, PATIENT);
  await waitFor(() => expect(button.getAttribute("aria-disabled")).not.toBe("true"), PATIENT);
  return button;
}

export const eventually = (check: () => void) => waitFor(check, PATIENT);

export const pageText = () => document.body.textContent;
