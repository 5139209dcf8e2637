import { messageOf } from "../../catalog/errors.ts";
import { LIMITS } from "../../catalog/limits.ts";
import type { Scan } from "../../catalog/reasons.ts";
import type { Json } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import type { Outcome } from "../../machines/events.ts";
import { withDeadline } from "./deadline.ts";
import type { Host } from "./host.ts";

const MOST_SPANS = 20;
const MEDIA_TYPE = /^(?:input[-_])?(?:image|audio|video|file|media|document)/;
const MEDIA_FIELDS = [
  "data",
  "url",
  "source",
  "image",
  "image_url",
  "file_data",
  "fileId",
  "file_id",
];

export const NOT_TEXT: Scan = { unavailable: "it holds content that is not text" };

/** Recognises the shapes in which MCP and the model providers carry pictures, sound and files. */
function holdsMedia(value: Json): boolean {
  if (typeof value === "string") return /^data:[\w/+.;=-]{1,100};base64,/.test(value);
  if (!value || typeof value !== "object") return false;
  if (!Array.isArray(value)) {
    if (typeof value.blob === "string") return true;
    const isPart = typeof value.type === "string" && MEDIA_TYPE.test(value.type);
    if (
      (isPart && MEDIA_FIELDS.some((field) => field in value)) ||
      ("data" in value && (value.mediaType ?? value.mimeType))
    )
      return true;
  }
  return Object.values(value).some(holdsMedia);
}

/** All that an outcome would hand the model. */
export function contentOf(outcome: Outcome | undefined): Json {
  return outcome?.output ?? outcome?.detail ?? null;
}

function textOf(content: Json): string {
  return typeof content === "string" ? content : JSON.stringify(content);
}

/** The text that the injection check read, which a finding's spans point into. */
export function scannedText(call: Call, where: "arguments" | "result"): string {
  return textOf(where === "arguments" ? call.arguments : contentOf(call.held));
}

/** Never rejects: a check that cannot run says why, and the gate then asks. */
export async function scan(
  { scanner, scanTimeoutMs }: Host,
  content: Json,
  outer?: AbortSignal,
): Promise<Scan> {
  const text = textOf(content);
  if (!scanner) return { unavailable: "no model is loaded" };
  if (holdsMedia(content)) return NOT_TEXT;
  if (text.length > LIMITS.scanSize)
    return { unavailable: `the text is over ${LIMITS.scanSize} characters` };
  try {
    const { score, flagged, spans } = await withDeadline(
      (signal) => scanner.scan(text, { signal }),
      scanTimeoutMs,
      outer,
    );
    const sound = spans.slice(0, MOST_SPANS).map(([start, end]): [number, number] => [start, end]);
    if (typeof flagged === "boolean" && [score, ...sound.flat()].every(Number.isFinite))
      return { score, flagged, spans: sound };
    return { unavailable: "the detector gave no score" };
  } catch (error) {
    return { unavailable: messageOf(error).slice(0, 300).replace(/\.$/, "") };
  }
}
