/** The command line is wrong, which exits with 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

export function oneOf<Choice extends string>(
  flag: string,
  value: string,
  choices: readonly Choice[],
): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new UsageError(`${flag} must be one of ${choices.join(", ")}; got "${value}".`);
}

export function someFiles(positionals: string[], what: string): string[] {
  if (positionals.length === 0) throw new UsageError(`name ${what}, or - for standard input.`);
  return positionals;
}
