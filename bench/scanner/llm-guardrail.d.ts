declare module "llm_guardrail" {
  export function checkInjection(text: string): Promise<{ detected: boolean; confidence: number }>;
}
