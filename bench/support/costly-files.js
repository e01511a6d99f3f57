// Files under a megabyte that ask for a great deal, one for each way of doing so.
import { crc32, deflateSync, gzipSync } from 'node:zlib';
import draco3d from 'draco3dgltf';
import { zipSync } from 'fflate';
import sharp from 'sharp';
import { COSTLY_3MF } from './costly-3mf.js';
import { COSTLY_FBX } from './costly-fbx.js';
import { COSTLY_SPLATS } from './costly-splats.js';
import { COSTLY_STEP } from './costly-step.js';
import { COSTLY_USD } from './costly-usd.js';
import { packGlb, words } from './glb.js';
import { list, text } from './repeat.js';

const zipped = (name, contents) => zipSync({ [name]: Buffer.from(contents) }, { level: 4 });

/** `describe` adds data and returns what differs from a file of one triangle, whose positions are accessor 0. */
function glb(describe) {
  const [accessors, bufferViews, chunks] = [[], [], []];
  let length = 0;
  const view = (values) => {
    chunks.push(Buffer.from(values.buffer, values.byteOffset, values.byteLength), Buffer.alloc(-values.byteLength & 3));
    bufferViews.push({ buffer: 0, byteOffset: length, byteLength: values.byteLength });
    length += (values.byteLength + 3) & ~3;
    return bufferViews.length - 1;
  };
  /** Without a view, it is all zeros. */
  const accessor = (type, count, bufferView, componentType = 5126) =>
    accessors.push({ type, count: Math.ceil(count), bufferView, componentType }) - 1;
  const vectors = (values) => accessor('VEC3', values.length / 3, view(Float32Array.from(values)));
  const indices = (values) => accessor('SCALAR', values.length, view(Uint16Array.from(values)), 5123);
  const copies = (count) => ({
    mesh: 0,
    extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: accessor('VEC3', count) } } },
  });
  const POSITION = vectors([0, 0, 0, 1, 0, -0.6, 0, 1, 0]);
  // Anisotropic filtering takes its most taps.
  const stretched = accessor('VEC2', 3, view(Float32Array.of(0, 0, 32, 0, 0, 1)));
  const attributes = { POSITION, TEXCOORD_0: stretched };
  const json = {
    asset: { version: '2.0' },
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes, material: 0 }] }],
    materials: [{}],
    ...describe({ view, accessor, vectors, indices, copies, attributes }),
  };
  const buffers = [{ byteLength: length }];
  return packGlb(Buffer.from(JSON.stringify({ ...json, accessors, bufferViews, buffers })), Buffer.concat(chunks));
}

/** A black PNG of one bit to a pixel. */
export function blackPng(side) {
  const chunk = (name, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(name), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const header = Buffer.of(0, 0, side >> 8, side, 0, 0, side >> 8, side, 1, 0, 0, 0, 0);
  const rows = deflateSync(Buffer.alloc((Math.ceil(side / 8) + 1) * side));
  const chunks = [chunk('IHDR', header), chunk('IDAT', rows), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

const textured = (bufferView, count = 1) => ({
  images: list(count, () => ({ bufferView })),
  textures: list(count, (source) => ({ source })),
});
const oneEach = (attributes, materials) => ({
  materials,
  meshes: [{ primitives: materials.map((_, material) => ({ attributes, material })) }],
});
const withImages = (image, count) =>
  glb(({ view, attributes }) => ({
    ...textured(view(image), count),
    ...oneEach(
      attributes,
      list(count, (index) => ({ emissiveTexture: { index }, emissiveFactor: [1, 1, 1] })),
    ),
  }));

const LAYERS = {
  clearcoat: { clearcoatFactor: 1, clearcoatTexture: { index: 0 }, clearcoatRoughnessTexture: { index: 1 } },
  sheen: { sheenColorFactor: [1, 1, 1], sheenColorTexture: { index: 2 }, sheenRoughnessFactor: 0.5 },
  iridescence: { iridescenceFactor: 1, iridescenceTexture: { index: 3 } },
  anisotropy: { anisotropyStrength: 1, anisotropyTexture: { index: 4 } },
  specular: { specularFactor: 0.5, specularTexture: { index: 5 } },
};
/** Every layer and map, each map with a sampler of its own. */
const richMaterial = (view, more) => ({
  images: [{ bufferView: view(blackPng(512)) }],
  samplers: list(27, (kind) => ({
    wrapS: [10497, 33071, 33648][kind % 3],
    wrapT: [10497, 33071, 33648][Math.floor(kind / 3) % 3],
    minFilter: [9987, 9986, 9985][Math.floor(kind / 9)],
  })),
  textures: list(27, (sampler) => ({ source: 0, sampler })),
  materials: [
    {
      pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0.5], baseColorTexture: { index: 6 } },
      extensions: Object.fromEntries(Object.entries(LAYERS).map(([name, json]) => [`KHR_materials_${name}`, json])),
      ...more,
    },
  ],
});
const lights = (count) => ({
  extensions: { KHR_lights_punctual: { lights: [{ type: 'point' }] } },
  nodes: [
    { mesh: 0 },
    ...list(count, () => ({ translation: [1, 1, 2], extensions: { KHR_lights_punctual: { light: 0 } } })),
  ],
});

/** A sheet of 20,000 triangles. */
function sheet({ vectors, indices, accessor }) {
  const POSITION = vectors(list(101 * 101, (at) => [(at % 101) / 100, Math.floor(at / 101) / 100, 0]).flat());
  const corners = list(100 * 100, (cell) =>
    [0, 1, 101, 1, 102, 101].map((step) => step + cell + Math.floor(cell / 100)),
  );
  return { attributes: { POSITION, TEXCOORD_0: accessor('VEC2', 101 * 101, 2) }, indices: indices(corners.flat()) };
}

/** A mesh of many vertices, of which one triangle is drawn, with a skin. */
function skinned({ accessor, indices, vectors }, vertices, sets = 1) {
  const attributes = { POSITION: vectors([0, 0, 0, 1, 0, 0, 0, 1, 0, ...list(vertices * 3 - 9, () => 0)]) };
  const [joints, weights] = [accessor('VEC4', vertices, undefined, 5121), accessor('VEC4', vertices)];
  for (let set = 0; set < sets; set++)
    Object.assign(attributes, { [`JOINTS_${set}`]: joints, [`WEIGHTS_${set}`]: weights });
  return [{ primitives: [{ attributes, indices: indices([0, 1, 2]) }] }];
}

const collada = (libraries, nodes, corners = '0 1 2 ') => `<COLLADA><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a">0 0 0 1 0 0 0 1 0</float_array><technique_common><accessor source="#a" stride="3"/>
</technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles><input semantic="VERTEX" source="#v"/><p>${corners}</p></triangles></mesh></geometry></library_geometries>
${libraries}<library_visual_scenes><visual_scene><node><instance_geometry url="#g"/></node>${nodes}</visual_scene>
</library_visual_scenes></COLLADA>`;

/** `leaf` appears `count` times. */
function fanOut(count, leaf) {
  const side = Math.ceil(Math.sqrt(count));
  const row = (url) => `<node><instance_node url="#${url}"/></node>`.repeat(side);
  const nodes = `<node id="leaf">${leaf}</node><node id="row">${row('leaf')}</node>`;
  const light = '<light id="l"><technique_common><point/></technique_common></light>';
  return collada(`<library_lights>${light}</library_lights><library_nodes>${nodes}</library_nodes>`, row('row'));
}

const circle = (count) =>
  text(count, (at) => `v ${Math.cos(at * 2.4).toFixed(3)} ${Math.sin(at * 2.4).toFixed(3)} 0\n`);
const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n';

/** A flat grid, which Draco packs into next to nothing. */
async function dracoGrid(side) {
  const draco = await draco3d.createEncoderModule();
  const [mesh, builder, encoder, bytes] = ['Mesh', 'MeshBuilder', 'Encoder', 'DracoInt8Array'].map(
    (name) => new draco[name](),
  );
  const corners = new Uint32Array((side - 1) * (side - 1) * 6).map((_, at) => {
    const cell = Math.floor(at / 6);
    return cell + Math.floor(cell / (side - 1)) + [0, 1, side, 1, side + 1, side][at % 6];
  });
  const positions = new Float32Array(side * side * 3).map(
    (_, at) => [(at / 3) % side, Math.floor(at / 3 / side), 0][at % 3],
  );
  builder.AddFacesToMesh(mesh, corners.length / 3, corners);
  builder.AddFloatAttributeToMesh(mesh, draco.POSITION, side * side, 3, positions);
  encoder.SetAttributeQuantization(draco.POSITION, 9);
  return new Int8Array(encoder.EncodeMeshToDracoBuffer(mesh, bytes)).map((_, at) => bytes.GetValue(at));
}

/**
 * For each kind: a count that asks for too much, and what makes a file of any count. A file is its bytes, or has them
 * in `model`, with its side `files` and the `options` that make it costly.
 */
/** Faint splats at one place, each as large as the picture, as a `.splat` file. */
const faintSplats = (count) =>
  Buffer.alloc(
    32 * count,
    Buffer.concat([Buffer.from(Float32Array.of(0, 0, 0, 1, 1, 1).buffer), Buffer.of(9, 9, 9, 2, 255, 128, 128, 128)]),
  );

/** A SOG whose images are all of one colour, with harmonics of degree 3. */
async function evenSog(side) {
  const image = (width, height) =>
    sharp({ create: { width, height, channels: 3, background: '#808080' } })
      .webp({ lossless: true, effort: 0 })
      .toBuffer();
  const [files, codebook] = [['means_l.webp', 'means_l.webp'], list(256, () => -1)];
  const [means, coded] = [
    { mins: [0, 0, 0], maxs: [1, 1, 1], files },
    { codebook, files },
  ];
  const meta = {
    version: 2,
    count: side * side,
    means,
    quats: { files },
    scales: coded,
    sh0: coded,
    shN: { codebook, files: ['sets.webp', files[0]] },
  };
  return {
    model: JSON.stringify(meta),
    files: { [files[0]]: await image(side, side), 'sets.webp': await image(960, 1024) },
  };
}

export const COSTLY = {
  'layers of splats': [800_000, (n) => gzipSync(faintSplats(n))],
  'instances of splats': [
    2400,
    (n) =>
      glb(({ accessor, copies, vectors, view }) => {
        const own = {
          ROTATION: accessor('VEC4', 12_000),
          OPACITY: accessor('SCALAR', 12_000, view(new Float32Array(12_000).fill(0.1))),
          SH_DEGREE_0_COEF_0: accessor('VEC3', 12_000),
        };
        const named = Object.entries({ ...own, SCALE: vectors(list(36_000, () => 0.001)) }).map(([name, index]) => [
          `KHR_gaussian_splatting:${name}`,
          index,
        ]);
        const attributes = { POSITION: vectors(list(36_000, Math.sin)), ...Object.fromEntries(named) };
        const splats = { mode: 0, attributes, extensions: { KHR_gaussian_splatting: {} } };
        return { nodes: [copies(n)], meshes: [{ primitives: [splats] }] };
      }),
  ],
  'images of splats': [2400, evenSog],
  ...COSTLY_SPLATS,
  instances: [
    9e6,
    (n) =>
      glb(({ copies }) => ({
        nodes: [copies(n), { mesh: 0, scale: [1e3, 1e3, 1e3] }],
      })),
  ],
  'instances of many primitives': [
    3000,
    (n) =>
      glb(({ copies, attributes }) => ({
        nodes: [copies(n), { mesh: 0, scale: [1e3, 1e3, 1e3] }],
        meshes: [{ primitives: list(1000, () => ({ attributes })) }],
      })),
  ],
  'instances of many triangles': [
    80_000,
    (n) =>
      glb((data) => ({
        nodes: [data.copies(n), { mesh: 0, scale: [1e3, 1e3, 1e3] }],
        meshes: [{ primitives: [sheet(data)] }],
      })),
  ],
  'layers of small triangles': [
    8000,
    (n) => glb((data) => ({ nodes: [data.copies(n)], meshes: [{ primitives: [sheet(data)] }] })),
  ],
  'opaque layers': [400_000, (n) => glb(({ copies }) => ({ nodes: [copies(n)] }))],
  'layers of lines': [
    1000,
    (n) =>
      glb(({ copies, attributes, indices }) => ({
        nodes: [copies(n)],
        meshes: [{ primitives: [{ attributes, mode: 3, indices: indices(list(10_000, (at) => at % 3)) }] }],
      })),
  ],
  'masked layers': [
    40_000,
    (n) => glb(({ copies, view }) => ({ nodes: [copies(n)], ...richMaterial(view, { alphaMode: 'MASK' }) })),
  ],
  'blended layers': [16_000, (n) => glb(({ copies }) => ({ nodes: [copies(n)], materials: [{ alphaMode: 'BLEND' }] }))],
  'blended layers with many maps': [
    4000,
    (n) => glb(({ copies, view }) => ({ nodes: [copies(n)], ...richMaterial(view, { alphaMode: 'BLEND' }) })),
  ],
  'blended layers of small triangles': [
    2000,
    (n) =>
      glb((data) => ({
        nodes: [data.copies(n)],
        meshes: [{ primitives: [{ ...sheet(data), material: 0 }] }],
        materials: [{ alphaMode: 'BLEND' }],
      })),
  ],
  'lights on blended layers': [
    8000,
    (n) =>
      glb(({ copies, view }) => {
        const lit = lights(n);
        return { ...lit, nodes: [...lit.nodes, copies(20)], ...richMaterial(view, { alphaMode: 'BLEND' }) };
      }),
  ],
  'shadow maps': [400, (n) => ({ model: glb(() => lights(n)), options: { shadows: true } })],
  'kinds of material': [
    1200,
    (n) =>
      glb(({ view, vectors, attributes }) => {
        const rich = richMaterial(view);
        const map = (index) => ({ index: Math.floor(index) % 27 });
        const materials = list(n, (kind) => ({
          ...rich.materials[0],
          alphaMode: 'BLEND',
          occlusionTexture: map(kind),
          pbrMetallicRoughness: { baseColorTexture: map(kind / 27), metallicRoughnessTexture: map(kind / 729) },
        }));
        const POSITION = vectors([0, 0, 0, 1, 0, 0, 0, 1, 0]);
        return {
          ...rich,
          materials,
          meshes: list(n, (material) => ({ primitives: [{ attributes: { ...attributes, POSITION }, material }] })),
          nodes: list(n, (mesh) => ({ mesh, translation: [mesh % 4, (mesh >> 2) % 4, 0] })),
        };
      }),
  ],
  'sparse vertices': [
    150e6,
    (n) =>
      glb(({ accessor, attributes }) => ({
        meshes: [{ primitives: [{ attributes }, { attributes: { POSITION: accessor('VEC3', n) }, mode: 5 }] }],
      })),
  ],
  'accessors on one view': [
    4000,
    (n) =>
      glb(({ accessor, view, indices }) => {
        const [shared, corners] = [view(new Uint8Array(400_000).fill(9, 3, 4).fill(9, 7, 8)), indices([0, 1, 2])];
        const primitives = list(n, () => ({
          attributes: { POSITION: accessor('VEC3', 133_333, shared, 5121) },
          indices: corners,
        }));
        return { meshes: [{ primitives }] };
      }),
  ],
  'Draco streams': [
    400,
    async (n) => {
      const stream = await dracoGrid(512);
      return glb(({ view, attributes: { POSITION } }) => {
        const extensions = { KHR_draco_mesh_compression: { bufferView: view(stream), attributes: { POSITION: 0 } } };
        return { meshes: [{ primitives: list(n, () => ({ attributes: { POSITION }, extensions })) }] };
      });
    },
  ],
  tangents: [
    2000,
    (n) =>
      glb((data) => {
        const primitive = { ...sheet(data), material: 0 };
        return {
          ...textured(data.view(blackPng(1))),
          materials: [{ normalTexture: { index: 0 } }],
          meshes: [{ primitives: list(n, () => primitive) }],
        };
      }),
  ],
  edges: [
    2000,
    (n) => ({
      model: glb((data) => {
        const primitive = sheet(data);
        return { meshes: [{ primitives: list(n, () => primitive) }] };
      }),
      options: { style: 'edges' },
    }),
  ],
  'layers of drawn lines': [
    30_000,
    (n) => ({ model: glb(({ copies }) => ({ nodes: [copies(n)] })), options: { style: 'drawing', hiddenEdges: true } }),
  ],
  'sections of many solids': [
    20_000,
    (n) => ({
      model: glb(({ copies, vectors, indices }) => {
        const POSITION = vectors([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]);
        const primitive = { attributes: { POSITION }, indices: indices([0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]) };
        return { nodes: [copies(n)], meshes: [{ primitives: [primitive] }] };
      }),
      options: { section: 'x' },
    }),
  ],
  'posed copies': [
    20_000,
    (n) =>
      glb((data) => ({
        meshes: skinned(data, 30_000),
        skins: [{ joints: [1] }],
        nodes: [{ ...data.copies(n), skin: 0 }, {}],
      })),
  ],
  'joints to a vertex': [
    8000,
    (n) =>
      glb((data) => ({
        meshes: skinned(data, 30_000, n),
        skins: [{ joints: [1] }],
        nodes: [{ mesh: 0, skin: 0 }, {}],
      })),
  ],
  'joints of many copies': [
    4000,
    (n) =>
      glb((data) => ({
        meshes: skinned(data, 3),
        skins: [{ joints: list(10_000, (joint) => joint + 1) }],
        nodes: [{ ...data.copies(n), skin: 0 }, ...list(10_000, () => ({}))],
      })),
  ],
  'deep joints': [
    4000,
    (n) =>
      glb((data) => ({
        meshes: skinned(data, 3),
        skins: [{ joints: [10_001] }],
        nodes: [{ ...data.copies(n), skin: 0 }, ...list(10_000, (at) => ({ children: [at + 2] })), {}],
      })),
  ],
  'morph targets of many copies': [
    4000,
    (n) =>
      glb((data) => {
        const primitive = sheet(data);
        const targets = list(500, () => ({ POSITION: primitive.attributes.POSITION }));
        return {
          nodes: [data.copies(n)],
          meshes: [{ primitives: [{ ...primitive, targets }], weights: list(500, () => 1) }],
        };
      }),
  ],
  keyframes: [
    8000,
    (n) =>
      glb(({ accessor }) => {
        const samplers = [{ input: accessor('SCALAR', 1e5), output: accessor('VEC3', 1e5) }];
        return {
          animations: list(n, () => ({ samplers, channels: [{ sampler: 0, target: { node: 0, path: 'scale' } }] })),
        };
      }),
  ],
  'tracks of many copies': [
    8000,
    (n) =>
      glb(({ accessor, copies, attributes }) => {
        const keys = accessor('SCALAR', 1);
        const channels = list(n, () => ({ sampler: 0, target: { node: 0, path: 'weights' } }));
        return {
          meshes: [{ primitives: [{ attributes, targets: [{ POSITION: 0 }] }] }],
          nodes: [copies(2000)],
          animations: [{ samplers: [{ input: keys, output: keys }], channels }],
        };
      }),
  ],
  'long names': [
    4000,
    (n) =>
      glb(({ view, attributes }) => ({
        ...textured(view(blackPng(1))),
        textures: [{ source: 0, name: 'x'.repeat(300_000) }],
        ...oneEach(
          attributes,
          list(n, (rotation) => ({
            occlusionTexture: { index: 0, extensions: { KHR_texture_transform: { rotation } } },
          })),
        ),
      })),
  ],
  'long lists': [
    4000,
    (n) =>
      glb(() => ({
        skins: [{ joints: list(100_000, () => 0) }],
        nodes: list(n, () => ({ mesh: 0, skin: 0 })),
      })),
  ],
  'large textures': [32, (n) => withImages(blackPng(4096), n)],
  'one large texture': [16_384, (n) => withImages(blackPng(Math.ceil(n)), 1)],
  'small textures': [6000, (n) => withImages(blackPng(1), n)],
  'JPEG scans': [
    16_000,
    async (n) => {
      const create = { width: 4096, height: 4096, channels: 3, background: 'gray' };
      const bytes = await sharp({ create }).jpeg({ progressive: true }).toBuffer();
      const scan = bytes.subarray(bytes.lastIndexOf(Buffer.of(0xff, 0xda)), -2);
      return withImages(Buffer.concat([bytes.subarray(0, -2), ...list(n, () => scan), bytes.subarray(-2)]), 1);
    },
  ],
  'repainted textures': [
    400,
    (n) => ({
      model: `mtllib a.mtl\n${TRIANGLE}${text(n, (at) => `usemtl m${at}\nf 1/1 2/1 3/1\n`)}`,
      files: { 'a.mtl': text(n, (at) => `newmtl m${at}\nbump -mm ${at} 2 a.png\n`), 'a.png': blackPng(2048) },
    }),
  ],
  'one library by many names': [
    8000,
    (n) => ({
      model: `${text(n, (at) => `mtllib ${at}/a.mtl\n`)}${TRIANGLE}f 1 2 3\n`,
      files: { 'a.mtl': 'newmtl a\nKd 1 1 1\n'.repeat(20_000) },
    }),
  ],
  'tangled polygons': [200, (n) => circle(1200) + `f ${text(1200, (at) => `${at + 1} `)}\n`.repeat(n)],
  'shared nodes': [9e6 / 3, (n) => `${fanOut(n, '<scale>1e-3 1e-3 1e-3</scale><instance_geometry url="#g"/>')}`],
  'surfaces of shared nodes': [
    4000,
    (n) => {
      const surface = (at) =>
        `<triangles material="${at}"><input semantic="VERTEX" source="#v"/><p>0 1 2</p></triangles>`;
      return fanOut(n, '<scale>1e-3 1e-3 1e-3</scale><instance_geometry url="#h"/>').replace(
        '</library_geometries>',
        `<geometry id="h"><mesh>${text(2000, surface)}</mesh></geometry>$&`,
      );
    },
  ],
  'instances of triangles without area': [
    40_000,
    (n) =>
      glb(({ copies, attributes, indices }) => ({
        nodes: [copies(n)],
        meshes: [{ primitives: [{ attributes, indices: indices([...list(60_000, (at) => at % 2), 0, 1, 2]) }] }],
      })),
  ],
  'shared lights': [1e6, (n) => fanOut(n, '<instance_light url="#l"/>')],
  'one mesh read many times': [
    4000,
    (n) =>
      collada(
        '',
        text(n, (at) => `<node><instance_geometry url="#g"><skeleton>${at}</skeleton></instance_geometry></node>`),
        `0 1 2 ${'0 0 0 '.repeat(50_000)}`,
      ),
  ],
  'one mesh with many materials': [
    4000,
    (n) =>
      collada(
        '',
        text(
          n,
          (at) =>
            `<instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="${at}"/></technique_common></bind_material></instance_geometry>`,
        ),
        `0 1 2 ${'0 0 0 '.repeat(50_000)}`,
      ),
  ],
  'packed materials': [
    160_000,
    (n) =>
      gzipSync(
        glb(({ attributes }) => ({
          ...oneEach(
            attributes,
            list(n, () => ({})),
          ),
          nodes: [{ mesh: 0, scale: [1e-3, 1e-3, 1e-3] }],
        })),
      ),
  ],
  'packed groups': [320_000, (n) => gzipSync(`${TRIANGLE}v 99 0 0\nf 1 4 3\n${text(n, (at) => `g ${at}\nf 1 2 3\n`)}`)],
  'packed solids': [
    320_000,
    (n) =>
      gzipSync(
        text(
          n,
          (at) =>
            `solid\nfacet\nouter loop\nvertex 0 0 0\nvertex ${at ? 1 : 99} 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n`,
        ),
      ),
  ],
  'packed lines': [16e6, (n) => gzipSync(`${TRIANGLE}l 1 2 3 ${'1 '.repeat(n)}`)],
  'packed points': [
    32e6,
    (n) => {
      const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${n}\n${text(3, (axis) => `property uchar ${'xyz'[axis]}\n`)}end_header\n`;
      return gzipSync(
        Buffer.concat([Buffer.from(header), Buffer.alloc(n * 3, Buffer.from(list(999, (at) => at * at * 7)))]),
      );
    },
  ],
  'packed facets': [
    4e6,
    (n) => {
      const facet = (size) =>
        Buffer.concat([Buffer.from(Float32Array.of(0, 0, 0, 0, 0, 0, size, 0, 0, 0, size, 0).buffer), Buffer.alloc(2)]);
      return gzipSync(Buffer.concat([Buffer.alloc(80), words(n + 1), facet(99), Buffer.alloc(n * 50, facet(1))]));
    },
  ],
  'packed polygons': [
    64_000,
    (n) => gzipSync(`${circle(99)}v 99 0 0\nf 1 2 100\n${`f ${text(99, (at) => `${at + 1} `)}\n`.repeat(n)}`),
  ],
  'packed records': [16e6, (n) => gzipSync(`; FBX 7.4.0 project file\nObjects: {\n${'a: 1\n'.repeat(n)}}\n`)],
  'packed models': [
    640_000,
    (n) =>
      gzipSync(
        `; FBX 6.1.0 project file\nObjects: {\nModel: "Model::a", "Mesh" {\nVertices: 0,0,0,1,0,0,0,1,0\nPolygonVertexIndex: 0,1,-3\n}\n${'Model: "Model::b", "Null"\n'.repeat(n)}}\n`,
      ),
  ],
  'tangents around one vertex': [
    200,
    (n) =>
      glb(({ view, vectors, accessor, indices }) => {
        const POSITION = vectors(
          list(30_000, (at) => (at < 3 ? 0 : [Math.cos, Math.sin, () => 0][at % 3](Math.floor(at / 3)) / 99)).concat(
            9,
            0,
            0,
          ),
        );
        const attributes = { POSITION, NORMAL: POSITION, TEXCOORD_0: accessor('VEC2', 10_001, 2) };
        const primitive = {
          attributes,
          material: 0,
          indices: indices([...list(300_000, (at) => at % 3 && 1 + (at % 9999)), 1, 10_000, 2]),
        };
        return {
          ...textured(view(blackPng(1))),
          materials: [{ normalTexture: { index: 0 }, doubleSided: true }],
          meshes: [{ primitives: list(n, () => primitive) }],
        };
      }),
  ],
  'deep hidden meshes': [
    32_000,
    (n) =>
      glb(() => ({
        nodes: list(n, (at) => ({
          mesh: 0,
          children: at + 1 < n ? [at + 1] : [],
          ...(at === 0 && { extensions: { KHR_node_visibility: { visible: false } } }),
        })),
      })),
  ],
  'folders of an archive': [
    32_000,
    (n) => zipped(`${'a/'.repeat(n)}a.obj`, `${text(n, (at) => `mtllib package://${at}/a.mtl\n`)}${TRIANGLE}f 1 2 3\n`),
  ],
  'packed elements': [16e6, (n) => zipped('a.dae', collada('<a/>'.repeat(n), ''))],
  'packed numbers': [16e6, (n) => zipped('a.dae', collada('', '', `0 1 2 ${'0 0 0 '.repeat(n)}`))],
  ...COSTLY_3MF,
  ...COSTLY_FBX,
  ...COSTLY_STEP,
  ...COSTLY_USD,
};

/** The arguments of `renderModel` for one kind, and the size of all its files. */
export async function costlyFile(kind, count = COSTLY[kind][0]) {
  const made = await COSTLY[kind][1](Math.ceil(count));
  const { model = made, files = {}, options = {} } = made.model ? made : {};
  const all = Object.entries({ model, ...files }).map(([name, contents]) => [name, Buffer.from(contents)]);
  return { files: Object.fromEntries(all), options: { size: '256', ...options } };
}
