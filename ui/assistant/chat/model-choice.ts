export interface ModelChoice {
  provider: "openai-compatible" | "anthropic";
  baseURL: string;
  model: string;
  apiKey: string;
}

const CHOICE = "toolgate-assistant.model";
const KEY = "toolgate-assistant.key";
/** Local servers take any word as a key, and such a word may be part of a message. */
const SHORTEST_SECRET = 8;

export function savedModel(): ModelChoice | undefined {
  const choice: Omit<ModelChoice, "apiKey"> | null = JSON.parse(
    localStorage.getItem(CHOICE) ?? "null",
  );
  if (!choice) return undefined;
  // Another tab may have changed the address, and a key goes only to the one it was entered for.
  return { ...choice, apiKey: sessionStorage.getItem(`${KEY} ${choice.baseURL}`) ?? "" };
}

/** The key lasts as long as this tab, and is sent to the provider only. */
export function saveModel({ apiKey, ...choice }: ModelChoice): void {
  localStorage.setItem(CHOICE, JSON.stringify(choice));
  sessionStorage.setItem(`${KEY} ${choice.baseURL}`, apiKey);
}

/** Puts a placeholder where the text quotes the key. */
export function withoutKey(text: string): string {
  const key = savedModel()?.apiKey ?? "";
  return key.length < SHORTEST_SECRET ? text : text.replaceAll(key, "[key]");
}

export function forgetModel(): void {
  localStorage.removeItem(CHOICE);
  sessionStorage.clear();
}
