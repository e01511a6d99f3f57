type Numbers = Uint32Array | Float64Array;

/** A typed array that grows. */
export class NumberList<T extends Numbers> {
  length = 0;
  /** The numbers, and room for more. Good until the list next grows. */
  room: T;

  constructor(
    private readonly type: new (length: number) => T,
    expected = 16,
  ) {
    this.room = new type(expected);
  }

  push(value: number): void {
    if (this.length === this.room.length) this.grow(this.length + 1);
    this.room[this.length++] = value;
  }

  /** Adds `count` places for the caller to fill in `room`, and returns the first. */
  extend(count: number): number {
    const start = this.length;
    if (start + count > this.room.length) this.grow(start + count);
    this.length = start + count;
    return start;
  }

  /** Appends `value` until the list has `length` numbers. */
  padTo(length: number, value: number): void {
    if (length <= this.length) return;
    if (length > this.room.length) this.grow(length);
    this.room.fill(value, this.length, length);
    this.length = length;
  }

  /** Good until the list next grows. */
  get values(): T {
    return this.room.subarray(0, this.length) as T;
  }

  private grow(least: number): void {
    const larger = new this.type(Math.max(least, this.room.length * 2));
    larger.set(this.room);
    this.room = larger;
  }
}

export const indexList = (expected?: number): NumberList<Uint32Array> =>
  new NumberList<Uint32Array>(Uint32Array, expected);
export const valueList = (expected?: number): NumberList<Float64Array> =>
  new NumberList<Float64Array>(Float64Array, expected);
