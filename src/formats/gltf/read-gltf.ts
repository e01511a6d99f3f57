import { NinuaError } from '../../errors.js';
import { workersFor } from '../../runtime/pool.js';
import type { Reader } from '../formats.js';
import { type LoadContext, quoted } from '../load-context.js';
import { Buffers } from './buffers.js';
import { openContainer } from './container.js';
import type { Json } from './json.js';
import { MATERIAL_EXTENSIONS } from './materials.js';
import { Meshes } from './meshes.js';
import { buildNodes } from './nodes.js';
import { IMAGE_EXTENSIONS, Textures } from './textures.js';

const SUPPORTED = new Set([
  ...MATERIAL_EXTENSIONS,
  ...IMAGE_EXTENSIONS,
  'KHR_lights_punctual',
  'KHR_mesh_quantization',
  'KHR_texture_transform',
]);

function checkExtensions(json: Json, context: LoadContext): void {
  const unknownIn = (key: string): string[] =>
    json
      .get(key)
      .items()
      .map((item) => item.text())
      .filter((name) => !SUPPORTED.has(name));
  const required = unknownIn('extensionsRequired');
  if (required.length > 0) {
    throw new NinuaError(
      'UNSUPPORTED',
      `it requires the glTF extension ${required.map(quoted).join(' and ')}, which is not supported`,
    );
  }
  for (const name of unknownIn('extensionsUsed'))
    context.warn(`the glTF extension ${quoted(name)} is not supported, and is ignored`);
}

export const readGltf: Reader = async (bytes, root, context) => {
  const container = openContainer(bytes);
  const { json } = container;
  checkExtensions(json, context);
  // Workers take a while to start, which overlaps with reading the meshes.
  workersFor(Math.min(context.threads, json.get('images').length));
  const buffers = new Buffers(container, context);
  const textures = new Textures(json, buffers, context);
  await buildNodes(json, root, new Meshes(json, buffers, textures, context), context);
  await textures.load();
  return { up: 'y' };
};
