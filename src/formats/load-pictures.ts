import { Budget } from '../budget.js';
import { hasSignature } from '../bytes.js';
import { checkOptions } from '../checks.js';
import { Environment } from '../scene/nodes/environment.js';
import { Texture, type TextureOptions } from '../scene/nodes/materials/texture.js';
import type { Node } from '../scene/nodes/node.js';
import type { Access } from './files/location.js';
import { resolvedFiles } from './files/side-files.js';
import { nameOf, pathOf, readSource, type Source } from './files/source.js';
import { loadImages } from './images.js';
import { invalidFile } from './load-context.js';
import { checkpointFor, HOOK_CHECKS, loadInto } from './loading.js';

const EXR_SIGNATURE = [0x76, 0x2f, 0x31, 0x01];

export function readEnvironment(parent: Node, source: Source, access: Access): Promise<Environment> {
  return loadInto(parent, source, async (staging) => {
    const bytes = await readSource(source, access);
    access.signal?.throwIfAborted();
    const { width, height, fill } = await (hasSignature(bytes, EXR_SIGNATURE)
      ? import('../image/decoders/openexr.js').then(({ openExr }) => openExr(bytes))
      : import('../image/decoders/radiance.js').then(({ openRadiance }) => openRadiance(bytes)));
    const environment = new Environment(staging, { name: nameOf(source), width, height });
    fill(environment.contents.block.view(Float32Array));
    return environment;
  });
}

/**
 * Loads an equirectangular Radiance (.hdr) or OpenEXR (.exr) picture.
 *
 * @example
 * scene.environment = await loadEnvironment(scene, 'room.hdr');
 */
export async function loadEnvironment(
  parent: Node,
  source: Source,
  options: { signal?: AbortSignal } = {},
): Promise<Environment> {
  return readEnvironment(parent, source, {
    ...checkOptions(options, { signal: HOOK_CHECKS.signal }),
    filesRead: new Set(),
  });
}

/**
 * Loads an image file as a texture.
 *
 * @example
 * material.baseColorMap = await loadTexture(material, 'wood.jpg', { repeat: 'mirror' });
 */
export function loadTexture(
  parent: Node,
  source: Source,
  options: Omit<TextureOptions, 'image'> = {},
): Promise<Texture> {
  return loadInto(parent, source, async (staging) => {
    const name = nameOf(source);
    const texture = new Texture(staging, {
      path: pathOf(source),
      ...options,
    });
    const bytes = await readSource(source, { filesRead: new Set() });
    const warn = (message: string): never => {
      throw invalidFile(message.replace(/^texture ".*?": /, ''));
    };
    // One image is bounded by the limits on its size.
    const budget = new Budget();
    budget.close();
    const context = {
      budget,
      fileName: '',
      files: resolvedFiles(undefined),
      staging,
      threads: 1,
      warn,
      checkpoint: checkpointFor({}),
    };
    await loadImages([{ name, textures: [texture], read: async () => bytes }], context);
    return texture;
  });
}
