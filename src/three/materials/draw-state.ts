/** What every three.js material has: its sides, blending, depth test and clipping. */

import * as THREE from 'three';
import type { BaseMaterial, BlendFactor, BlendFunction, BlendMode, BlendOperation, Plane } from '../../index.js';
import type { Context, Output } from '../context.js';
import type { Settings } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import type { MaterialUse } from './materials.js';

const FACTORS: Record<number, BlendFactor> = {
  [THREE.ZeroFactor]: 'zero',
  [THREE.OneFactor]: 'one',
  [THREE.SrcColorFactor]: 'src',
  [THREE.OneMinusSrcColorFactor]: 'one-minus-src',
  [THREE.SrcAlphaFactor]: 'src-alpha',
  [THREE.OneMinusSrcAlphaFactor]: 'one-minus-src-alpha',
  [THREE.DstColorFactor]: 'dst',
  [THREE.OneMinusDstColorFactor]: 'one-minus-dst',
  [THREE.DstAlphaFactor]: 'dst-alpha',
  [THREE.OneMinusDstAlphaFactor]: 'one-minus-dst-alpha',
};
const OPERATIONS: Record<number, BlendOperation> = {
  [THREE.AddEquation]: 'add',
  [THREE.SubtractEquation]: 'subtract',
  [THREE.ReverseSubtractEquation]: 'reverse-subtract',
  [THREE.MinEquation]: 'min',
  [THREE.MaxEquation]: 'max',
};
const KEEP = ['zero', 'add', 'one'] as const;
const REPLACE = ['one', 'add', 'zero'] as const;
/** For colours that are premultiplied. */
const PRESETS: Record<number, BlendFunction> = {
  [THREE.NormalBlending]: {
    color: ['one', 'add', 'one-minus-src-alpha'],
    alpha: ['one', 'add', 'one-minus-src-alpha'],
  },
  [THREE.AdditiveBlending]: { color: ['one', 'add', 'one'], alpha: ['one', 'add', 'one'] },
  [THREE.SubtractiveBlending]: { color: ['zero', 'add', 'one-minus-src'], alpha: KEEP },
  [THREE.MultiplyBlending]: { color: ['dst', 'add', 'one-minus-src-alpha'], alpha: KEEP },
};
const DEPTH_TESTS: Record<number, BaseMaterial['depthTest']> = {
  [THREE.LessEqualDepth]: true,
  [THREE.LessDepth]: true,
  [THREE.AlwaysDepth]: false,
  [THREE.GreaterDepth]: 'behind',
};

/** Each setting that changes the picture in a way that is not drawn here, and whether a material uses it. */
const REFUSED: [feature: string, uses: (material: THREE.Material & Record<string, unknown>) => unknown][] = [
  ['a node material', (material) => material.isNodeMaterial],
  ['onBeforeCompile', (material) => material.onBeforeCompile !== THREE.Material.prototype.onBeforeCompile],
  ['the stencil buffer (stencilWrite)', (material) => material.stencilWrite],
  ['alphaHash', (material) => material.alphaHash],
];

export function checkMaterial(material: THREE.Material): void {
  for (const [feature, uses] of REFUSED) if (uses(material as never)) unsupported(feature);
}

export function planesOf(planes: readonly THREE.Plane[] | null): Plane[] {
  return (planes ?? []).map(({ normal, constant }) => [normal.x, normal.y, normal.z, constant]);
}

function customBlending(material: THREE.Material): BlendFunction {
  const { blendSrc, blendDst, blendEquation } = material;
  const factor = (value: number): BlendFactor => FACTORS[value] ?? unsupported(`the blend factor ${value}`);
  return {
    color: [factor(blendSrc), OPERATIONS[blendEquation], factor(blendDst)],
    alpha: [
      factor(material.blendSrcAlpha ?? blendSrc),
      OPERATIONS[material.blendEquationAlpha ?? blendEquation],
      factor(material.blendDstAlpha ?? blendDst),
    ],
  };
}

/** A shader premultiplies its own colour, if the material asks for that. */
function blendModeOf(material: THREE.Material, shaded: boolean, antialias: boolean): BlendMode {
  const { blending, premultipliedAlpha } = material;
  if (!material.colorWrite) return { color: KEEP, alpha: KEEP };
  const transparent = material.transparent || (material.alphaToCoverage && antialias);
  if (blending === THREE.NormalBlending && !transparent) return 'auto';
  if (blending === THREE.NoBlending) return { color: REPLACE, alpha: REPLACE };
  if (blending === THREE.CustomBlending)
    return { ...customBlending(material), premultiply: premultipliedAlpha && !shaded };
  return { ...PRESETS[blending], premultiply: !(premultipliedAlpha && shaded) };
}

/** Whether the picture depends on when the material is drawn. */
export function isOrdered({
  transparent,
  blending,
  depthTest,
  depthWrite,
  depthFunc,
  colorWrite,
  polygonOffset,
  alphaToCoverage,
}: THREE.Material): boolean {
  const plain =
    blending === THREE.NormalBlending && depthTest && depthWrite && colorWrite && DEPTH_TESTS[depthFunc] === true;
  return !plain || transparent || polygonOffset || alphaToCoverage;
}

/** three.js keeps a surface from shadowing itself by casting from the side that is not shown. */
function shadowSideOf({ side, shadowSide }: THREE.Material, { shadowType }: Output): BaseMaterial['shadowSide'] {
  if ((shadowSide ?? side) === THREE.DoubleSide) return 'both';
  const opposite = (shadowSide ?? null) === null && shadowType !== THREE.VSMShadowMap;
  return ((shadowSide ?? side) === THREE.FrontSide) === opposite ? 'back' : 'front';
}

export function drawStateOf(
  material: THREE.Material,
  { side, shaded, inTurn }: MaterialUse,
  { output, portable }: Context,
): Settings<BaseMaterial> {
  const { alphaTest, depthTest, depthFunc, polygonOffset, polygonOffsetFactor, polygonOffsetUnits } = material;
  const clipped = (material as Partial<THREE.ShaderMaterial>).clipping ?? true;
  const blendMode = blendModeOf(material, shaded, output.antialias);
  // ninua sorts plain transparency for itself, from any camera.
  const sorted = portable && material.transparent && material.blending === THREE.NormalBlending;
  return {
    doubleSided: side === THREE.DoubleSide,
    backSide: side === THREE.BackSide,
    shadowSide: portable ? 'both' : shadowSideOf(material, output),
    alphaMode: alphaTest > 0 ? 'mask' : portable && material.transparent ? 'blend' : 'opaque',
    alphaCutoff: Math.max(alphaTest, 0),
    blendMode: sorted ? 'auto' : blendMode === 'auto' && inTurn ? 'opaque' : blendMode,
    depthTest: depthTest && (DEPTH_TESTS[depthFunc] ?? unsupported(`depthFunc ${depthFunc}`)),
    // WebGL writes no depth without the test.
    depthWrite: sorted || (material.depthWrite && depthTest),
    depthBias: polygonOffset ? [polygonOffsetFactor, polygonOffsetUnits] : [0, 0],
    clippedByScene: clipped,
    clipPlanes: output.localClipping && clipped ? planesOf(material.clippingPlanes) : [],
    clipIntersection: material.clipIntersection,
    clipShadows: material.clipShadows,
  };
}
