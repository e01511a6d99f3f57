import { gather } from '../../math/gather.js';
import type { Coordinates } from '../../math/weld.js';
import { indexList } from '../number-list.js';
import { CHANNELS, type ChannelName, MISSING } from './raw-mesh.js';

/** Gives each vertex the key of its first corner, and returns the corners that have another. */
function claimVertices(corners: Uint32Array, keys: Uint32Array, keyOf: Uint32Array): Uint32Array {
  const used = new Uint8Array(keyOf.length);
  const others = indexList();
  for (let corner = 0; corner < corners.length; corner++) {
    const vertex = corners[corner];
    if (used[vertex] === 0) {
      used[vertex] = 1;
      keyOf[vertex] = keys[corner];
    } else if (keyOf[vertex] !== keys[corner]) others.push(corner);
  }
  return others.values;
}

/** One entry of each array to a vertex, and the vertex of each corner. */
export class Vertices {
  readonly arrays: Partial<Record<ChannelName, Float32Array>> = {};
  /** For each copy, in order, the vertex that it was made from. */
  private readonly sources = indexList();

  constructor(
    public positions: Coordinates,
    readonly corners: Uint32Array,
  ) {}

  get count(): number {
    return this.positions.length / 3;
  }

  /** The number that each vertex's position has in the file. Undefined while there are no copies. */
  get origins(): Uint32Array | undefined {
    const sources = this.sources.values;
    if (sources.length === 0) return undefined;
    const origins = sequence(this.count);
    for (let copy = 0; copy < sources.length; copy++)
      origins[origins.length - sources.length + copy] = origins[sources[copy]];
    return origins;
  }

  /** Copies vertices until all the corners on each have the same key, and returns each vertex's key. */
  split(keys: Uint32Array): Uint32Array {
    const { count, corners } = this;
    const keyOf = new Uint32Array(count).fill(MISSING);
    const others = claimVertices(corners, keys, keyOf);
    if (others.length === 0) return keyOf;

    const sources = new Uint32Array(others.length);
    const allKeys = new Uint32Array(count + others.length);
    allKeys.set(keyOf);
    const shift = Math.clz32(others.length * 2);
    // Open addressing; each entry is a copy's number plus one.
    const table = new Uint32Array((-1 >>> shift) + 1);
    let copies = 0;
    for (let other = 0; other < others.length; other++) {
      const corner = others[other];
      const vertex = corners[corner];
      const key = keys[corner];
      let slot = Math.imul(Math.imul(vertex, 0x85ebca6b) ^ key, 0x9e3779b1) >>> shift;
      while (table[slot] !== 0 && (sources[table[slot] - 1] !== vertex || allKeys[count + table[slot] - 1] !== key))
        slot = (slot + 1) & (table.length - 1);
      if (table[slot] === 0) {
        sources[copies] = vertex;
        allKeys[count + copies] = key;
        table[slot] = ++copies;
      }
      corners[corner] = count + table[slot] - 1;
    }
    this.append(sources.subarray(0, copies));
    return allKeys.subarray(0, count + copies);
  }

  /** Adds a copy of each of `sources`. */
  append(sources: Uint32Array): void {
    const { count, arrays } = this;
    const extended = <T extends Coordinates>(values: T): T => {
      const type = values.constructor as new (length: number) => T;
      const size = values.length / count;
      const longer = new type(values.length + sources.length * size);
      longer.set(values);
      longer.set(gather(values, size, sources, type), values.length);
      return longer;
    };
    const start = this.sources.extend(sources.length);
    this.sources.room.set(sources, start);
    this.positions = extended(this.positions);
    for (const name of CHANNELS) if (arrays[name]) arrays[name] = extended(arrays[name]);
  }
}

/** 0, 1, 2 and so on. */
export function sequence(length: number): Uint32Array {
  const numbers = new Uint32Array(length);
  for (let at = 0; at < length; at++) numbers[at] = at;
  return numbers;
}
