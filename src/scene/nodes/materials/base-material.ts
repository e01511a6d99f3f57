import { finite, flag, nonNegative, oneOf } from '../../../checks.js';
import type { Clipping } from '../../../frame/clip-planes.js';
import { type Color, type ColorInput, linearColor } from '../../../math/color.js';
import { clippingAttributes } from '../../clipping.js';
import { type StoredAttribute, setting } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import { Identified, type IdentifiedOptions } from '../identified.js';
import { type Texture, textureSlot } from './texture.js';

export type AlphaMode = 'auto' | 'opaque' | 'mask' | 'blend';

/** A material class's constructor options: the attributes that `Names` picks, with colours in any form. */
export type MaterialOptionsOf<M, Names extends keyof M> = IdentifiedOptions & {
  [Name in Names | (keyof M & SharedNames)]?: M[Name] extends Color ? ColorInput : M[Name];
};
type SharedNames =
  | 'alphaMode'
  | 'alphaCutoff'
  | 'doubleSided'
  | 'backSide'
  | keyof Clipping
  | 'clippedByScene'
  | 'unlit'
  | 'alphaMap'
  | 'emissiveMap'
  | 'normalMap'
  | 'normalScale'
  | 'bumpMap'
  | 'bumpScale';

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
  /** Heights, white highest. Ignored if there is a `normalMap`. */
  declare bumpMap: Texture | null;
  /** At 1, white stands above black by a hundredth of the image's width. */
  declare bumpScale: number;
}

export interface BaseMaterial extends Clipping {}

export function colorSetting(initial: Color): StoredAttribute<Color> {
  return setting(initial, linearColor);
}

declareAttributes(BaseMaterial, 'BaseMaterial', {
  alphaMode: setting('auto', oneOf('auto', 'opaque', 'mask', 'blend')),
  alphaCutoff: setting(0.5, nonNegative),
  doubleSided: setting(false, flag),
  backSide: setting(false, flag),
  ...clippingAttributes(),
  clippedByScene: setting(true, flag),
  unlit: setting(false, flag),
  normalScale: setting(1, finite),
  bumpScale: setting(1, finite),
  alphaMap: textureSlot(),
  emissiveMap: textureSlot(),
  normalMap: textureSlot(),
  bumpMap: textureSlot(),
});
