// Splat files under a megabyte that ask for a great deal, in the form that costly-files.js describes.
import { gzipSync } from 'node:zlib';
import { packGlb, words } from './glb.js';
import { splatHeader, splatProperties } from './splat-files.js';

const list = (length, item) => Array.from({ length: Math.ceil(length) }, (_, index) => item(index));

/** The bytes to a splat in each stream of an SPZ file of degree 3, and a value for all of them that can be seen. */
const SPZ_STREAMS = [
  [9, 0],
  [1, 255],
  [3, 128],
  [3, 0],
  [4, 0],
  [45, 128],
];
const spzHeader = (version, count) =>
  Buffer.concat([Buffer.from('NGSP'), words(version, count), Buffer.of(3, 12, 0, SPZ_STREAMS.length)]);

/** A zstd frame of blocks that each repeat one byte. */
function zstdRun(length, byte) {
  const size = 1 << 17;
  const blocks = list(length / size, (at) => {
    const left = length - at * size;
    return words(((Math.min(left, size) << 3) | 2 | Number(left <= size)) + byte * 2 ** 24);
  });
  return Buffer.concat([words(0xfd2fb528), Buffer.of(0xa0), words(length), ...blocks]);
}

function spzOfRuns(count) {
  const streams = SPZ_STREAMS.map(([size, byte]) => zstdRun(size * count, byte));
  const contents = streams.map(({ length }, at) => words(length, 0, SPZ_STREAMS[at][0] * count, 0));
  return Buffer.concat([spzHeader(4, count), words(32, 0, 0, 0), ...contents, ...streams]);
}

/** A byte is the narrowest type that a property can have. */
function plyOfBytes(count) {
  const names = splatProperties(3);
  const header = splatHeader(count, names).replaceAll('float', 'char');
  const row = Int8Array.from(names, (name) => (name.startsWith('scale') ? -9 : 1));
  return gzipSync(Buffer.concat([Buffer.from(header), Buffer.alloc(count * names.length, Buffer.from(row.buffer))]));
}

/**
 * `primitives` that share the accessors of `count` splats, each drawn `instances` times. All are at one place, and only
 * the first 256 have a size. With `triangle`, a mesh goes through them.
 */
function splatGlb({ count = 1, primitives = 1, instances = 1, triangle = false }) {
  const given = Math.min(count, 256);
  const parts = [
    Float32Array.of(-1, -1, -1, 1, -1, -1, 0, 1, 1),
    Uint32Array.from(list(given, (at) => at)),
    new Float32Array(3 * given).fill(0.01),
  ];
  const bufferViews = parts.map(({ byteLength }, at) => ({
    buffer: 0,
    byteLength,
    byteOffset: parts.slice(0, at).reduce((sum, part) => sum + part.byteLength, 0),
  }));
  const sparse = { count: given, indices: { bufferView: 1, componentType: 5125 }, values: { bufferView: 2 } };
  const accessors = [
    { type: 'VEC3', count: 3, bufferView: 0 },
    { type: 'VEC3', count: instances },
    { type: 'VEC3', count },
    { type: 'VEC3', count, sparse },
    { type: 'VEC4', count },
    { type: 'SCALAR', count, sparse },
  ].map((accessor) => ({ componentType: 5126, ...accessor }));
  const own = Object.entries({ SH_DEGREE_0_COEF_0: 2, SCALE: 3, ROTATION: 4, OPACITY: 5 });
  const attributes = {
    POSITION: 2,
    ...Object.fromEntries(own.map(([name, at]) => [`KHR_gaussian_splatting:${name}`, at])),
  };
  const binary = Buffer.concat(parts.map(({ buffer }) => Buffer.from(buffer)));
  const json = {
    asset: { version: '2.0' },
    nodes: [
      { mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 1 } } } },
      ...(triangle ? [{ mesh: 1 }] : []),
    ],
    meshes: [
      { primitives: list(primitives, () => ({ mode: 0, attributes, extensions: { KHR_gaussian_splatting: {} } })) },
      { primitives: [{ attributes: { POSITION: 0 } }] },
    ],
    accessors,
    bufferViews,
    buffers: [{ byteLength: binary.length }],
  };
  return packGlb(Buffer.from(JSON.stringify(json)), binary);
}

export const COSTLY_SPLATS = {
  'packed splats': [
    6e6,
    (n) =>
      gzipSync(Buffer.concat([spzHeader(3, n), ...SPZ_STREAMS.map(([size, byte]) => Buffer.alloc(size * n, byte))])),
  ],
  'runs of splats': [24e6, spzOfRuns],
  'splats of bytes': [4e6, plyOfBytes],
  'sparse splats': [24e6, (count) => splatGlb({ count })],
  'splats on shared accessors': [3200, (primitives) => splatGlb({ count: 8000, primitives })],
  'instances of one splat': [4e6, (instances) => splatGlb({ instances })],
  'splats round a mesh, with passes': [
    20_000,
    (instances) => ({
      model: splatGlb({ count: 256, instances, triangle: true }),
      options: { ground: true, pass: ['depth', 'base-color'] },
    }),
  ],
};
