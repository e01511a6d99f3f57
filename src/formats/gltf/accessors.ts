import type { Buffers } from './buffers.js';
import type { Json } from './json.js';

type NumberArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

interface ComponentType {
  readonly array: {
    new (buffer: ArrayBufferLike, offset: number, length: number): NumberArray;
    BYTES_PER_ELEMENT: number;
  };
  /** The value that stands for 1 in a normalized accessor. */
  readonly one: number;
}

const INDEX_TYPES: Record<number, ComponentType> = {
  5121: { array: Uint8Array, one: 0xff },
  5123: { array: Uint16Array, one: 0xffff },
  5125: { array: Uint32Array, one: 0xffffffff },
};
const COMPONENT_TYPES: Record<number, ComponentType> = {
  ...INDEX_TYPES,
  5120: { array: Int8Array, one: 0x7f },
  5122: { array: Int16Array, one: 0x7fff },
  5126: { array: Float32Array, one: 1 },
};
export const COMPONENTS: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** The elements at `holder`'s buffer view and offset, packed. Where they already are, this copies nothing. */
async function readElements(
  holder: Json,
  buffers: Buffers,
  { array }: ComponentType,
  count: number,
  components: number,
): Promise<NumberArray> {
  const { bytes, stride } = await buffers.view(holder.get('bufferView'));
  const size = array.BYTES_PER_ELEMENT;
  const [offset, step] = [holder.get('byteOffset').count(0), stride || components * size];
  if (step < components * size || step % size !== 0)
    throw holder.error(`has elements that do not fit its buffer view's byteStride of ${step}`);
  const span = count === 0 ? 0 : (count - 1) * step + components * size;
  if (offset + span > bytes.length) {
    throw holder.error(
      `has ${count} elements that end at byte ${offset + span}, out of range for its buffer view of ${bytes.length} bytes`,
    );
  }
  buffers.budget.spend('array values', count * components);
  const range = bytes.subarray(offset, offset + span);
  const aligned = range.byteOffset % size === 0 ? range : new Uint8Array(range);
  const values = new array(aligned.buffer, aligned.byteOffset, span / size);
  if (step === components * size) return values;
  const packed = new array(new ArrayBuffer(count * components * size), 0, count * components);
  for (let to = 0, from = 0; to < packed.length; from += step / size) {
    for (let part = 0; part < components; part++) packed[to++] = values[from + part];
  }
  return packed;
}

/** An accessor's stored numbers, with any sparse changes made. */
async function readStored(accessor: Json, buffers: Buffers, type: ComponentType): Promise<NumberArray> {
  const [count, components] = [accessor.get('count').count(), accessor.get('type').choice(COMPONENTS)];
  const sparse = accessor.get('sparse');
  let values: NumberArray;
  if (accessor.get('bufferView').exists) {
    values = await readElements(accessor, buffers, type, count, components);
    if (sparse.exists) values = values.slice();
  } else {
    buffers.budget.unpack(count * components * 4, accessor.path);
    values = new type.array(new ArrayBuffer(count * components * type.array.BYTES_PER_ELEMENT), 0, count * components);
  }
  if (!sparse.exists) return values;

  const [changed, where] = [sparse.get('count').count(), sparse.get('indices')];
  const indices = await readElements(where, buffers, where.get('componentType').choice(INDEX_TYPES), changed, 1);
  const replacements = await readElements(sparse.get('values'), buffers, type, changed, components);
  indices.forEach((index, place) => {
    if (index >= count) throw where.error(`has the index ${index}, which is out of range for ${count} elements`);
    for (let part = 0; part < components; part++)
      values[index * components + part] = replacements[place * components + part];
  });
  return values;
}

/** Scales stored integers, in place, to the fractions that they stand for if the accessor says so. */
export function normalized(accessor: Json, values: Float32Array): Float32Array {
  const { one } = accessor.get('componentType').choice(COMPONENT_TYPES);
  if (one === 1 || !accessor.get('normalized').flag()) return values;
  for (let at = 0; at < values.length; at++) values[at] = Math.max(values[at] / one, -1);
  return values;
}

export function checkType(accessor: Json, types: readonly string[]): void {
  accessor.get('type').choice(Object.fromEntries(types.map((type) => [type, true])));
}

export async function readFloats(accessor: Json, buffers: Buffers): Promise<Float32Array> {
  const stored = await readStored(accessor, buffers, accessor.get('componentType').choice(COMPONENT_TYPES));
  return stored instanceof Float32Array ? stored : normalized(accessor, new Float32Array(stored));
}

export async function readIndices(accessor: Json, buffers: Buffers): Promise<ArrayLike<number>> {
  return readStored(accessor, buffers, accessor.get('componentType').choice(INDEX_TYPES));
}
