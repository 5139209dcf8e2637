import fc from "fast-check";
import { expect, test } from "vitest";
import { CAUTIOUS_RECORD, OFFICE_RECORDS, TALOS_RECORDS } from "../../catalog/index.ts";
import type { ToolRecord } from "../../catalog/record.ts";
import { anyRecord, seeded } from "../support/arbitraries.ts";
import { naiveDecision, type Situation } from "./naive-model.ts";
import { CONTACTS, decision, FINGERPRINT, origin, PAGE } from "./situations.ts";

const ANSWERS = ["allow", "ask", "deny"];
const MODES = [undefined, "off", "ask", "auto"];
const PROTECTIONS = ["standard", "fewer-cards", "trifecta-only"];
const FORCING = ["trifecta", "own-read", "heavy-write", "unnamed-destination"];

function realDecision(tool: ToolRecord, now: Situation): string {
  const origins = [
    ...now.destinations.map((from) => origin(from as any)),
    ...now.addresses.map((from) => origin(from as any, false)),
  ];
  const seen = {
    privateData: now.privateData ? [CONTACTS] : [],
    untrustedContent: now.untrusted ? [PAGE] : [],
  };
  const tools = now.mode ? { tool: { mode: now.mode, fingerprint: FINGERPRINT } } : {};
  const { powers, protection } = now;
  const real = decision(tool, { origins }, seen, { powers, protection, tools } as any);
  if (real.verdict === "refuse") return `refuse ${real.code}`;
  if (real.verdict === "run") return `run ${real.risk.level}`;
  const forced = real.reasons.map(({ rule }) => rule).filter((rule) => FORCING.includes(rule));
  return `ask ${real.risk.level} forced=${forced} always=${!real.noAlways} ownCard=${real.ownCard}`;
}

function combinations(choices: Record<string, unknown[]>): any[] {
  return Object.entries(choices).reduce(
    (all, [field, values]) => all.flatMap((one) => values.map((v) => ({ ...one, [field]: v }))),
    [{}],
  );
}

const SITUATIONS: Situation[] = combinations({
  powers: combinations({ read: ANSWERS, write: ANSWERS, outbound: ANSWERS, execute: ["ask"] }),
  mode: MODES,
  protection: PROTECTIONS,
  privateData: [false, true],
  untrusted: [false, true],
  destinations: [[]],
  addresses: [[]],
});

test.each([...TALOS_RECORDS, ...OFFICE_RECORDS, ["a tool without a record", CAUTIOUS_RECORD]])(
  "%s agrees with the naive model for all powers, modes, marks and protections",
  (_, tool) => {
    expect(SITUATIONS).toHaveLength(27 * 4 * 3 * 4);
    const differing = SITUATIONS.find(
      (now) => realDecision(tool, now) !== naiveDecision(tool, now),
    );
    expect(differing).toBeUndefined();
  },
);

test("so does any record, with destinations from anywhere", () => {
  const answer = fc.constantFrom("allow", "allow", "allow", "ask", "deny");
  const origins = fc.array(fc.constantFrom("person", "trusted", "untrusted", "nowhere"), {
    maxLength: 2,
  });
  const situation = fc.record({
    powers: fc.record({ read: answer, write: answer, outbound: answer, execute: answer }),
    mode: fc.constantFrom(undefined, ...MODES),
    protection: fc.constantFrom(...PROTECTIONS),
    privateData: fc.boolean(),
    untrusted: fc.boolean(),
    destinations: origins,
    addresses: origins,
  });
  const agrees = fc.property(anyRecord, situation, (tool, any) => {
    const now = tool.destinations ? any : { ...any, destinations: [] };
    expect(realDecision(tool, now)).toBe(naiveDecision(tool, now));
  });
  fc.assert(agrees, seeded(5_000));
});
