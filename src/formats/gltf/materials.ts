import type { MaterialOptions } from '../../scene/material.js';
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
