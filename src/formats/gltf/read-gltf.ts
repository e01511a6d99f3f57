import { NinuaError } from '../../errors.js';
import { workersFor } from '../../runtime/pool.js';
import type { Camera } from '../../scene/nodes/camera.js';
import { choose } from '../choice.js';
import type { Reader } from '../formats.js';
import { type LoadContext, quoted } from '../load-context.js';
import { addClips } from './animations.js';
import { Buffers } from './buffers.js';
import { DRACO, MESHOPT } from './compression.js';
import { openContainer } from './container.js';
import type { Json } from './json.js';
import { MATERIAL_EXTENSIONS } from './materials.js';
import { Meshes, SPLATTING, VARIANTS } from './meshes.js';
import { INSTANCING, LIGHTS, Nodes, VISIBILITY } from './nodes.js';
import { Made, POINTER } from './pointers.js';
import { ArrayReader } from './primitive-data.js';
import { IMAGE_EXTENSIONS, TEXTURE_TRANSFORM, TextureLibrary } from './textures.js';

const SUPPORTED = new Set([
  ...MATERIAL_EXTENSIONS,
  ...IMAGE_EXTENSIONS,
  ...MESHOPT,
  ...[DRACO, INSTANCING, LIGHTS, POINTER, SPLATTING, TEXTURE_TRANSFORM, VARIANTS, VISIBILITY],
  'KHR_mesh_quantization',
  // Metadata, which changes no picture.
  ...['KHR_xmp', 'KHR_xmp_json_ld'],
]);

/** Returns the names of all that the file uses. */
function checkExtensions(json: Json, context: LoadContext): string[] {
  const [required, used] = ['extensionsRequired', 'extensionsUsed'].map((key) =>
    json
      .get(key)
      .items()
      .map((item) => item.text()),
  );
  const missing = required.filter((name) => !SUPPORTED.has(name));
  if (missing.length > 0) {
    throw new NinuaError(
      'UNSUPPORTED',
      `it requires the glTF extension ${missing.map(quoted).join(' and ')}, which is not supported`,
    );
  }
  for (const name of used)
    if (!SUPPORTED.has(name)) context.warn(`the glTF extension ${quoted(name)} is not supported, and is ignored`);
  return [...new Set([...used, ...required])];
}

function sceneToLoad(json: Json, chosen: number | undefined): Json | undefined {
  const scenes = json.get('scenes');
  if (chosen === undefined && json.get('scene').exists && scenes.length > 0) return json.get('scene').itemOf(scenes);
  return scenes.length > 0 ? scenes.at(chosen ?? 0) : undefined;
}

export const readGltf: Reader = async (bytes, root, context) => {
  const container = openContainer(bytes, context.budget);
  const { json } = container;
  const extensions = checkExtensions(json, context);
  const [scenes, variants] = [json.get('scenes'), json.extension(VARIANTS).get('variants')].map((list) =>
    list.items().map(({ name }) => name),
  );
  const { scene, variant } = context.choices ?? {};
  // Workers take a while to start, which overlaps with reading the meshes.
  workersFor(Math.min(context.threads, json.get('images').length));

  const [buffers, made] = [new Buffers(container, context), new Made(json)];
  const [arrays, textures] = [
    new ArrayReader(json, buffers, context.staging),
    new TextureLibrary(json, buffers, made, context),
  ];
  const meshes = new Meshes(
    json,
    arrays,
    textures,
    made,
    variant === undefined ? undefined : choose(variants, variant, 'variant'),
    context,
  );
  const nodes = new Nodes(json, arrays, meshes, made, context);
  await nodes.build(sceneToLoad(json, scene === undefined ? undefined : choose(scenes, scene, 'scene')), root);
  await addClips(json, root, made, arrays, context);
  await textures.load();
  const cameras = json
    .get('cameras')
    .items()
    .map(({ path }) => (made.of(path)[0] as Camera | undefined) ?? null);
  return { up: 'y', metresPerUnit: 1, catalogue: { scenes, variants, extensions, cameras } };
};
