import { degreesOf } from '../../math/elementary.js';
import type { MaterialOptions } from '../../scene/nodes/materials/material.js';
import type { Json } from './json.js';
import type { Textures } from './textures.js';

const ALPHA_MODES = { OPAQUE: 'opaque', MASK: 'mask', BLEND: 'blend' } as const;

type ExtensionReader = (json: Json, textures: Textures) => MaterialOptions;

const EXTENSIONS: Record<string, ExtensionReader> = {
  KHR_materials_unlit: () => ({ unlit: true }),
  KHR_materials_emissive_strength: (json) => ({
    emissiveStrength: json.get('emissiveStrength').within(0, Infinity, 1),
  }),
  KHR_materials_ior(json) {
    const ior = json.get('ior').number(1.5);
    return { ior: ior === 0 ? 0 : Math.max(ior, 1) };
  },
  KHR_materials_specular: (json, textures) => ({
    specular: json.get('specularFactor').within(0, 1, 1),
    specularMap: textures.get(json.get('specularTexture')),
    specularColor: json.get('specularColorFactor').color([1, 1, 1]),
    specularColorMap: textures.get(json.get('specularColorTexture')),
  }),
  KHR_materials_clearcoat: (json, textures) => ({
    clearcoat: json.get('clearcoatFactor').within(0, 1, 0),
    clearcoatMap: textures.get(json.get('clearcoatTexture')),
    clearcoatRoughness: json.get('clearcoatRoughnessFactor').within(0, 1, 0),
    clearcoatRoughnessMap: textures.get(json.get('clearcoatRoughnessTexture')),
    clearcoatNormalMap: textures.get(json.get('clearcoatNormalTexture')),
    clearcoatNormalScale: json.get('clearcoatNormalTexture').get('scale').number(1),
  }),
  KHR_materials_sheen: (json, textures) => ({
    sheenColor: json.get('sheenColorFactor').color([0, 0, 0]),
    sheenColorMap: textures.get(json.get('sheenColorTexture')),
    sheenRoughness: json.get('sheenRoughnessFactor').within(0, 1, 0),
    sheenRoughnessMap: textures.get(json.get('sheenRoughnessTexture')),
  }),
  KHR_materials_transmission: (json, textures) => ({
    transmission: json.get('transmissionFactor').within(0, 1, 0),
    transmissionMap: textures.get(json.get('transmissionTexture')),
  }),
  KHR_materials_diffuse_transmission: (json, textures) => ({
    diffuseTransmission: json.get('diffuseTransmissionFactor').within(0, 1, 0),
    diffuseTransmissionMap: textures.get(json.get('diffuseTransmissionTexture')),
    diffuseTransmissionColor: json.get('diffuseTransmissionColorFactor').color([1, 1, 1]),
    diffuseTransmissionColorMap: textures.get(json.get('diffuseTransmissionColorTexture')),
  }),
  KHR_materials_volume: (json, textures) => ({
    thickness: json.get('thicknessFactor').within(0, Infinity, 0),
    thicknessMap: textures.get(json.get('thicknessTexture')),
    attenuationDistance: json.get('attenuationDistance').within(0, Infinity, 0) || Infinity,
    attenuationColor: json.get('attenuationColor').color([1, 1, 1]),
  }),
  KHR_materials_dispersion: (json) => ({ dispersion: json.get('dispersion').within(0, Infinity, 0) }),
  KHR_materials_iridescence: (json, textures) => ({
    iridescence: json.get('iridescenceFactor').within(0, 1, 0),
    iridescenceMap: textures.get(json.get('iridescenceTexture')),
    iridescenceIor: json.get('iridescenceIor').within(1, 100, 1.3),
    iridescenceThickness: [
      json.get('iridescenceThicknessMinimum').number(100),
      json.get('iridescenceThicknessMaximum').number(400),
    ],
    iridescenceThicknessMap: textures.get(json.get('iridescenceThicknessTexture')),
  }),
  KHR_materials_anisotropy: (json, textures) => ({
    anisotropy: json.get('anisotropyStrength').within(0, 1, 0),
    anisotropyMap: textures.get(json.get('anisotropyTexture')),
    anisotropyRotation: degreesOf(json.get('anisotropyRotation').within(-1e9, 1e9, 0)),
  }),
  // The exact conversion that KHR_materials_specular gives: a non-metal of infinite index, tinted by the specular colour.
  KHR_materials_pbrSpecularGlossiness: (json, textures) => ({
    baseColor: json.get('diffuseFactor').color([1, 1, 1, 1]),
    baseColorMap: textures.get(json.get('diffuseTexture')),
    metallic: 0,
    metallicRoughnessMap: null,
    ior: 0,
    specularColor: json.get('specularFactor').color([1, 1, 1]),
    specularColorMap: textures.get(json.get('specularGlossinessTexture')),
    roughness: 1 - json.get('glossinessFactor').within(0, 1, 1),
    glossinessMap: textures.get(json.get('specularGlossinessTexture')),
  }),
};

export const MATERIAL_EXTENSIONS: string[] = Object.keys(EXTENSIONS);

/** A material that is not there gives glTF's default one. */
export function materialOptions(material: Json, textures: Textures): MaterialOptions {
  const pbr = material.get('pbrMetallicRoughness');
  const [normal, occlusion] = [material.get('normalTexture'), material.get('occlusionTexture')];
  const extensions = MATERIAL_EXTENSIONS.filter((name) => material.extension(name).exists);
  const core: MaterialOptions = {
    name: material.name,
    baseColor: pbr.get('baseColorFactor').color([1, 1, 1, 1]),
    baseColorMap: textures.get(pbr.get('baseColorTexture')),
    metallic: pbr.get('metallicFactor').within(0, 1, 1),
    roughness: pbr.get('roughnessFactor').within(0, 1, 1),
    metallicRoughnessMap: textures.get(pbr.get('metallicRoughnessTexture')),
    normalMap: textures.get(normal),
    normalScale: normal.get('scale').number(1),
    occlusionMap: textures.get(occlusion),
    occlusionStrength: occlusion.get('strength').within(0, 1, 1),
    emissive: material.get('emissiveFactor').color([0, 0, 0]),
    emissiveMap: textures.get(material.get('emissiveTexture')),
    alphaMode: material.get('alphaMode').choice(ALPHA_MODES, 'OPAQUE'),
    alphaCutoff: material.get('alphaCutoff').within(0, Infinity, 0.5),
    doubleSided: material.get('doubleSided').flag(),
  };
  return Object.assign(core, ...extensions.map((name) => EXTENSIONS[name](material.extension(name), textures)));
}
