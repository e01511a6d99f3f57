// Small models in every format, for the fuzzer to damage. A model is a map from file names to bytes, its own first.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import sharp from 'sharp';
import { words } from './glb.js';
import { ridgedTorus, WRITERS } from './mesh-files.js';
import { zipped } from './mutations.js';
import { corpus, project, shared } from './places.js';

const IN_FOLDERS = [
  ...['SimpleSkin', 'SimpleMorph', 'SimpleSparseAccessor', 'Cameras', 'MeshPrimitiveModes', 'MultipleScenes'],
  ...['AnimatedMorphCube-Quantized', 'Box-Draco', 'MorphPrimitivesTest-Draco', 'CesiumBoxWebp-Required'],
];
/** A new format needs one small file here, from the corpus, or one in test/fixtures/seeds. */
const ALONE = [
  ...['RiggedSimple', 'BoxAnimated', 'BoxTextured', 'BoxTextured-Meshopt', 'BoxVertexColors', 'SimpleInstancing'].map(
    (name) => `gltf/${name}.glb`,
  ),
  ...['ConcavePolygon', 'box_nested_animation', 'cameras', 'lights', 'cube_tristrips'].map((name) => `dae/${name}.dae`),
  ...['maya_pivots_6100_ascii', 'max2009_cube_anim_6100_binary', 'blender440_shape_weight_anim_7400_binary'].map(
    (name) => `fbx/${name}.fbx`,
  ),
  ...['pyramid_vertexcolor', 'smiley_nested_group', 'beam_lattice_pyramid'].map((name) => `3mf/${name}.3mf`),
  ...['AnimatedTriangle.usdz', 'cube-previewsurface.usdc', 'blendshape.usdc', 'RiggedSimple.usdz'].map(
    (name) => `usd/${name}`,
  ),
  'usd/schemaTests/usdGeom/meshes/subdiv_catmullClark/subdiv_catmullClark.usda',
  'step/cube-in.step',
  ...[2, 3, 4].map((version) => `splat/minimal-v${version}.spz`),
];

const KTX2 = 'gltf/AnisotropyBarnLamp-KTX2-Basisu/AnisotropyBarnLamp_normalbump.ktx2';

const filesIn = (folder, first) =>
  new Map(
    readdirSync(folder, { withFileTypes: true, recursive: true })
      .filter((entry) => entry.isFile() && !entry.name.startsWith('clean.'))
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(folder, path), readFileSync(path)])
      .sort(([a], [b]) => first.test(b) - first.test(a) || (a < b ? -1 : 1)),
  );

async function images() {
  const pixels = Buffer.from(Array.from({ length: 16 * 16 * 3 }, (_, at) => (at * 37) & 255));
  const picture = () => sharp(pixels, { raw: { width: 16, height: 16, channels: 3 } });
  return {
    'a.png': await picture().png().toBuffer(),
    'b.jpg': await picture().jpeg().toBuffer(),
    'c.webp': await picture().webp().toBuffer(),
    'f.gif': await picture().gif().toBuffer(),
    'g.tif': await picture().tiff({ compression: 'lzw' }).toBuffer(),
    'h.jpg': await picture().jpeg({ progressive: true }).toBuffer(),
    'i.avif': await picture().avif({ effort: 0 }).toBuffer(),
    'd.tga': Buffer.concat([Buffer.of(0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 16, 0, 16, 0, 24, 0), pixels]),
    'e.bmp': Buffer.concat([Buffer.from('BM'), words(822, 0, 54, 40, 16, 16, 0x180001, 0, 768, 0, 0, 0, 0), pixels]),
  };
}

/** The cube, with textures, material extensions and lights that no small public file has together. */
function dressedCube(pictures) {
  const json = JSON.parse(readFileSync(corpus('gltf/Cube/Cube.gltf')));
  const map = (index) => ({
    index,
    extensions: { KHR_texture_transform: { offset: [0.1, 0], rotation: 1, scale: [2, 2] } },
  });
  json.images = Object.keys(pictures)
    .slice(0, 3)
    .map((uri) => ({ uri }));
  json.samplers = [{ magFilter: 9729, minFilter: 9987, wrapS: 33648, wrapT: 33071 }];
  json.textures = json.images.map((_, source) => ({ source, sampler: 0 }));
  json.materials[0] = {
    pbrMetallicRoughness: { baseColorTexture: map(0), metallicFactor: 0.5, roughnessFactor: 0.5 },
    normalTexture: { ...map(1), scale: 1 },
    emissiveTexture: map(2),
    emissiveFactor: [0.1, 0.1, 0.1],
    extensions: {
      KHR_materials_transmission: { transmissionFactor: 0.5 },
      KHR_materials_volume: { thicknessFactor: 1, attenuationDistance: 2, attenuationColor: [1, 0.5, 0.5] },
      KHR_materials_ior: { ior: 1.4 },
      KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatRoughnessFactor: 0.2 },
      KHR_materials_sheen: { sheenColorFactor: [1, 0, 0], sheenRoughnessFactor: 0.4 },
    },
  };
  delete json.meshes[0].primitives[0].attributes.TANGENT;
  const lights = [{ type: 'spot', intensity: 9, range: 20, spot: { innerConeAngle: 0.2, outerConeAngle: 0.6 } }];
  json.extensions = { KHR_lights_punctual: { lights } };
  json.nodes[0].children = [
    json.nodes.push({ translation: [0, 0, 4], extensions: { KHR_lights_punctual: { light: 0 } } }) - 1,
  ];
  const files = {
    'Cube.bin': readFileSync(corpus('gltf/Cube/Cube.bin')),
    ...Object.fromEntries(Object.entries(pictures).slice(0, 3)),
  };
  return new Map([['dressed.gltf', Buffer.from(JSON.stringify(json))], ...Object.entries(files)]);
}

const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n';
const mapOf = (files) => new Map(Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents)]));

/** An image becomes the texture or the environment of a triangle. It comes first, so that it takes the damage. */
function asModel(name, bytes) {
  if (/\.(?:hdr|exr)$/.test(name)) return mapOf({ [name]: bytes, 'model.obj': TRIANGLE });
  if (!/\.(?:png|jpg|webp|gif|tif|avif|tga|bmp|dds|ktx2)$/.test(name)) return mapOf({ [name]: bytes });
  return mapOf({
    [name]: bytes,
    'model.obj': `mtllib a.mtl\nusemtl a\n${TRIANGLE}`,
    'a.mtl': `newmtl a\nmap_Kd ${name}\n`,
  });
}

export async function seedModels() {
  const pictures = await images();
  const torus = ridgedTorus(32);
  const written = (name) => Buffer.concat([...WRITERS[name](torus)].map((piece) => Buffer.from(piece)));
  const textured = {
    'maps.obj': `mtllib a.mtl\nusemtl a\n${written('normals-and-uvs.obj')}`,
    'a.mtl': 'newmtl a\nKd 1 1 1\nNs 50\nd 0.9\nmap_Kd -s 2 2 1 d.tga\nmap_Ks e.bmp\nbump -bm 0.5 b.jpg\nmap_d a.png\n',
    ...Object.fromEntries(['a.png', 'b.jpg', 'd.tga', 'e.bmp'].map((name) => [name, pictures[name]])),
  };
  const cases = readdirSync(shared('cases'))
    .filter((name) => !name.includes('.'))
    .sort();
  const files = [
    ...Object.entries(pictures),
    ...filesIn(project('test/fixtures/seeds'), /^/),
    ...[...ALONE, KTX2].map((path) => [basename(path), readFileSync(corpus(path))]),
    ...['ascii.ply', 'binary-normals.ply', 'ascii.stl', 'binary.stl'].map((name) => [name, written(name)]),
    ['cube.zae', zipped({ 'cube.dae': readFileSync(corpus('dae/blue_cube.dae')) })],
    ['torus.stl.gz', gzipSync(written('binary.stl'))],
  ];
  return [
    ...files.map(([name, bytes]) => asModel(name, bytes)),
    ...IN_FOLDERS.map((name) => filesIn(corpus('gltf', name), /\.gltf$/)),
    ...cases.map((name) => filesIn(shared('cases', name), /(?:^|\/)input\.(?!mtl)/)),
    dressedCube(pictures),
    mapOf(textured),
  ];
}
