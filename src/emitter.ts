/** Listeners that cannot disturb the gate: one that throws is logged, and the rest still hear. */
export class Emitter<Value = void> {
  readonly #listeners = new Set<(value: Value) => void>();

  readonly subscribe = (listener: (value: Value) => void): (() => void) => {
    const own = (value: Value): void => listener(value);
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  };

  emit(value: Value): void {
    for (const listener of [...this.#listeners]) {
      try {
        listener(value);
      } catch (error) {
        console.error(error);
      }
    }
  }
}
