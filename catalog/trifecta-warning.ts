import type { ToolRecord } from "./record.ts";

export interface NamedRecord {
  name: string;
  record: ToolRecord;
}

/** The tools that can transmit, when together the tools cover all three marks. Else empty. */
export function trifectaTransmitters(tools: readonly NamedRecord[]): string[] {
  const complete =
    tools.some(({ record }) => record.readsPrivateData) &&
    tools.some(({ record }) => record.readsUntrustedContent);
  return complete ? tools.filter(({ record }) => record.canTransmit).map(({ name }) => name) : [];
}

/** The tools to warn about when going from one enabled set to the next completes the trifecta. */
export function trifectaWarning(
  before: readonly NamedRecord[],
  after: readonly NamedRecord[],
): string[] {
  return trifectaTransmitters(before).length > 0 ? [] : trifectaTransmitters(after);
}
