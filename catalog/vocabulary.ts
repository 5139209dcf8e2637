export const POWERS = ["read", "write", "outbound", "execute"] as const;
export const POWER_ANSWERS = ["allow", "ask", "deny"] as const;
export const MODES = ["off", "ask", "auto"] as const;
export const RISKS = ["R0", "R1", "R2", "R3", "R4"] as const;
export const REVERSIBILITIES = ["read-only", "reversible", "compensable", "irreversible"] as const;
export const PROTECTIONS = ["standard", "fewer-cards", "trifecta-only"] as const;
export const APPROVAL_DURATIONS = ["message", "conversation"] as const;
export const ANSWERS = ["allow", "always", "deny", "later"] as const;
export const PREMISES = ["present", "absent", "unknown"] as const;
export const POSTCONDITIONS = ["held", "failed", "unknown"] as const;
export const MARKS = ["privateData", "untrustedContent"] as const;

export type Power = (typeof POWERS)[number];
export type PowerAnswer = (typeof POWER_ANSWERS)[number];
export type Mode = (typeof MODES)[number];
export type Risk = (typeof RISKS)[number];
export type Reversibility = (typeof REVERSIBILITIES)[number];
export type Protection = (typeof PROTECTIONS)[number];
export type ApprovalDuration = (typeof APPROVAL_DURATIONS)[number];
export type Answer = (typeof ANSWERS)[number];
export type Premise = (typeof PREMISES)[number];
export type Postcondition = (typeof POSTCONDITIONS)[number];
export type Mark = (typeof MARKS)[number];

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
