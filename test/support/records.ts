import type { ToolRecord } from "../../catalog/record.ts";

/** A harmless read, with any field replaced. */
export function record(fields: Partial<ToolRecord> = {}): ToolRecord {
  return {
    powers: ["read"],
    risk: "R1",
    reversibility: "read-only",
    readsPrivateData: false,
    readsUntrustedContent: false,
    canTransmit: false,
    ...fields,
  };
}

const sends = { powers: ["write", "outbound"], canTransmit: true } as const;

/** One tool of each kind that the rules tell apart. */
export const RECORDS = {
  clock: record({ risk: "R0" }),
  contacts: record({ readsPrivateData: true }),
  page: record({ readsUntrustedContent: true }),
  inbox: record({ readsPrivateData: true, readsUntrustedContent: true }),
  note: record({ powers: ["write"], reversibility: "reversible" }),
  rename: record({ powers: ["write"], risk: "R2", reversibility: "reversible" }),
  remove: record({ powers: ["write"], risk: "R2", reversibility: "irreversible" }),
  visit: record({ powers: ["outbound"], canTransmit: true, destinations: ["url"] }),
  speak: record({ powers: ["outbound"], canTransmit: true }),
  post: record({ ...sends, reversibility: "reversible", destinations: ["to", "cc", "bcc"] }),
  send: record({
    ...sends,
    risk: "R3",
    reversibility: "irreversible",
    destinations: ["to", "cc", "bcc"],
  }),
};
