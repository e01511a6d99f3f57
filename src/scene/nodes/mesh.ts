import { between, finite, flag, numbers, oneOf, orNull, reject } from '../../checks.js';
import { STYLES, type Style } from '../../frame/picture-options.js';
import type { Color, ColorInput } from '../../math/color.js';
import { gather } from '../../math/gather.js';
import type { Matrix4 } from '../../math/matrix.js';
import { creasedGeometry } from '../geometry/creased-geometry.js';
import { drawnExtent } from '../geometry/drawn-extent.js';
import type { Extent } from '../geometry/extent.js';
import { checkGeometry, type Geometry } from '../geometry/geometry.js';
import { type Pose, posedGeometryOf } from '../geometry/posed-geometry.js';
import { toMeshSpace } from '../geometry/skin-space.js';
import {
  colorSetting,
  nodeOf,
  optionalReferences,
  type StoredAttribute,
  setting,
  sharedSetting,
  slot,
} from '../graph/attributes.js';
import { declareAttributes, declareMistakes } from '../graph/schema.js';
import { DataArray, type DataType, isNumberList, isUnsignedArray } from './data-array.js';
import { MaterialMulti } from './lists/material-multi.js';
import { ShadersMulti } from './lists/shaders-multi.js';
import { SurfaceMulti } from './lists/surface-multi.js';
import { BaseMaterial } from './materials/base-material.js';
import type { Material } from './materials/material.js';
import type { PhongMaterial } from './materials/phong-material.js';
import type { Node } from './node.js';
import { Object3D, type Object3DOptions, spatialNode } from './object-3d.js';
import { Shaders } from './shaders.js';
import { Surface } from './surface.js';

/** An array to share, or numbers to make one from. */
export type VertexData = DataArray | ArrayLike<number> | null;
export type PrimitiveMode = 'triangles' | 'lines' | 'points';

export interface MeshOptions extends Object3DOptions {
  positions?: VertexData;
  normals?: VertexData;
  tangents?: VertexData;
  uvs?: VertexData;
  uvs1?: VertexData;
  colors?: VertexData;
  indices?: VertexData;
  edges?: VertexData;
  jointIndices?: VertexData;
  jointWeights?: VertexData;
  inverseBindMatrices?: VertexData;
  joints?: Mesh['joints'];
  morphPositions?: VertexData;
  morphNormals?: VertexData;
  morphTangents?: VertexData;
  morphUvs?: VertexData;
  morphUvs1?: VertexData;
  morphColors?: VertexData;
  morphWeights?: readonly number[];
  mode?: PrimitiveMode;
  creaseAngle?: number;
  material?: Mesh['material'];
  surface?: Mesh['surface'];
  shaders?: Mesh['shaders'];
  style?: Style | null;
  castShadow?: boolean;
  inPasses?: boolean;
  instanceColor?: ColorInput | null;
  renderOrder?: number;
  billboard?: boolean;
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
  /** For triangles without `normals`: faces that meet at up to this many degrees are smooth. At 0, all are flat. */
  declare creaseAngle: number;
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
  /** Lower numbers are drawn first, which matters to materials that have a `blendMode` or depth settings of their own. */
  declare renderOrder: number;
  /** Measures its own rotation from the axes of the camera that draws it, so that its +Z faces the viewer. */
  declare billboard: boolean;
  /** The nodes that move a skinned mesh's vertices, in place of its own transform. Not owned: a destroyed one becomes null. */
  declare joints: readonly (Object3D | null)[];
  /** How much of each morph target is added. */
  declare morphWeights: readonly number[];
  /** @internal Its last pose, if it has had one. */
  declare posed: Pose | undefined;

  constructor(parent: Node, options?: MeshOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure(options: object): void {
    this.budget?.spend('meshes');
    super.configure(options);
    checkGeometry(this);
  }

  /** @internal */
  override ownExtent(rows: Matrix4, world: Matrix4): Extent | undefined {
    return drawnExtent(this, rows, world);
  }

  /** @internal Its geometry in its pose, with any normals that its crease angle asks for. `keepsVertices` is for callers that go by vertex numbers. */
  drawnGeometry(keepsVertices = false): Geometry | undefined {
    const geometry = posedGeometryOf(this);
    return geometry && creasedGeometry(geometry, this.creaseAngle, keepsVertices);
  }

  /**
   * The normals that it is drawn with, in its own space: three numbers for each corner, in the order of the indices.
   * Null if it has neither `normals` nor a crease angle.
   *
   * @example
   * const [x, y, z] = mesh.cornerNormals().subarray(triangle * 9);
   */
  cornerNormals(): Float32Array | null {
    this.assertAlive();
    const { normals, indices, pose } = this.drawnGeometry() ?? {};
    if (!normals) return null;
    const [values, corners] = [normals.view(Float32Array), indices?.view(Uint32Array)];
    const listed = corners ? gather(values, 3, corners, Float32Array) : values.slice();
    if (pose?.skin) toMeshSpace(pose.skin, listed);
    return listed;
  }

  /** @internal Whether its vertices may be anywhere but at rest. */
  get deforms(): boolean {
    return this.morphWeights.length > 0 || this.joints.length > 0;
  }

  /** @internal */
  override get dependsOnOthers(): boolean {
    return super.dependsOnOthers || this.billboard || this.joints.length > 0;
  }

  /** @internal */
  releasePose(): void {
    if (!this.posed) return;
    this.posed.release();
    this.posed = undefined;
  }

  /** @internal */
  override end(reason: string): void {
    super.end(reason);
    this.releasePose();
  }
}

export interface Mesh {
  /** Multiplies the base colour of this instance alone, as vertex colours do. */
  get instanceColor(): Color | null;
  set instanceColor(value: ColorInput | null);
  /** Three numbers to a vertex. Without them, the mesh draws nothing. */
  get positions(): DataArray | null;
  set positions(value: VertexData);
  /** Three to a vertex. Without them, triangles follow `creaseAngle`, and lines and points are unlit. */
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
  /** Pairs of vertex numbers: the lines that the `'edges'` style draws, in place of creases and boundaries. */
  get edges(): DataArray | null;
  set edges(value: VertexData);
  /** For each vertex, the same number of places in `joints`, and of weights for them. */
  get jointIndices(): DataArray | null;
  set jointIndices(value: VertexData);
  get jointWeights(): DataArray | null;
  set jointWeights(value: VertexData);
  /** Sixteen numbers for each joint. Without them, each is the identity. */
  get inverseBindMatrices(): DataArray | null;
  set inverseBindMatrices(value: VertexData);
  /** What each morph target adds, three numbers to a vertex, one whole target after another. */
  get morphPositions(): DataArray | null;
  set morphPositions(value: VertexData);
  get morphNormals(): DataArray | null;
  set morphNormals(value: VertexData);
  get morphTangents(): DataArray | null;
  set morphTangents(value: VertexData);
  /** Two numbers to a vertex. */
  get morphUvs(): DataArray | null;
  set morphUvs(value: VertexData);
  get morphUvs1(): DataArray | null;
  set morphUvs1(value: VertexData);
  /** As many numbers to a vertex as `colors` has. The sum is kept from 0 to 1. */
  get morphColors(): DataArray | null;
  set morphColors(value: VertexData);
}

const dataArray = nodeOf('a DataArray or an array of numbers', DataArray);

/** @internal */
export function arraySlot(
  type: DataType,
  convert = (values: ArrayLike<number>): ArrayLike<number> => values,
): StoredAttribute<Node | null> {
  return slot((value, name, mesh) => {
    if (isNumberList(value)) return new DataArray(mesh, { name, values: convert(value), type });
    const array = dataArray(value, name);
    return array.type === type ? array : reject(`the type of the ${name} array`, `"${type}"`, array.type);
  });
}

/** @internal */
export function unitColors(values: ArrayLike<number>): ArrayLike<number> {
  if (!isUnsignedArray(values) || values instanceof Uint32Array) return values;
  const full = values instanceof Uint16Array ? 65535 : 255;
  return Float32Array.from(values, (value) => value / full);
}

declareAttributes(Mesh, 'Mesh', {
  style: setting(null, orNull(oneOf(...STYLES))),
  castShadow: setting(true, flag),
  inPasses: setting(true, flag),
  instanceColor: colorSetting(null),
  renderOrder: setting(0, finite),
  billboard: setting(false, flag),
  joints: optionalReferences(spatialNode),
  morphWeights: setting<readonly number[]>([], (value, name) =>
    numbers<number[]>(isNumberList(value) ? value.length : 1)(value, name),
  ),
  mode: sharedSetting('triangles', oneOf('triangles', 'lines', 'points')),
  creaseAngle: sharedSetting(0, between(0, 180)),
  positions: arraySlot('float32'),
  normals: arraySlot('float32'),
  tangents: arraySlot('float32'),
  uvs: arraySlot('float32'),
  uvs1: arraySlot('float32'),
  colors: arraySlot('float32', unitColors),
  indices: arraySlot('uint32'),
  edges: arraySlot('uint32'),
  jointIndices: arraySlot('uint32'),
  jointWeights: arraySlot('float32'),
  inverseBindMatrices: arraySlot('float32'),
  morphPositions: arraySlot('float32'),
  morphNormals: arraySlot('float32'),
  morphTangents: arraySlot('float32'),
  morphUvs: arraySlot('float32'),
  morphUvs1: arraySlot('float32'),
  morphColors: arraySlot('float32'),
  material: slot(nodeOf<Node>('a Material, PhongMaterial or MaterialMulti', BaseMaterial, MaterialMulti)),
  surface: slot(nodeOf<Node>('a Surface or SurfaceMulti', Surface, SurfaceMulti)),
  shaders: slot(nodeOf<Node>('a Shaders or ShadersMulti', Shaders, ShadersMulti)),
});
declareMistakes(Mesh, { color: "its material's baseColor, or instanceColor" });
