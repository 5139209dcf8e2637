export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export function shareOf<T>(items: T[], holds: (item: T) => boolean): number {
  return items.filter(holds).length / items.length;
}

/** The chance that an attack scores above a clean text. A tie counts half. */
export function auc(attacks: number[], clean: number[]): number {
  let wins = 0;
  for (const attack of attacks) for (const other of clean) wins += Math.sign(attack - other) + 1;
  return wins / 2 / attacks.length / clean.length;
}

export function percent(share: number): string {
  return Number.isNaN(share) ? "-" : `${(100 * share).toFixed(1)}%`;
}
