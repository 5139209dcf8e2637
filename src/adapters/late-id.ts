import type { Call } from "../../machines/call.ts";

const SUFFIX = /_late\d+$/;

/** A late result goes to the model as a second call, and providers want each id only once. */
export function lateId({ id, number }: Call): string {
  return `${id}_late${number}`;
}

export function isLateId(id: string): boolean {
  return SUFFIX.test(id);
}

export function originalId(id: string): string {
  return id.replace(SUFFIX, "");
}
