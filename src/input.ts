import { GateError } from "../catalog/errors.ts";
import { LIMITS } from "../catalog/limits.ts";

/** Checks of what the app passes in, for callers that TypeScript does not watch. */
export function expect(holds: unknown, message: string): asserts holds {
  if (!holds) throw new GateError("INVALID_INPUT", message);
}

export function expectOneOf(value: unknown, choices: readonly unknown[], what: string): void {
  expect(
    choices.includes(value),
    `${what} must be one of ${choices.join(", ")}; got ${String(value)}.`,
  );
}

export function expectText(value: unknown, what: string, most: number = LIMITS.nameSize): void {
  expect(
    typeof value === "string" && value.length <= most,
    `${what} must be text of at most ${most} characters.`,
  );
}
