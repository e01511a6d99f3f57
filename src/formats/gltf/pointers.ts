/** KHR_animation_pointer: from a JSON pointer of the glTF Object Model to the attributes that stand for it. */
import { NinuaError } from '../../errors.js';
import { degreesOf } from '../../math/elementary.js';
import type { Node } from '../../scene/nodes/node.js';
import { FOV_RANGE, TINY } from './fixtures.js';
import type { Json } from './json.js';

export const POINTER = 'KHR_animation_pointer';

/** An attribute, and how the file's numbers become its own: times `factor`, plus `offset`, within `range`. */
export interface Animated {
  readonly property: string;
  /** The accessor's. */
  readonly type: string;
  readonly factor?: number;
  readonly offset?: number;
  readonly range?: readonly [low: number, high: number];
}

/** The nodes that were made of the things in a file, by the paths that `Json` gives those. */
export class Made {
  private readonly nodes = new Map<string, Node[]>();
  private readonly pointedAt = new Set<string | undefined>();

  constructor(json: Json) {
    for (const animation of json.get('animations').items()) {
      try {
        for (const channel of animation.get('channels').items()) {
          const pointer = channel.get('target').extension(POINTER).get('pointer');
          if (pointer.exists) this.pointedAt.add(resolvePointer(pointer.text())?.path);
        }
      } catch (error) {
        // A broken animation gets its warning when its clip is made.
        if (!(error instanceof NinuaError)) throw error;
      }
    }
  }

  /** Whether some pointer animates it. */
  isPointedAt(path: string): boolean {
    return this.pointedAt.has(path);
  }

  add<T extends Node>(path: string, node: T): T {
    const known = this.nodes.get(path);
    if (known) known.push(node);
    else this.nodes.set(path, [node]);
    return node;
  }

  of(path: string): Node[] {
    return this.nodes.get(path) ?? [];
  }
}

const DEGREES = degreesOf(1);
const scalar = (property: string, more?: Partial<Animated>): Animated => ({ property, type: 'SCALAR', ...more });
const fraction = (property: string): Animated => scalar(property, { range: [0, 1] });
const atLeast = (low: number, property: string): Animated => scalar(property, { range: [low, Infinity] });
const color = (property: string, type = 'VEC3'): Animated => ({ property, type, range: [0, Infinity] });

/** By the rest of the pointer, less any `extensions/KHR_materials_`. */
const MATERIAL: Record<string, Animated> = {
  alphaCutoff: atLeast(0, 'alphaCutoff'),
  emissiveFactor: color('emissive'),
  'normalTexture/scale': scalar('normalScale'),
  'occlusionTexture/strength': fraction('occlusionStrength'),
  'pbrMetallicRoughness/baseColorFactor': color('baseColor', 'VEC4'),
  'pbrMetallicRoughness/metallicFactor': fraction('metallic'),
  'pbrMetallicRoughness/roughnessFactor': fraction('roughness'),
  'anisotropy/anisotropyStrength': fraction('anisotropy'),
  'anisotropy/anisotropyRotation': scalar('anisotropyRotation', { factor: DEGREES }),
  'clearcoat/clearcoatFactor': fraction('clearcoat'),
  'clearcoat/clearcoatRoughnessFactor': fraction('clearcoatRoughness'),
  'clearcoat/clearcoatNormalTexture/scale': scalar('clearcoatNormalScale'),
  'diffuse_transmission/diffuseTransmissionFactor': fraction('diffuseTransmission'),
  'diffuse_transmission/diffuseTransmissionColorFactor': color('diffuseTransmissionColor'),
  'dispersion/dispersion': atLeast(0, 'dispersion'),
  'emissive_strength/emissiveStrength': atLeast(0, 'emissiveStrength'),
  'ior/ior': atLeast(1, 'ior'),
  'iridescence/iridescenceFactor': fraction('iridescence'),
  'iridescence/iridescenceIor': scalar('iridescenceIor', { range: [1, 100] }),
  'iridescence/iridescenceThicknessMinimum': scalar('iridescenceThickness.0'),
  'iridescence/iridescenceThicknessMaximum': scalar('iridescenceThickness.1'),
  'pbrSpecularGlossiness/diffuseFactor': color('baseColor', 'VEC4'),
  'pbrSpecularGlossiness/specularFactor': color('specularColor'),
  'pbrSpecularGlossiness/glossinessFactor': { ...fraction('roughness'), factor: -1, offset: 1 },
  'sheen/sheenColorFactor': color('sheenColor'),
  'sheen/sheenRoughnessFactor': fraction('sheenRoughness'),
  'specular/specularFactor': fraction('specular'),
  'specular/specularColorFactor': color('specularColor'),
  'transmission/transmissionFactor': fraction('transmission'),
  'volume/thicknessFactor': atLeast(0, 'thickness'),
  'volume/attenuationDistance': atLeast(TINY, 'attenuationDistance'),
  'volume/attenuationColor': color('attenuationColor'),
};

const TEXTURE: Record<string, Animated> = {
  offset: { property: 'offset', type: 'VEC2' },
  rotation: scalar('rotation', { factor: DEGREES }),
  scale: { property: 'scale', type: 'VEC2' },
};

const NODE: Record<string, Animated> = {
  translation: { property: 'position', type: 'VEC3' },
  rotation: { property: 'quaternion', type: 'VEC4' },
  scale: { property: 'scale', type: 'VEC3' },
  'extensions/KHR_node_visibility/visible': scalar('visible'),
};

/** No attribute of a camera: `animations.ts` turns it into `aspect`. */
export const WIDTH = 'width';

const CAMERA: Record<string, Animated> = {
  'perspective/yfov': scalar('fov', { factor: DEGREES, range: FOV_RANGE }),
  'perspective/aspectRatio': atLeast(TINY, 'aspect'),
  'perspective/znear': atLeast(TINY, 'near'),
  'perspective/zfar': atLeast(TINY, 'far'),
  'orthographic/xmag': { ...atLeast(TINY, WIDTH), factor: 2 },
  'orthographic/ymag': { ...atLeast(TINY, 'height'), factor: 2 },
  'orthographic/znear': atLeast(0, 'near'),
  'orthographic/zfar': atLeast(TINY, 'far'),
};

const LIGHT: Record<string, Animated> = {
  color: color('color'),
  intensity: atLeast(0, 'intensity'),
  range: atLeast(TINY, 'range'),
  'spot/innerConeAngle': scalar('innerAngle', { factor: DEGREES, range: [0, 90] }),
  'spot/outerConeAngle': scalar('outerAngle', { factor: DEGREES, range: [0, 90] }),
};

/** Each pattern splits a pointer into the thing that was made, and the name of its property. */
const OWNERS: [RegExp, Record<string, Animated>][] = [
  [/^(\/materials\/\d+\/.+)\/extensions\/KHR_texture_transform\/(.+)$/, TEXTURE],
  [/^(\/materials\/\d+)\/(?:extensions\/KHR_materials_)?(.+)$/, MATERIAL],
  [/^(\/nodes\/\d+)\/(.+)$/, NODE],
  [/^(\/cameras\/\d+)\/(.+)$/, CAMERA],
  [/^(\/extensions\/KHR_lights_punctual\/lights\/\d+)\/(.+)$/, LIGHT],
];

const pathOf = (pointer: string): string =>
  pointer
    .slice(1)
    .replace(/\/(\d+)/g, '[$1]')
    .replaceAll('/', '.');

/** The path of what a pointer animates, as `Made` has it, and how. Undefined if it is nothing that can be. */
export function resolvePointer(pointer: string): (Animated & { path: string }) | undefined {
  const [, weights, target] = /^(\/(?:nodes|meshes)\/\d+\/weights)(?:\/(\d+))?$/.exec(pointer) ?? [];
  if (weights) return { ...scalar(target ? `morphWeights.${target}` : 'morphWeights'), path: pathOf(weights) };
  for (const [pattern, properties] of OWNERS) {
    const [, owner, name] = pattern.exec(pointer) ?? [];
    if (owner && Object.hasOwn(properties, name)) return { ...properties[name], path: pathOf(owner) };
  }
  return undefined;
}

/** What a channel animates. One of the core specification is put in the same form. Undefined for other extensions. */
export function pointerOf(channel: Json, json: Json): string | undefined {
  const target = channel.get('target');
  const pointer = target.extension(POINTER).get('pointer');
  if (pointer.exists) return pointer.text();
  const node = target.get('node');
  return node.exists ? `/nodes/${node.indexInto(json.get('nodes'))}/${target.get('path').text()}` : undefined;
}
