import { count, oneOf, reject } from '../../checks.js';
import { Block } from '../../runtime/block.js';
import { contents, setting } from '../graph/attributes.js';
import { declareAttributes } from '../graph/schema.js';
import { Node, type NodeOptions } from './node.js';

export type DataType = 'float32' | 'uint32';

export interface DataArrayOptions extends NodeOptions {
  values: ArrayLike<number>;
  /** Unsigned integer arrays default to `'uint32'`, which indices need, and all else to `'float32'`. */
  type?: DataType;
  components?: DataArray['components'];
}

export function isUnsignedArray(values: unknown): values is Uint8Array | Uint8ClampedArray | Uint16Array | Uint32Array {
  return [Uint8Array, Uint8ClampedArray, Uint16Array, Uint32Array].some((type) => values instanceof type);
}

export function isNumberList(values: unknown): values is ArrayLike<number> {
  return Array.isArray(values) || (ArrayBuffer.isView(values) && !(values instanceof DataView));
}

function checkValues(values: ArrayLike<number>, type: DataType, name: string): void {
  if (!isNumberList(values)) reject(name, 'an array of numbers', values);
  if (isUnsignedArray(values) || (type === 'float32' && !Array.isArray(values))) return;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (type === 'uint32' && value >>> 0 !== value) reject(`${name}[${index}]`, 'a whole number of at least 0', value);
    if (typeof value !== 'number') reject(`${name}[${index}]`, 'a number', value);
  }
}

/**
 * Vertex data or indices. Any number of meshes can share one.
 *
 * @example
 * other.positions = mesh.positions;   // shared
 * mesh.positions.write([0, 2, 0], 3); // in place: both see the second vertex move
 * mesh.positions = newPositions;      // replaced: only this mesh and its instances change
 */
export class DataArray extends Node {
  /** @internal */
  declare contents: { readonly block: Block; readonly type: DataType };
  /** Numbers to a vertex. Needed only where the use leaves it open; with null, the length decides. */
  declare components: 1 | 2 | 3 | 4 | null;

  constructor(parent: Node, values: ArrayLike<number> | DataArrayOptions) {
    super(parent, isNumberList(values) ? { values } : values);
  }

  /** @internal */
  protected override configure({ values, type, block, ...settings }: DataArrayOptions & { block?: Block }): void {
    super.configure(settings, ['values', 'type']);
    const chosen = oneOf('float32', 'uint32')(type ?? (isUnsignedArray(values) ? 'uint32' : 'float32'), 'type');
    checkValues(values, chosen, this.name || 'values');
    this.budget?.spend('array values', values.length);
    this.contents = { block: block ?? Block.allocate(values.length * 4), type: chosen };
    this.view().set(values);
  }

  get type(): DataType {
    return this.contents.type;
  }
  get length(): number {
    return this.contents.block.size / 4;
  }

  /** A copy of the values. */
  read(): Float32Array | Uint32Array {
    this.budget?.spend('array values', this.length);
    return this.view().slice();
  }

  /** Overwrites values from index `offset` on, for everything that shares this array. */
  write(values: ArrayLike<number>, offset = 0): void {
    checkValues(values, this.type, 'values');
    if (count(offset, 'offset') + values.length > this.length) {
      reject('offset plus the number of values', `at most the length, ${this.length}`, offset + values.length);
    }
    this.contents.block.beginWrite();
    this.view().set(values, offset);
    this.deep.changed();
  }

  /** @internal Good only until the next allocation. */
  view(): Float32Array | Uint32Array {
    const { block, type } = this.contents;
    return type === 'float32' ? block.view(Float32Array) : block.view(Uint32Array);
  }
}

declareAttributes(DataArray, 'DataArray', { contents: contents(), components: setting(null, oneOf(null, 1, 2, 3, 4)) });

/** Makes an array that takes over floats that are already in the heap. */
export function floatsOf(parent: Node, block: Block, name: string): DataArray {
  return new DataArray(parent, { name, values: [], block } as DataArrayOptions);
}
