import fc from "fast-check";
import type { ToolRecord } from "../../catalog/record.ts";
import { POWERS, REVERSIBILITIES, RISKS } from "../../catalog/vocabulary.ts";

/** Fixed by default. `PROPERTY_SEED=7 PROPERTY_SCALE=100 npm test` searches further. */
export function seeded(count: number): { seed: number; numRuns: number } {
  const { PROPERTY_SEED = 1, PROPERTY_SCALE = 1 } = process.env;
  return { seed: Number(PROPERTY_SEED), numRuns: count * Number(PROPERTY_SCALE) };
}

export const rarely = fc.constantFrom(false, false, false, false, true);

/** Any record that does not contradict itself. */
export const anyRecord: fc.Arbitrary<ToolRecord> = fc
  .record({
    powers: fc.subarray([...POWERS], { minLength: 1, maxLength: 3 }),
    risk: fc.constantFrom(...RISKS),
    reversibility: fc.constantFrom(...REVERSIBILITIES),
    readsPrivateData: fc.boolean(),
    readsUntrustedContent: fc.boolean(),
    alwaysAsks: rarely,
    grantHolds: rarely,
    mustBeSure: rarely,
    asksByDefault: rarely,
    addressed: fc.boolean(),
  })
  .filter(({ powers, reversibility }) => reversibility !== "read-only" || !powers.includes("write"))
  .map(({ asksByDefault, addressed, ...fields }) => {
    const canTransmit = fields.powers.includes("outbound");
    return {
      ...fields,
      canTransmit,
      ...(asksByDefault && { defaultMode: "ask" as const }),
      ...(canTransmit && addressed && { destinations: ["to"] }),
    };
  });
