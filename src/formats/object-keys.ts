/** Makes keys for caches out of values that are told apart by identity. */
export class ObjectKeys {
  private readonly numbers = new Map<unknown, number>();

  of(values: readonly unknown[]): string {
    for (const value of values) if (!this.numbers.has(value)) this.numbers.set(value, this.numbers.size);
    return values.map((value) => this.numbers.get(value)).join();
  }
}
