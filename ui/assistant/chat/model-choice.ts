export interface ModelChoice {
  provider: "openai-compatible" | "anthropic";
  baseURL: string;
  model: string;
  apiKey: string;
}

const CHOICE = "toolgate-assistant.model";
const KEY = "toolgate-assistant.key";

export function savedModel(): ModelChoice | undefined {
  const choice: Omit<ModelChoice, "apiKey"> | null = JSON.parse(
    localStorage.getItem(CHOICE) ?? "null",
  );
  if (!choice) return undefined;
  // Another tab may have changed the address, and a key goes only to the one it was entered for.
  return { ...choice, apiKey: sessionStorage.getItem(`${KEY} ${choice.baseURL}`) ?? "" };
}

/** The key lasts as long as this tab. Nothing but the provider's client ever reads it. */
export function saveModel({ apiKey, ...choice }: ModelChoice): void {
  localStorage.setItem(CHOICE, JSON.stringify(choice));
  sessionStorage.setItem(`${KEY} ${choice.baseURL}`, apiKey);
}

export function forgetModel(): void {
  localStorage.removeItem(CHOICE);
  sessionStorage.clear();
}
