/** Small model files, and plain views of what they load as. */
import { loadModel, Mesh } from 'ninua';
import sharp from 'sharp';
import { testScene } from './pictures.js';

export const bytesOf = (contents) => (typeof contents === 'string' ? Buffer.from(contents) : contents);

/** Loads bytes or text, with `files` as its side files. */
export async function load(contents, files = {}, options = {}) {
  const resolve = (name) => (Object.hasOwn(files, name) ? bytesOf(files[name]) : undefined);
  const model = await loadModel(testScene(), bytesOf(contents), { resolve, ...options });
  const meshes = model.findAll((node) => node instanceof Mesh);
  return { model, meshes, mesh: meshes[0], material: meshes[0]?.material, warnings: model.warnings };
}

/** An attribute's numbers at each corner. */
export function atCorners(mesh, name) {
  const values = name === 'normals' ? mesh.cornerNormals() : mesh[name].read();
  const size = name === 'normals' ? 3 : (values.length * 3) / mesh.positions.length;
  const vertices = (name !== 'normals' && mesh.indices?.read()) || Array(values.length / size).keys();
  return Array.from<number, number[]>(vertices, (vertex) => [...values.subarray(vertex * size, (vertex + 1) * size)]);
}

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** For each triangle, its normal times its area. */
export function areaVectors(mesh) {
  const corners = atCorners(mesh, 'positions');
  return Array.from({ length: corners.length / 3 }, (_, triangle) => {
    const [u, v] = [1, 2].map((corner) =>
      corners[triangle * 3 + corner].map((value, axis) => value - corners[triangle * 3][axis]),
    );
    return [0, 1, 2].map((axis) => (u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3]) / 2);
  });
}

export const areaOf = (mesh) => areaVectors(mesh).reduce((sum, vector) => sum + Math.hypot(...vector), 0);

/** Rounded to four places, with no negative zero, for `toEqual`. */
export const rounded = (value) =>
  typeof value === 'number' ? Math.round(value * 1e4) / 1e4 + 0 : Array.from(value, rounded);

export const pngOf = (width, height, pixels) =>
  sharp(Buffer.from(pixels), { raw: { width, height, channels: 4 } })
    .png()
    .toBuffer();

export function objOf({ positions, faces }, header = '') {
  const lines = [
    ...positions.map((at) => `v ${at.join(' ')}`),
    header,
    ...faces.map((face) => `f ${face.map((vertex) => vertex + 1).join(' ')}`),
  ];
  return `${lines.join('\n')}\n`;
}

export function binaryStlOf(
  triangles,
  { header = '', count = triangles.length, words = [] as number[], normal = [0, 0, 0] } = {},
) {
  const bytes = Buffer.alloc(84 + triangles.length * 50);
  bytes.write(header, 'latin1');
  bytes.writeUInt32LE(count, 80);
  triangles.forEach((corners, facet) => {
    for (const [at, value] of [...normal, ...corners.flat()].entries())
      bytes.writeFloatLE(value, 84 + facet * 50 + at * 4);
    bytes.writeUInt16LE(words[facet] ?? 0, 84 + facet * 50 + 48);
  });
  return bytes;
}

/** An upright prism of radius 1, with its caps. */
export function prism(sides) {
  const around = Array.from({ length: sides }, (_, side) => side);
  const ring = (z) =>
    around.map((side) => [Math.cos((side / sides) * 2 * Math.PI), Math.sin((side / sides) * 2 * Math.PI), z]);
  const walls = around.map((side) => [side, (side + 1) % sides, sides + ((side + 1) % sides), sides + side]);
  return {
    positions: [...ring(0), ...ring(2)],
    faces: [...walls, around.toReversed(), around.map((side) => sides + side)],
  };
}

export function colladaSource(id, names, values) {
  const params = [...names].map((name) => `<param name="${name}" type="float"/>`).join('');
  return `<source id="${id}"><float_array id="${id}-array" count="${values.length}">${values.join(' ')}</float_array>
<technique_common><accessor source="#${id}-array" count="${values.length / names.length}" stride="${names.length}">${params}</accessor></technique_common></source>`;
}

export const VERTEX_INPUT = '<input semantic="VERTEX" source="#vertices" offset="0"/>';
export const BOUND_GEOMETRY = `<instance_geometry url="#shape"><bind_material><technique_common>
<instance_material symbol="skin" target="#paint"/></technique_common></bind_material></instance_geometry>`;

/** A document whose geometry "shape" is a unit square unless told otherwise, with the material "paint". */
export function collada({
  asset = '',
  libraries = '',
  parameters = '',
  shading = '<lambert/>',
  positions = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0],
  primitives = `<triangles material="skin" count="2">${VERTEX_INPUT}<p>0 1 2 0 2 3</p></triangles>`,
  nodes = `<node name="square">${BOUND_GEOMETRY}</node>`,
  prolog = '',
} = {}) {
  return `<?xml version="1.0" encoding="utf-8"?>${prolog}
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>${asset}</asset>${libraries}
<library_effects><effect id="effect"><profile_COMMON>${parameters}<technique sid="common">${shading}</technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="shape"><mesh>${colladaSource('places', 'XYZ', positions)}
<vertices id="vertices"><input semantic="POSITION" source="#places"/></vertices>
${primitives}</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">${nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>
`;
}
