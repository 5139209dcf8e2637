import { MESSAGES, RESULT_CODES, type ResultCode } from "../../catalog/codes.ts";

/** Stands in for the output of a call that was refused, is pending, or did not succeed. */
export interface Refusal {
  ok: false;
  code: ResultCode;
  message: string;
}

export function isRefusal(output: unknown): output is Refusal {
  if ((output as Refusal | undefined)?.ok !== false) return false;
  const { code, message } = output as Refusal;
  return (
    RESULT_CODES.includes(code) && typeof message === "string" && message.startsWith(MESSAGES[code])
  );
}

/** Not every provider has an error flag, so the code leads the text. */
export function refusalText({ code, message }: Pick<Refusal, "code" | "message">): string {
  return `${code}: ${message}`;
}

const BARE = RESULT_CODES.map((code) => refusalText({ code, message: MESSAGES[code] }));

/** Whether an output is the gate's fixed words alone, with no detail from a tool. */
export function isBareRefusal(output: unknown): boolean {
  const text = isRefusal(output) ? refusalText(output) : output;
  return typeof text === "string" && text.startsWith("TALOS_") && BARE.includes(text);
}
