// The jobs whose kernels and tables are prebuilt: plain, textured and blended surfaces, with the usual options.

import { encodePng } from '../src/image/codecs/png-encoder.ts';
import { encodeRadiance } from '../src/image/codecs/radiance.ts';
import { Workspace } from '../src/image/codecs/workspace.ts';
import { colorKernel } from '../src/image/jpeg/color.ts';
import { inverseDctKernel } from '../src/image/jpeg/inverse-dct.ts';
import { scanKernel } from '../src/image/jpeg/scans.ts';
import { upsamplingKernel } from '../src/image/jpeg/upsample.ts';
import { rowsKernel } from '../src/image/png/rows.ts';
import { runJob } from '../src/jobs/run-job.ts';
import { keysBySlot } from '../src/runtime/kernels.ts';
import { jobSettings } from '../src/studio/job-settings.ts';

export { kept } from '../src/runtime/prebuilt.ts';

const text = (lines) => new TextEncoder().encode(`${lines.join('\n')}\n`);
const CORNERS = ['0 0 0', '1 0 0', '0 1 0', '0 0 1'];
const FACES = [
  [0, 2, 1],
  [0, 1, 3],
  [0, 3, 2],
  [1, 2, 3],
];

const facet = (face) => [
  'facet normal 0 0 0',
  'outer loop',
  ...face.map((at) => `vertex ${CORNERS[at]}`),
  'endloop',
  'endfacet',
];
const stl = text(['solid', ...FACES.flatMap(facet), 'endsolid']);

/** Its first face has the material `first`, and the others are plain. */
const obj = (first) =>
  text([
    'mtllib a.mtl',
    ...CORNERS.map((corner) => `v ${corner}`),
    'vt 0 0',
    ...FACES.flatMap((face, index) => [
      `usemtl ${index === 3 ? first : 'plain'}`,
      `f ${face.map((at) => `${at + 1}/1`).join(' ')}`,
    ]),
  ]);

const base64 = (bytes) => `data:;base64,${Buffer.from(bytes).toString('base64')}`;

/** One triangle, with glTF's default sampler. */
function gltf(pbrMetallicRoughness) {
  const vertices = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1);
  const accessor = (type, byteOffset) => ({ bufferView: 0, byteOffset, type, componentType: 5126, count: 3 });
  const file = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 1, TEXCOORD_0: 2 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness }],
    textures: [{ source: 0 }],
    images: [{ uri: 'a.png' }],
    accessors: [accessor('VEC3', 0), accessor('VEC3', 36), accessor('VEC2', 0)],
    bufferViews: [{ buffer: 0, byteLength: vertices.byteLength }],
    buffers: [{ uri: base64(vertices.buffer), byteLength: vertices.byteLength }],
  };
  return text([JSON.stringify(file)]);
}

// Halving 6 pixels takes both the even and the odd step.
const picture = (alpha) =>
  encodePng({ width: 6, height: 6, pixels: new Uint8Array(144).map((_, at) => (at % 4 === 3 ? alpha : at)) });
const files = {
  'a.mtl': text([
    ...['newmtl plain', 'Kd 1 1 1'],
    ...['newmtl textured', 'map_Kd a.png'],
    ...['newmtl bumpy', 'map_Kd a.png', 'norm b.png'],
    ...['newmtl blended', 'd 0.5'],
  ]),
  'a.png': await picture(255),
  'b.png': await picture(254),
};
const env = encodeRadiance({ width: 2, height: 1, pixels: new Uint8Array(8) }, new Float32Array(8).fill(1));

const sources = [stl, gltf({}), gltf({ baseColorTexture: { index: 0 } }), ...['textured', 'bumpy', 'blended'].map(obj)];
const jobs = sources.flatMap((source) =>
  [{}, { samples: 4 }, { draft: true, pass: ['depth'] }].map((options) => [source, options]),
);
for (const [source, options] of [...jobs, [stl, { env }], [stl, { ground: true }]]) {
  const settings = jobSettings({ size: '16', threads: 1, ...options });
  await runJob({ source, settings }, { staysHere: true, resolve: (name) => files[name] });
}

const space = new Workspace();
for (const refines of [false, true]) scanKernel(space, refines);
inverseDctKernel(space);
upsamplingKernel(space, { across: 2, down: 2, isLinear: true });
for (const colorSpace of ['grey', 'YCbCr']) colorKernel(space, colorSpace);
for (const channels of [1, 3, 4]) rowsKernel(space, { channels, bits: 8, isIndexed: channels === 1, isKeyed: false });

export const kernels = keysBySlot();
