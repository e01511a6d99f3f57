/** Lambert and Phong, and Blender's principled material, which it writes into Phong's properties. */
import type { Color } from '../../../math/color.js';
import type { MaterialOptions } from '../../../scene/nodes/materials/material.js';
import type { PhongMaterialOptions } from '../../../scene/nodes/materials/phong-material.js';
import { BLACK, diffuseOf, WHITE, within } from '../../materials.js';
import type { FbxDocument } from '../document.js';
import { colorAt, type Inputs, inverted, times } from './inputs.js';

/** What the program that wrote a file means by its numbers. */
export interface Dialect {
  readonly colorSpace: 'srgb' | 'linear';
  /** Whether white in a grey map of transparency is clear, and not solid. */
  readonly mapsTransparency: boolean;
  readonly isPrincipled: boolean;
}

export function dialectOf({ creator, isFromBlender, isFromMaya }: FbxDocument): Dialect {
  return {
    colorSpace: isFromMaya || isFromBlender ? 'linear' : 'srgb',
    mapsTransparency: isFromMaya,
    isPrincipled: Number(/Blender.*? - (\d+\.\d+)/.exec(creator)?.[1]) >= 2.8,
  };
}

/** The textures that these materials show. */
export const CLASSIC_MAPS =
  /^(?:Diffuse|Specular|Emissive|Transparent)Color$|^(?:NormalMap|Bump|ShininessExponent|TransparencyFactor|SpecularFactor|ReflectionFactor)$/;

function opacityOf({ material }: Inputs): number {
  if (material.properties.has('Opacity')) return within(material.number('Opacity', 1), 0, 1);
  const [r, g, b] = material.numbers('TransparentColor', BLACK);
  // Exporters disagree on which end is opaque, and nobody exports a material to have it invisible.
  return within(1 - (material.number('TransparencyFactor', 0) * (r + g + b)) / 3, 0, 1) || 1;
}

/** A texture takes the place of the colour that it is connected to, and the factor multiplies either. */
function commonOptions(inputs: Inputs, { colorSpace, mapsTransparency }: Dialect) {
  const { material, textures, map } = inputs;
  const [diffuseMap, emissiveMap, normalMap] = [map('DiffuseColor'), map('EmissiveColor'), map('NormalMap')];
  const alphaMap = textures.opacity(map('TransparentColor', 'TransparencyFactor'), diffuseMap);
  const stated = colorAt(material, 'DiffuseColor', material.numbers<Color>('Diffuse', [0.8, 0.8, 0.8]), colorSpace);
  const diffuse = diffuseMap ? WHITE : diffuseOf(stated, false, inputs.isMapped('DiffuseColor'), inputs.colored);
  const glow = emissiveMap
    ? WHITE
    : inputs.isMapped('EmissiveColor')
      ? BLACK
      : colorAt(material, 'EmissiveColor', BLACK, colorSpace);
  const relief = material.number('BumpFactor', 1) || 1;
  return {
    diffuse: times(diffuse, material.number('DiffuseFactor', 1) || Number(diffuseMap !== null)),
    diffuseMap,
    emissive: times(glow, material.number('EmissiveFactor', 1) || Number(emissiveMap !== null), 1e6),
    alpha: inputs.isMapped('TransparentColor', 'TransparencyFactor') ? 1 : opacityOf(inputs),
    shininess: within(
      material.number(material.properties.has('ShininessExponent') ? 'ShininessExponent' : 'Shininess', 20),
      0,
      1e6,
    ),
    shared: {
      emissiveMap,
      alphaMap: alphaMap && mapsTransparency && !textures.hasAlpha(alphaMap) ? inverted(alphaMap, textures) : alphaMap,
      ...textures.relief(normalMap ?? map('Bump'), relief),
    },
  };
}

export function phongOptions(inputs: Inputs, dialect: Dialect): PhongMaterialOptions {
  const { material, map } = inputs;
  const { diffuse, diffuseMap, emissive, alpha, shininess, shared } = commonOptions(inputs, dialect);
  const isLambert = /lambert/i.test(material.record.child('ShadingModel')?.text() ?? '');
  const specularMap = isLambert ? null : map('SpecularColor', 'SpecularFactor');
  // It is a strength, on which 0.5 is natural, so it is not converted.
  const specular = times(
    colorAt(material, 'SpecularColor', [0.2, 0.2, 0.2], 'linear'),
    material.number('SpecularFactor', 1),
  );
  return {
    ...shared,
    diffuseColor: diffuse,
    diffuseMap,
    emissiveColor: emissive,
    alpha,
    specularColor: isLambert ? BLACK : specularMap ? [0.5, 0.5, 0.5] : specular,
    specularMap,
    shininess,
    shininessMap: map('ShininessExponent'),
  };
}

/** Blender writes half of its specular level, on which 0.5 is natural, and the square of ten times the smoothness. */
export function principledOptions(inputs: Inputs, dialect: Dialect): MaterialOptions {
  const { material, map } = inputs;
  const { diffuse, diffuseMap, emissive, alpha, shininess, shared } = commonOptions(inputs, dialect);
  const [roughnessMap, metallicMap] = [map('ShininessExponent'), map('ReflectionFactor')];
  return {
    ...shared,
    baseColor: [diffuse[0], diffuse[1], diffuse[2], alpha],
    baseColorMap: diffuseMap,
    emissive,
    specular: within(4 * material.number('SpecularFactor', 0.25), 0, 1),
    roughness: roughnessMap ? 1 : within(1 - Math.sqrt(shininess) / 10, 0, 1),
    roughnessMap,
    metallic: metallicMap ? 1 : within(material.number('ReflectionFactor', 0), 0, 1),
    metallicMap,
  };
}
