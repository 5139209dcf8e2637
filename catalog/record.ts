import * as z from "zod/mini";
import { describeIssues, GateError } from "./errors.ts";
import {
  POWERS,
  type Power,
  REVERSIBILITIES,
  type Reversibility,
  RISKS,
  type Risk,
} from "./vocabulary.ts";

/** What the gate knows about a tool. */
export interface ToolRecord {
  readonly powers: readonly Power[];
  readonly risk: Risk;
  readonly reversibility: Reversibility;
  readonly readsPrivateData: boolean;
  readonly readsUntrustedContent: boolean;
  /** Can send something off the device. Implies the outbound power. */
  readonly canTransmit: boolean;
  /** Asks every time, whatever is allowed. */
  readonly alwaysAsks?: boolean;
  /** "Always allow" is always offered, and the grant lifts `alwaysAsks` and the taint rules. */
  readonly grantHolds?: boolean;
  /** Does not run when its premise cannot be checked. */
  readonly mustBeSure?: boolean;
  /** A result may declare that its content is the person's own, and so not untrusted. */
  readonly mayDeclareOwn?: boolean;
  /** The mode until the person chooses one. */
  readonly defaultMode?: "ask" | "off";
  /** The arguments that say where data goes. `"message.to"` names a nested one. */
  readonly destinations?: readonly string[];
  /** The injection check skips these kinds unless the person includes them. */
  readonly kind?: "files" | "commands";
}

const flag = z.optional(z.boolean());

export const recordSchema: z.ZodMiniType<ToolRecord> = z.strictObject({
  powers: z.array(z.enum(POWERS)),
  risk: z.enum(RISKS),
  reversibility: z.enum(REVERSIBILITIES),
  readsPrivateData: z.boolean(),
  readsUntrustedContent: z.boolean(),
  canTransmit: z.boolean(),
  alwaysAsks: flag,
  grantHolds: flag,
  mustBeSure: flag,
  mayDeclareOwn: flag,
  defaultMode: z.optional(z.enum(["ask", "off"])),
  destinations: z.optional(z.array(z.string())),
  kind: z.optional(z.enum(["files", "commands"])),
});

/** The record of a tool that has none. */
export const CAUTIOUS_RECORD: ToolRecord = Object.freeze({
  powers: Object.freeze(["read", "write", "outbound"] as const),
  risk: "R3",
  reversibility: "irreversible",
  readsPrivateData: true,
  readsUntrustedContent: true,
  canTransmit: true,
});

/** Running code can change anything, so it counts as writing. */
export function writes(record: ToolRecord): boolean {
  return record.powers.includes("write") || record.powers.includes("execute");
}

function contradiction(record: ToolRecord): string | undefined {
  if (record.powers.length === 0) return "it declares no power";
  if (record.reversibility === "read-only" && record.powers.includes("write")) {
    return "it is read-only but has the write power";
  }
  if (record.canTransmit) return undefined;
  if (record.powers.includes("outbound"))
    return "it has the outbound power but canTransmit is false";
  if (record.destinations?.length) return "it has destinations but canTransmit is false";
  return undefined;
}

/** Checks a record and returns a copy in normal form. A `name` field beside it is ignored. */
export function parseRecord(tool: string, value: unknown): ToolRecord {
  const fail = (cause: string): never => {
    throw new GateError("INVALID_TOOL", `The record of "${tool}" ${cause}.`);
  };
  const { name: _, ...fields } = Object(value);
  const parsed = recordSchema.safeParse(fields);
  if (!parsed.success) return fail(`is not valid: ${describeIssues(parsed.error.issues)}`);
  const { powers, canTransmit } = parsed.data;
  const record = {
    ...parsed.data,
    powers: POWERS.filter(
      (power) => powers.includes(power) || (canTransmit && power === "outbound"),
    ),
  };
  const conflict = contradiction(record);
  return conflict ? fail(`contradicts itself: ${conflict}`) : record;
}
