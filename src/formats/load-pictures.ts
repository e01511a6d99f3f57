import { checkOptions } from '../checks.js';
import { decodeRadiance, readRadianceHeader } from '../image/codecs/radiance.js';
import { Environment } from '../scene/nodes/environment.js';
import { Texture, type TextureOptions } from '../scene/nodes/materials/texture.js';
import type { Node } from '../scene/nodes/node.js';
import type { Access } from './files/location.js';
import { resolvedFiles } from './files/side-files.js';
import { nameOf, pathOf, readSource, type Source } from './files/source.js';
import { loadImages } from './images.js';
import { invalidFile } from './load-context.js';
import { checkpointFor, HOOK_CHECKS, loadInto } from './loading.js';

export function readEnvironment(parent: Node, source: Source, access: Access): Promise<Environment> {
  return loadInto(parent, source, async (staging) => {
    const bytes = await readSource(source, access);
    access.signal?.throwIfAborted();
    const header = readRadianceHeader(bytes);
    const environment = new Environment(staging, { name: nameOf(source), width: header.width, height: header.height });
    decodeRadiance(bytes, header, environment.contents.block.view(Float32Array));
    return environment;
  });
}

/**
 * Loads an equirectangular Radiance .hdr picture.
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
    const context = {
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
