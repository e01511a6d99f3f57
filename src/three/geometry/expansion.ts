/**
 * Writes instanced geometry out in full. A custom shader may read any attribute of an instance, and ninua's instances
 * have only a matrix and a colour, so each instance gets its own copy of the vertices.
 */
import type { BufferGeometry, InstancedBufferGeometry, InstancedMesh, Object3D } from 'three';
import type { DataArray } from '../../index.js';
import type { NodeCache } from '../node-cache.js';
import { type Attribute, arrayOf, floatsOf, versionOf, vertexCountOf } from './attributes.js';
import { cornersOf, type Range, type Topology } from './primitives.js';

/** How many instances share one of an attribute's values; 0 if it has one for each vertex. */
function divisorOf(attribute: Attribute): number {
  return (('data' in attribute ? attribute.data : attribute) as { meshPerAttribute?: number }).meshPerAttribute ?? 0;
}

export function isInstanced(object: Object3D, geometry: BufferGeometry): boolean {
  return 'isInstancedMesh' in object || 'isInstancedBufferGeometry' in geometry;
}

export function instanceCountOf(object: Object3D, geometry: BufferGeometry): number {
  if ('isInstancedMesh' in object)
    return Math.min((object as InstancedMesh).count, (object as InstancedMesh).instanceMatrix.count);
  if (!('isInstancedBufferGeometry' in geometry)) return 1;
  const limits = Object.values(geometry.attributes).map(
    (attribute) => divisorOf(attribute) * attribute.count || Infinity,
  );
  const count = Math.min((geometry as InstancedBufferGeometry).instanceCount, ...limits);
  return count < Infinity ? count : 0;
}

export class Expansion {
  private readonly vertices: number;
  private readonly instances: number;
  private readonly owner: object;

  constructor(
    private readonly resources: NodeCache,
    object: Object3D,
    private readonly geometry: BufferGeometry,
  ) {
    this.vertices = vertexCountOf(geometry);
    this.instances = instanceCountOf(object, geometry);
    this.owner = 'isInstancedMesh' in object ? object : geometry;
  }

  private array(key: string, version: unknown, read: () => Float32Array | Uint32Array): DataArray {
    return arrayOf(this.resources, this.owner, `expanded ${key}`, [version, this.vertices, this.instances], read);
  }

  attribute(name: string, attribute: Attribute, size: number): DataArray {
    return this.array(name, [versionOf(attribute), size], () => {
      const { vertices, instances } = this;
      const divisor = divisorOf(attribute);
      const values = floatsOf(attribute, size, divisor ? Math.ceil(instances / divisor) : vertices);
      const expanded = new Float32Array(instances * vertices * size);
      for (let instance = 0, at = 0; instance < instances; instance++) {
        const [first, length] = divisor ? [Math.floor(instance / divisor) * size, size] : [0, values.length];
        for (let part = 0; part < vertices * size; part++) expanded[at++] = values[first + (part % length)];
      }
      return expanded;
    });
  }

  indices(topology: Topology, range: Range): DataArray {
    return this.array(`${topology} from ${range.start}`, [versionOf(this.geometry.index), range.count], () => {
      const corners = cornersOf(this.geometry, topology, range);
      return new Uint32Array(corners.length * this.instances).map(
        (_, at) => corners[at % corners.length] + Math.floor(at / corners.length) * this.vertices,
      );
    });
  }
}
