/** A list whose items keep their index while others come and go, because records in the heap refer to them by it. */
export class Slots<T> {
  private items: T[] = [];
  private readonly free: number[] = [];
  private shared = false;

  /** `vacant` fills the slots that are not in use. */
  constructor(private readonly vacant: T) {}

  /** Whether over three quarters of the slots are vacant. */
  get isSparse(): boolean {
    return this.free.length * 4 > this.items.length * 3;
  }

  /** Returns the item's index. */
  add(item: T): number {
    const index = this.free.pop() ?? this.items.length;
    this.set(index, item);
    return index;
  }

  remove(index: number): void {
    this.set(index, this.vacant);
    this.free.push(index);
  }

  /** The list as it is now. The next change copies it, so a frame in flight can go on reading this one. */
  snapshot(): readonly T[] {
    this.shared = true;
    return this.items;
  }

  private set(index: number, item: T): void {
    if (this.shared) this.items = this.items.slice();
    this.shared = false;
    this.items[index] = item;
  }
}
