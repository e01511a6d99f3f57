/** Reads three.js's vertex attributes, however they are stored, into ninua's arrays. */
import type { BufferAttribute, BufferGeometry, InterleavedBufferAttribute } from 'three';
import { DataArray } from '../../index.js';
import type { NodeCache } from '../node-cache.js';
import { unsupported } from '../unsupported.js';

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

const GETTERS = ['getX', 'getY', 'getZ', 'getW'] as const;

/** Changes when three.js would upload the attribute again. */
export function versionOf(attribute: Attribute | null | undefined): unknown[] {
  return attribute ? [attribute, ('data' in attribute ? attribute.data : attribute).version] : [];
}

/** `size` floats for each of `count` items. As in WebGL, what the attribute lacks is taken from (0, 0, 0, 1). */
export function floatsOf(attribute: Attribute, size = attribute.itemSize, count = attribute.count): Float32Array {
  if ('isGLBufferAttribute' in attribute) unsupported('GLBufferAttribute');
  const { array, itemSize } = attribute;
  if (!('data' in attribute) && array instanceof Float32Array && size === itemSize && count <= attribute.count)
    return array.subarray(0, count * size);
  const floats = new Float32Array(count * size);
  const items = Math.min(count, attribute.count);
  for (let part = 0; part < size; part++) {
    // Only these getters decode half floats.
    const get = attribute[GETTERS[part]]?.bind(attribute) ?? ((item: number) => attribute.getComponent(item, part));
    for (let item = 0; item < items; item++)
      floats[item * size + part] = part < itemSize ? get(item) : Number(part === 3);
  }
  return floats;
}

/** An array that is read again, in place if it fits, when `version` changes. */
export function arrayOf(
  resources: NodeCache,
  owner: object,
  key: string,
  version: unknown,
  read: () => Float32Array | Uint32Array | Uint16Array | Uint8Array,
): DataArray {
  return resources.versioned<DataArray>(owner, key, version, (old) => {
    const values = read();
    if (old?.length !== values.length) return new DataArray(resources.parent, values);
    old.write(values);
    return old;
  });
}

/** One attribute of a geometry, or null if it has none of that name. */
export function attributeOf(
  resources: NodeCache,
  geometry: BufferGeometry,
  name: string,
  size: number,
): DataArray | null {
  const attribute = geometry.attributes[name];
  if (!attribute) return null;
  const count = vertexCountOf(geometry);
  return arrayOf(resources, geometry, `${name} ${size}`, [versionOf(attribute), count], () =>
    floatsOf(attribute, size, count),
  );
}

export function vertexCountOf({ attributes }: BufferGeometry): number {
  return attributes.position?.count ?? 0;
}
