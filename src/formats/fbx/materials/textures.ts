/** From a texture that is connected to a material, through any layers or shader nodes, to an image. */
import { concatenate } from '../../../bytes.js';
import { decodeBase64 } from '../../../runtime/platform.js';
import type { Texture } from '../../../scene/nodes/materials/texture.js';
import { readEither } from '../../files/side-files.js';
import type { LoadContext } from '../../load-context.js';
import { TextureSet } from '../../texture-set.js';
import { uvPlacement } from '../../uv-placement.js';
import type { FbxDocument, FbxObject } from '../document.js';
import type { FbxRecord } from '../syntax/record.js';

export const isTexture = ({ type }: FbxObject): boolean => type === 'Texture' || type === 'LayeredTexture';

/** The paths that a texture or its video gives, relative ones first. 3ds Max's OSL bitmaps keep theirs in a property. */
function pathsOf(object: FbxObject): string[] {
  const stated = ['RelativeFilename', 'FileName', 'Filename'].map((name) => object.record.child(name)?.text() ?? '');
  const properties = [...object.properties.keys()].filter((name) => name.endsWith('|Filename'));
  return [...stated, ...properties.map((name) => object.text(name))].filter(Boolean);
}

const holdsFile = (video: FbxObject | undefined): boolean =>
  video?.record.child('Content')?.values.some((value) => typeof value !== 'number' && value.length > 0) ?? false;

/** A file may be in any number of pieces. The text form's are base64, and each may be padded. */
function contentOf({ record }: FbxObject): Uint8Array {
  const { values } = record.child('Content') as FbxRecord;
  if (values[0] instanceof Uint8Array) return concatenate(values.filter((value) => value instanceof Uint8Array));
  try {
    return concatenate(Array.from(values.join('').matchAll(/[^=]+/g), ([piece]) => decodeBase64(piece)));
  } catch {
    throw record.error('holds a file that is not in base64');
  }
}

/** Shader graphs are a few nodes deep. */
const MOST_VISITED = 64;

export class Textures {
  readonly set: TextureSet;
  /** Of the videos that name one file, only one holds it. */
  private readonly embedded = new Map<string, FbxObject>();
  private readonly found = new Map<FbxObject, { file: FbxObject; name: string } | undefined>();

  constructor(
    { objects }: FbxDocument,
    private readonly context: LoadContext,
  ) {
    this.set = new TextureSet(context);
    for (const video of objects)
      if (video.type === 'Video' && holdsFile(video)) this.embedded.set(this.nameOf(video), video);
  }

  /** The name of the set of UVs that it asks for. */
  uvSetOf(texture: FbxObject): string {
    return this.found.get(texture)?.file.text('UVSet') ?? '';
  }

  request(texture: FbxObject): void {
    if (this.found.has(texture)) return;
    const { context } = this;
    const file = fileTextureOf(texture);
    this.found.set(texture, undefined);
    if (!file) context.warn(texture.describe('is left out: it leads to no image'));
    else if (texture.type === 'LayeredTexture' && texture.sources.length > 1)
      context.warn(texture.describe('shows only one of its layers'));
    if (!file) return;
    const [video] = file.all('Video');
    const paths = [...pathsOf(file), ...(video ? pathsOf(video) : [])];
    const holder = holdsFile(video)
      ? video
      : [video, file].map((object) => object && this.embedded.get(this.nameOf(object))).find(Boolean);
    // Two embedded files may have one name.
    const isShadowed = holder && this.embedded.get(this.nameOf(holder)) !== holder;
    const name = (holder ? this.nameOf(holder) : paths[0]) + (isShadowed ? ` (${holder.record.values[0]})` : '');
    this.found.set(texture, { file, name });
    this.set.request(name, async () =>
      holder ? contentOf(holder) : readEither(context.files, paths[0], paths[1] ?? paths[0]),
    );
  }

  has(texture: FbxObject | undefined): boolean {
    const name = texture && this.found.get(texture)?.name;
    return name !== undefined && this.set.has(name);
  }

  /** Null if its image is missing or broken. */
  get(texture: FbxObject, uvSet: 0 | 1): Texture | null {
    const { file, name = '' } = this.found.get(texture) ?? {};
    if (!file) return null;
    const [wrapU, wrapV] = ['WrapModeU', 'WrapModeV'].map((side) => (file.number(side, 0) === 1 ? 'clamp' : 'repeat'));
    const scale = file.numbers('Scaling', [1, 1]).map((part) => part || 1);
    const placement = uvPlacement(scale, file.numbers('Rotation', [0, 0, 0])[2], file.numbers('Translation', [0, 0]));
    return this.set.get(name, { uvSet, wrapU, wrapV, ...placement });
  }

  private nameOf(object: FbxObject): string {
    return pathsOf(object)[0] ?? object.name;
  }
}

/** The nearest texture at or below one that has an image. */
function fileTextureOf(texture: FbxObject): FbxObject | undefined {
  const queue = new Set([texture]);
  for (const next of queue) {
    if (pathsOf(next).length > 0 || next.all('Video').some((video) => pathsOf(video).length > 0 || holdsFile(video)))
      return next;
    for (const { object } of next.sources) if (isTexture(object) && queue.size < MOST_VISITED) queue.add(object);
  }
  return undefined;
}
