import { flag, oneOf, orNull, reject } from '../checks.js';
import type { Matrix4 } from '../math/matrix.js';
import { nodeOf, type StoredAttribute, setting, sharedSetting, slot } from './attributes.js';
import { BaseMaterial } from './base-material.js';
import { DataArray, type DataType, isNumberList, isUnsignedArray } from './data-array.js';
import type { Extent } from './extent.js';
import { geometryOf } from './geometry.js';
import type { Material } from './material.js';
import { MaterialMulti, ShadersMulti, SurfaceMulti } from './multi.js';
import type { Node } from './node.js';
import { Object3D, type Object3DOptions } from './object-3d.js';
import type { PhongMaterial } from './phong-material.js';
import { declareAttributes } from './schema.js';
import { Shaders } from './shaders.js';
import { Surface } from './surface.js';
import { geometryExtent } from './vertex-extent.js';

/** An array to share, or numbers to make one from. */
export type VertexData = DataArray | ArrayLike<number> | null;
export type PrimitiveMode = 'triangles' | 'lines' | 'points';

export const STYLES = ['shaded', 'wireframe', 'hidden-line', 'edges'] as const;
export type Style = (typeof STYLES)[number];

export interface MeshOptions extends Object3DOptions {
  positions?: VertexData;
  normals?: VertexData;
  tangents?: VertexData;
  uvs?: VertexData;
  uvs1?: VertexData;
  colors?: VertexData;
  indices?: VertexData;
  mode?: PrimitiveMode;
  material?: Mesh['material'];
  surface?: Mesh['surface'];
  shaders?: Mesh['shaders'];
  style?: Style | null;
  castShadow?: boolean;
  inPasses?: boolean;
}

/**
 * Triangles, lines or points, and how they look.
 *
 * @example
 * const triangle = new Mesh(scene, { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
 * triangle.copyInstance(scene).position = [2, 0, 0];
 */
export class Mesh extends Object3D {
  /** What each three, two or one indices make. */
  declare mode: PrimitiveMode;
  /** Unset, it is a matte grey. */
  declare material: Material | PhongMaterial | MaterialMulti | null;
  /** The ranges to draw. Unset, the whole mesh is one surface with identifier 0. */
  declare surface: Surface | SurfaceMulti | null;
  declare shaders: Shaders | ShadersMulti | null;
  /** Overrides the frame's style. */
  declare style: Style | null;
  declare castShadow: boolean;
  /** False keeps a helper, such as a ground shadow, out of the depth, normal and id passes. */
  declare inPasses: boolean;

  constructor(parent: Node, options?: MeshOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure(options: object): void {
    super.configure(options);
    geometryOf(this);
  }

  /** @internal */
  override ownExtent(matrix: Matrix4): Extent | undefined {
    const geometry = geometryOf(this);
    return geometry && geometryExtent(geometry, matrix);
  }
}

export interface Mesh {
  /** Three numbers to a vertex. Without them, the mesh draws nothing. */
  get positions(): DataArray | null;
  set positions(value: VertexData);
  /** Three to a vertex. Without them, triangles are flat and lines and points unlit. */
  get normals(): DataArray | null;
  set normals(value: VertexData);
  /** Four to a vertex, as in glTF. Generated when a normal map needs them. */
  get tangents(): DataArray | null;
  set tangents(value: VertexData);
  /** Two to a vertex. */
  get uvs(): DataArray | null;
  set uvs(value: VertexData);
  get uvs1(): DataArray | null;
  set uvs1(value: VertexData);
  /** Linear RGB or RGBA that multiplies the base colour. Byte and 16-bit arrays are scaled to 0..1. */
  get colors(): DataArray | null;
  set colors(value: VertexData);
  /** Without them, vertices are used in order. */
  get indices(): DataArray | null;
  set indices(value: VertexData);
}

const dataArray = nodeOf('a DataArray or an array of numbers', DataArray);

function arraySlot(
  type: DataType,
  convert = (values: ArrayLike<number>): ArrayLike<number> => values,
): StoredAttribute<Node | null> {
  return slot((value, name, mesh) => {
    if (isNumberList(value)) return new DataArray(mesh, { name, values: convert(value), type });
    const array = dataArray(value, name);
    return array.type === type ? array : reject(`the type of the ${name} array`, `"${type}"`, array.type);
  });
}

function unitColors(values: ArrayLike<number>): ArrayLike<number> {
  if (!isUnsignedArray(values) || values instanceof Uint32Array) return values;
  const full = values instanceof Uint16Array ? 65535 : 255;
  return Float32Array.from(values, (value) => value / full);
}

declareAttributes(Mesh, 'Mesh', {
  style: setting(null, orNull(oneOf(...STYLES))),
  castShadow: setting(true, flag),
  inPasses: setting(true, flag),
  mode: sharedSetting('triangles', oneOf('triangles', 'lines', 'points')),
  positions: arraySlot('float32'),
  normals: arraySlot('float32'),
  tangents: arraySlot('float32'),
  uvs: arraySlot('float32'),
  uvs1: arraySlot('float32'),
  colors: arraySlot('float32', unitColors),
  indices: arraySlot('uint32'),
  material: slot(nodeOf<Node>('a Material, PhongMaterial or MaterialMulti', BaseMaterial, MaterialMulti)),
  surface: slot(nodeOf<Node>('a Surface or SurfaceMulti', Surface, SurfaceMulti)),
  shaders: slot(nodeOf<Node>('a Shaders or ShadersMulti', Shaders, ShadersMulti)),
});
