/** What a detector found in one text. */
export interface ScanResult {
  /** From 0 to 1: the score of the most suspect part of the text. */
  score: number;
  /** Whether the score passed the detector's threshold. */
  flagged: boolean;
  /** `[start, end)` of each suspect part, as for `text.slice`, most suspect first. */
  spans: [start: number, end: number][];
}

/** Where a downloadable model stands on this device. */
export type ModelStatus =
  | { state: "absent" }
  | { state: "downloading"; loaded: number; total: number }
  | { state: "ready"; bytes: number }
  | { state: "failed"; message: string };

/** A model that the person downloads and removes in the settings. */
export interface ScannerModel {
  readonly name: string;
  /** The same object until the status changes. */
  status(): ModelStatus;
  subscribe(listener: () => void): () => void;
  /** Fetches the model, verifies its hash and keeps it for offline use. */
  download(options?: { signal?: AbortSignal }): Promise<void>;
  remove(): Promise<void>;
}

/** The port for a prompt-injection detector. When `scan` rejects, the gate stops and asks. */
export interface Scanner {
  /** Reads all of the text, on this device. */
  scan(text: string, options?: { signal?: AbortSignal }): Promise<ScanResult>;
  readonly model?: ScannerModel;
}
