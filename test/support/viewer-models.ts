/** Small models for the viewer's tests, as the text of their files. */

const POINTS = 2000;

/** Spread by the golden angle. */
export const BALL_OF_POINTS = [
  `ply\nformat ascii 1.0\nelement vertex ${POINTS}\nproperty float x\nproperty float y\nproperty float z\nend_header`,
  ...Array.from({ length: POINTS }, (_, index) => {
    const [y, angle] = [(2 * index + 1) / POINTS - 1, index * 2.39996];
    return [Math.sqrt(1 - y * y) * Math.cos(angle), y, Math.sqrt(1 - y * y) * Math.sin(angle)].join(' ');
  }),
].join('\n');

/** One node that appears several times along X, in COLLADA. */
export function instancesOfSquare(count) {
  const places = Array.from(
    { length: count },
    (_, index) =>
      `<node name="place${index}"><translate>${index * 1.5} 0 0</translate><instance_node url="#square"/></node>`,
  );
  return `<COLLADA version="1.4.1"><library_geometries><geometry id="shape"><mesh>
    <source id="corners"><float_array id="numbers" count="12">0 0 0 1 0 0 1 1 0 0 1 0</float_array>
      <technique_common><accessor source="#numbers" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
    <vertices id="vertices"><input semantic="POSITION" source="#corners"/></vertices>
    <triangles count="2"><input semantic="VERTEX" source="#vertices" offset="0"/><p>0 1 2 0 2 3</p></triangles>
    </mesh></geometry></library_geometries>
    <library_nodes><node id="square" name="square"><instance_geometry url="#shape"/></node></library_nodes>
    <library_visual_scenes><visual_scene id="all">${places.join('')}</visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#all"/></scene></COLLADA>`;
}

const numbers = Buffer.from(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 1, 1, 4, 4, 4).buffer);
const floats = (start, count, type, more?) => ({
  bufferView: 0,
  byteOffset: start * 4,
  componentType: 5126,
  count,
  type,
  ...more,
});

/** Its sides go from 1 to 4 in a second, in glTF. */
export const GROWING_TRIANGLE = JSON.stringify({
  asset: { version: '2.0' },
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
  animations: [{ samplers: [{ input: 1, output: 2 }], channels: [{ sampler: 0, target: { node: 0, path: 'scale' } }] }],
  accessors: [floats(0, 3, 'VEC3', { min: [0, 0, 0], max: [1, 1, 0] }), floats(9, 2, 'SCALAR'), floats(11, 2, 'VEC3')],
  bufferViews: [{ buffer: 0, byteLength: numbers.length }],
  buffers: [{ byteLength: numbers.length, uri: `data:application/octet-stream;base64,${numbers.toString('base64')}` }],
});
