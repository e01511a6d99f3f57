import type { Budget } from '../../budget.js';
import { checkLimit } from '../../limits.js';
import { DataArray } from '../../scene/nodes/data-array.js';
import type { Node } from '../../scene/nodes/node.js';
import { COMPONENTS, checkType, normalized, readFloats, readIndices } from './accessors.js';
import { type Buffers, onceEach } from './buffers.js';
import { createDracoDecoder, DRACO } from './compression.js';
import type { Json } from './json.js';

/** One primitive's arrays, whether they lie in accessors or in a Draco stream. */
export interface PrimitiveData {
  readonly vertexCount: number;
  readonly budget: Budget;
  indices(): Promise<DataArray | undefined>;
  /** `types` are those that the attribute may have. */
  attribute(semantic: string, types: readonly string[]): Promise<DataArray | undefined>;
  /** Any other accessor that has a value for each vertex. */
  perVertex(reference: Json, types: readonly string[]): Promise<DataArray>;
}

/** Reads each accessor once, so that primitives which share one share its array. */
export class ArrayReader {
  private draco: ReturnType<typeof createDracoDecoder> | undefined;

  constructor(
    private readonly json: Json,
    private readonly buffers: Buffers,
    private readonly staging: Node,
  ) {}

  private readonly floatArray = onceEach(async (accessor) => {
    return new DataArray(this.staging, { name: accessor.name, values: await readFloats(accessor, this.buffers) });
  });

  private readonly indexArray = onceEach(async (accessor) => {
    return new DataArray(this.staging, { name: accessor.name, values: await readIndices(accessor, this.buffers) });
  });

  private readonly floatValues = onceEach((accessor) => readFloats(accessor, this.buffers));

  private accessor(reference: Json, types: readonly string[]): Json {
    const accessor = reference.itemOf(this.json.get('accessors'));
    checkType(accessor, types);
    return accessor;
  }

  array(reference: Json, types: readonly string[]): Promise<DataArray> {
    return this.floatArray(this.accessor(reference, types));
  }

  /** For data that kernels never read. */
  values(reference: Json, types: readonly string[]): Promise<Float32Array> {
    return this.floatValues(this.accessor(reference, types));
  }

  async primitive(primitive: Json): Promise<PrimitiveData> {
    const [attributes, extension, indices] = [
      primitive.get('attributes'),
      primitive.extension(DRACO),
      primitive.get('indices'),
    ];
    const corners = (indices.exists ? indices : attributes.get('POSITION')).itemOf(this.json.get('accessors'));
    checkLimit(
      'triangles',
      Math.floor(corners.get('count').count(0) / 3),
      `the number of triangles in ${primitive.path}`,
    );
    if (extension.exists) this.draco ??= createDracoDecoder(this.buffers.budget);
    const decoded = extension.exists
      ? (await this.draco)?.(extension, (await this.buffers.view(extension.get('bufferView'))).bytes)
      : undefined;
    const vertexCount =
      decoded?.vertexCount ?? this.accessor(attributes.get('POSITION'), ['VEC3']).get('count').count();

    const perVertex: PrimitiveData['perVertex'] = (reference, types) => {
      const count = this.accessor(reference, types).get('count').count();
      if (count !== vertexCount) throw reference.error(`has ${count} elements, but POSITION has ${vertexCount}`);
      return this.array(reference, types);
    };
    return {
      vertexCount,
      budget: this.buffers.budget,
      perVertex,
      indices: async () => {
        if (decoded) return new DataArray(this.staging, decoded.indices);
        return indices.exists ? this.indexArray(this.accessor(indices, ['SCALAR'])) : undefined;
      },
      attribute: async (semantic, types) => {
        const [reference, stored] = [attributes.get(semantic), decoded?.attributes.get(semantic)];
        if (!reference.exists) return undefined;
        if (!stored) return perVertex(reference, types);
        const accessor = this.accessor(reference, types);
        if (stored.length !== vertexCount * accessor.get('type').choice(COMPONENTS))
          throw reference.error('has another type than its Draco data');
        return new DataArray(this.staging, normalized(accessor, stored));
      },
    };
  }
}
