// Small models in every format, and seeded ways to damage them. A model is a map from file names to bytes, its own first.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import sharp from 'sharp';
import { ridgedTorus, WRITERS } from './mesh-files.js';
import { corpus, shared } from './places.js';

const IN_FOLDERS = [
  ...['SimpleSkin', 'SimpleMorph', 'SimpleSparseAccessor', 'Cameras', 'MeshPrimitiveModes', 'MultipleScenes'],
  ...['AnimatedMorphCube-Quantized', 'Box-Draco', 'MorphPrimitivesTest-Draco', 'CesiumBoxWebp-Required'],
];
const ALONE = [
  ...['RiggedSimple', 'BoxAnimated', 'BoxTextured', 'BoxTextured-Meshopt', 'BoxVertexColors', 'SimpleInstancing'].map(
    (name) => `gltf/${name}.glb`,
  ),
  ...['ConcavePolygon', 'box_nested_animation', 'cameras', 'lights', 'cube_tristrips'].map((name) => `dae/${name}.dae`),
];

const KTX2 = 'gltf/AnisotropyBarnLamp-KTX2-Basisu/AnisotropyBarnLamp_normalbump.ktx2';

const filesIn = (folder, first) =>
  new Map(
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => [name, readFileSync(join(folder, name))])
      .sort(([a], [b]) => first.test(b) - first.test(a) || (a < b ? -1 : 1)),
  );
const alone = (path) => new Map([[basename(path), readFileSync(path)]]);

/** Mulberry32. The result picks a whole number below its argument, or one of an array's items. */
export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (among) => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    const index = Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * (among.length ?? among));
    return Array.isArray(among) ? among[index] : index;
  };
}

async function images() {
  const pixels = Buffer.from(Array.from({ length: 16 * 16 * 3 }, (_, at) => (at * 37) & 255));
  const picture = () => sharp(pixels, { raw: { width: 16, height: 16, channels: 3 } });
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  return {
    'a.png': await picture().png().toBuffer(),
    'b.jpg': await picture().jpeg().toBuffer(),
    'c.webp': await picture().webp().toBuffer(),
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
  const files = { 'Cube.bin': readFileSync(corpus('gltf/Cube/Cube.bin')), ...pictures };
  return new Map([['dressed.gltf', Buffer.from(JSON.stringify(json))], ...Object.entries(files)]);
}

export async function seedModels() {
  const pictures = await images();
  const torus = ridgedTorus(32);
  const written = (name) => Buffer.concat([...WRITERS[name](torus)].map((piece) => Buffer.from(piece)));
  const library =
    'newmtl a\nKd 1 1 1\nNs 50\nd 0.9\nmap_Kd -s 2 2 1 d.tga\nmap_Ks e.bmp\nbump -bm 0.5 b.jpg\nmap_d a.png\n';
  const textured = {
    'maps.obj': `mtllib a.mtl\nusemtl a\n${written('normals-and-uvs.obj')}`,
    'a.mtl': library,
    ...pictures,
  };
  const cases = readdirSync(shared('cases'))
    .filter((name) => !name.includes('.'))
    .sort();
  return [
    ...IN_FOLDERS.map((name) => filesIn(corpus('gltf', name), /\.gltf$/)),
    ...ALONE.map((path) => alone(corpus(path))),
    dressedCube(pictures),
    ...cases.map((name) => filesIn(shared('cases', name), /^input\.(?!mtl)/)),
    dressedCube({ ...pictures, 'a.png': readFileSync(corpus(KTX2)) }),
    ...['ascii.ply', 'binary-normals.ply', 'ascii.stl', 'binary.stl'].map((name) => new Map([[name, written(name)]])),
    new Map(Object.entries(textured).map(([name, contents]) => [name, Buffer.from(contents)])),
    new Map([['cube.zae', zipped({ 'cube.dae': readFileSync(corpus('dae/blue_cube.dae')) })]]),
  ];
}

const zipped = (files) => Buffer.from(zipSync(files, { mtime: '2000-01-01' }));

const NUMBERS = [
  0,
  1,
  -1,
  2,
  3,
  0.5,
  255,
  65_535,
  65_536,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32,
  1e15,
  3e38,
  1e308,
  -1e308,
  1e-40,
];
const VALUES = [
  null,
  true,
  '',
  'x',
  '__proto__',
  'VEC4',
  'MAT4',
  5121,
  5125,
  5126,
  [],
  {},
  [0],
  [[]],
  [0, 0, 0],
  undefined,
];
const WORDS = [0, 1, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff, 0x7f800000, 0x7fc00000, 0x7f7fffff];

function mutateBytes(bytes, random) {
  const [copy, at] = [Buffer.from(bytes), random(random(2) ? bytes.length : Math.min(bytes.length, 128))];
  const kind = random(8);
  if (kind === 0) return copy.subarray(0, at);
  if (kind === 1) return Buffer.concat([copy.subarray(0, at), copy.subarray(random(bytes.length))]);
  if (kind < 5 && at + 4 <= copy.length) copy.writeUInt32LE(random(WORDS), at & ~3);
  else for (let count = 1 + random(4); count > 0; count--) copy[count === 1 ? at : random(copy.length)] = random(256);
  return copy;
}

/** Changes a number, or drops or repeats a line or an element. */
function mutateText(bytes, random) {
  const text = bytes.toString('latin1');
  const isNumber = random(3) > 0;
  const match = random([
    ...text.matchAll(isNumber ? /(?<![\w.])-?\d[\d.]*/g : /<[^<>]*\/>|<(\w+)[^<>]*>[^<]*<\/\1>|^[^<\n]+\n/gm),
  ]);
  if (!match) return mutateBytes(bytes, random);
  const other = isNumber
    ? random([...NUMBERS, 'NaN', 'inf', '', Number(match[0]) + 1])
    : match[0].repeat(random([0, 2]));
  return Buffer.from(text.slice(0, match.index) + other + text.slice(match.index + match[0].length), 'latin1');
}

function mutateJson(bytes, random) {
  const json = JSON.parse(bytes);
  const placesIn = (holder) =>
    Object.keys(holder).flatMap((key) => [
      [holder, key],
      ...(holder[key] && typeof holder[key] === 'object' ? placesIn(holder[key]) : []),
    ]);
  for (let count = 1 + random(3); count > 0; count--) {
    const [holder, key] = random(placesIn(json));
    const staysNumber = typeof holder[key] === 'number' && random(5) > 0;
    holder[key] = staysNumber
      ? random([...NUMBERS, holder[key] + 1, holder[key] - 1])
      : structuredClone(random(VALUES));
  }
  return Buffer.from(JSON.stringify(json));
}

/** Keeps the container whole, so that the damage reaches what is in it. */
function mutateGlb(bytes, random) {
  const end = 20 + bytes.readUInt32LE(12);
  let [json, binary] = [bytes.subarray(20, end), bytes.subarray(end + 8)];
  if (random(3) > 0) json = mutateJson(json, random);
  else binary = mutateBytes(binary, random);
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const header = words(0x46546c67, 2, 28 + json.length + binary.length, json.length, 0x4e4f534a);
  return Buffer.concat([header, json, words(binary.length, 0x004e4942), binary]);
}

function mutateZae(bytes, random) {
  const [[name, document]] = Object.entries(unzipSync(bytes));
  return zipped({ [name]: mutateText(Buffer.from(document), random) });
}

const BY_EXTENSION = {
  gltf: mutateJson,
  glb: mutateGlb,
  zae: mutateZae,
  obj: mutateText,
  mtl: mutateText,
  dae: mutateText,
  ply: mutateText,
  stl: mutateText,
};

/** A copy of a model with one of its files damaged. */
export function mutate(model, random) {
  const names = [...model.keys()].filter((name) => !name.startsWith('clean.'));
  const name = random(2) ? names[0] : random(names);
  const mutator = (random(5) > 0 && BY_EXTENSION[name.split('.').pop()]) || mutateBytes;
  return new Map(model).set(name, mutator(model.get(name), random));
}

const LOOKS = [
  { shadows: true },
  { style: 'edges' },
  { trace: 1, denoise: false },
  { pass: ['depth', 'id'] },
  { ground: true },
];

/** The arguments of `renderModel` for a model, with options that reach each part of the engine now and then. */
export function jobFor(model, random) {
  const [[name, bytes]] = model;
  const isAnimated = bytes.includes('"animations"') && random(2);
  const options = { size: '32', ...(random(4) === 0 && random(LOOKS)), ...(isAnimated && { time: 0.4 }) };
  return [new File([bytes], name), options, { resolve: (side) => model.get(side) }];
}
