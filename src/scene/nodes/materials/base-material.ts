import { finite, flag, nonNegative, numbers, oneOf, orNull } from '../../../checks.js';
import type { Clipping } from '../../../frame/clip-planes.js';
import type { Color, ColorInput } from '../../../math/color.js';
import { clippingAttributes } from '../../clipping.js';
import { nodeOf, setting, slot } from '../../graph/attributes.js';
import { declareAttributes, declareMistakes } from '../../graph/schema.js';
import { Environment } from '../environment.js';
import { Identified, type IdentifiedOptions } from '../identified.js';
import type { Node } from '../node.js';
import { checkBlendMode, type DrawState } from './draw-state.js';
import { type Texture, textureSlot } from './texture.js';

export type AlphaMode = 'auto' | 'opaque' | 'mask' | 'blend';

/** A material class's constructor options: the attributes that `Names` picks, with colours in any form. */
export type MaterialOptionsOf<M, Names extends keyof M> = IdentifiedOptions & {
  [Name in Names | (keyof M & SharedNames)]?: M[Name] extends Color ? ColorInput : M[Name];
};
type SharedNames = Exclude<keyof BaseMaterial, keyof Identified>;

/** What `Material` and `PhongMaterial` have in common. */
export abstract class BaseMaterial extends Identified {
  /** `'auto'` blends if the material's own alpha is below 1 or it has an `alphaMap`, and is otherwise opaque. */
  declare alphaMode: AlphaMode;
  /** With `alphaMode: 'mask'`, the least alpha that is drawn. */
  declare alphaCutoff: number;
  /** False culls back faces. */
  declare doubleSided: boolean;
  /** Culls front faces instead, as for a room seen from outside. `doubleSided` overrides it. */
  declare backSide: boolean;
  /** The faces that cast shadows in `render`, by the side that they turn to the light. */
  declare shadowSide: 'both' | 'front' | 'back';
  /** False keeps it whole where the scene's `clipPlanes` cut. Its own planes cut it either way. */
  declare clippedByScene: boolean;
  /** Shows the base colour as it is, with no lighting or tone mapping. */
  declare unlit: boolean;
  /** Multiplies alpha by its own alpha, or by its green if it is opaque all over. */
  declare alphaMap: Texture | null;
  declare emissiveMap: Texture | null;
  /** Tangent-space normals, +Y up as in glTF. */
  declare normalMap: Texture | null;
  declare normalScale: number;
  /** Further multiplies the Y of its normal maps: -1 suits those made for DirectX. */
  declare normalScaleY: number;
  /** Heights, white highest. Ignored if there is a `normalMap`. */
  declare bumpMap: Texture | null;
  /** At 1, white stands above black by a hundredth of the image's width. */
  declare bumpScale: number;
}

/** The settings that only `render`'s option `webgl` reads. Each means what it does in three.js. */
export interface WebGlSettings {
  toneMapped: boolean;
  fog: boolean;
  receiveShadow: boolean;
  /** What lights it from all around, in place of the scene's. */
  environment: Environment | null;
  environmentIntensity: number;
  /** Takes a direction in the world to one in `environment`: nine numbers, column by column. */
  environmentMatrix: readonly number[] | null;
  /** Irradiance that was baked. */
  lightMap: Texture | null;
  lightMapIntensity: number;
  /** Heights in red. Their change from one pixel to the next, times `bumpScale`, is the slope. */
  screenBumpMap: Texture | null;
}

export interface BaseMaterial extends Clipping, DrawState, WebGlSettings {}

declareAttributes(BaseMaterial, 'BaseMaterial', {
  alphaMode: setting('auto', oneOf('auto', 'opaque', 'mask', 'blend')),
  alphaCutoff: setting(0.5, nonNegative),
  doubleSided: setting(false, flag),
  backSide: setting(false, flag),
  shadowSide: setting('both', oneOf('both', 'front', 'back')),
  ...clippingAttributes(),
  clippedByScene: setting(true, flag),
  unlit: setting(false, flag),
  normalScale: setting(1, finite),
  normalScaleY: setting(1, finite),
  bumpScale: setting(1, finite),
  blendMode: setting('auto', checkBlendMode),
  depthTest: setting(true, oneOf<DrawState['depthTest']>(true, false, 'behind')),
  depthWrite: setting(true, flag),
  depthBias: setting([0, 0], numbers(2)),
  toneMapped: setting(true, flag),
  fog: setting(true, flag),
  receiveShadow: setting(true, flag),
  environmentIntensity: setting(1, nonNegative),
  environmentMatrix: setting(null, orNull(numbers(9))),
  lightMapIntensity: setting(1, nonNegative),
  environment: slot(nodeOf<Node>('an Environment', Environment)),
  lightMap: textureSlot(),
  screenBumpMap: textureSlot(),
  alphaMap: textureSlot(),
  emissiveMap: textureSlot(),
  normalMap: textureSlot(),
  bumpMap: textureSlot(),
});
declareMistakes(BaseMaterial, {
  transparent: "alphaMode: 'blend'",
  side: 'doubleSided or backSide',
  wireframe: "the mesh's style: 'wireframe'",
});
