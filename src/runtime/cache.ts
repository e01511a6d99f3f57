/** Something that holds heap memory until it is told to let go. */
export interface Releasable {
  release(): void;
  /** True for a result that could not be finished, which a cache builds again. */
  readonly failed?: boolean;
}

/** A closure in its place would keep the computation's blocks from ever being collected. */
function releaseNothing(): void {}

/** Keeps results derived from some data, and releases each when it goes stale or its holder ends. */
export class Cache implements Releasable {
  private readonly entries = new Map<string, { version: unknown; value: Releasable }>();

  /** The value under `key`, built again if `version` is not the one that it was built for. */
  get<T extends Releasable>(key: string, version: unknown, build: () => T): T {
    const entry = this.entries.get(key);
    if (entry && entry.version === version && !entry.value.failed) return entry.value as T;
    this.entries.delete(key);
    entry?.value.release();
    const value = build();
    this.entries.set(key, { version, value });
    return value;
  }

  /** Like `get`, for a result that holds no heap memory. */
  remember<T>(key: string, version: unknown, compute: () => T): T {
    return this.get(key, version, () => ({ result: compute(), release: releaseNothing })).result;
  }

  release(): void {
    for (const { value } of this.entries.values()) value.release();
    this.entries.clear();
  }
}
