// One generated mesh, written as exporters write it in each format.
import { closeSync, openSync, writeSync } from 'node:fs';
import { zipSync } from 'fflate';
import { binaryFbx, meshScene, textFbx } from './fbx-file.js';
import { binaryUsd } from './usd-file.js';

/** A ridged torus of about `triangles` triangles, with true normals and UVs. */
export function ridgedTorus(triangles) {
  const side = Math.round(Math.sqrt(triangles / 2));
  const at = (u, v) => {
    const [around, across] = [u * 2 * Math.PI, v * 2 * Math.PI];
    // The ridges meet in creases, so that generating normals has edges to keep.
    const tube = 0.3 + 0.06 * Math.abs(Math.sin(around * 8)) + 0.01 * Math.sin(across * 9);
    const radius = 1 + tube * Math.cos(across);
    return [radius * Math.cos(around), radius * Math.sin(around), tube * Math.sin(across)];
  };
  const [positions, normals, uvs, faces] = [[], [], [], []];
  const number = (row, column) => (row % side) * side + (column % side);
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      const [u, v] = [row / side, column / side];
      positions.push(at(u, v));
      normals.push(normalOf(at(u, v), at(u + 1e-5, v), at(u, v + 1e-5)));
      uvs.push([u, v]);
      faces.push([number(row, column), number(row + 1, column), number(row + 1, column + 1)]);
      faces.push([number(row, column), number(row + 1, column + 1), number(row, column + 1)]);
    }
  }
  return { positions, normals, uvs, faces };
}

function normalOf(a, b, c) {
  const [u, v] = [b, c].map((corner) => corner.map((value, axis) => value - a[axis]));
  const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
  return normal.map((value) => value / Math.hypot(...normal));
}

const fixed = (values) => values.map((value) => value.toFixed(6)).join(' ');

function* inBatches(items, format, join = (parts) => parts.join('')) {
  for (let at = 0; at < items.length; at += 10_000) yield join(items.slice(at, at + 10_000).map(format));
}

const bytesOf = (type, values) => Buffer.from(type.from(values).buffer);

function plyHeader(format, { positions, faces }, more = []) {
  const vertex = ['x', 'y', 'z', ...more].map((name) => `property float ${name}\n`).join('');
  const face = `element face ${faces.length}\nproperty list uchar int vertex_indices\n`;
  return `ply\nformat ${format} 1.0\nelement vertex ${positions.length}\n${vertex}${face}end_header\n`;
}

/** Each yields a file's pieces. */
export const WRITERS = {
  *'plain.obj'({ positions, faces }) {
    yield* inBatches(positions, (position) => `v ${fixed(position)}\n`);
    yield* inBatches(faces, (face) => `f ${face.map((vertex) => vertex + 1).join(' ')}\n`);
  },
  *'normals-and-uvs.obj'({ positions, normals, uvs, faces }) {
    for (const [keyword, list] of Object.entries({ v: positions, vt: uvs, vn: normals }))
      yield* inBatches(list, (values) => `${keyword} ${fixed(values)}\n`);
    yield* inBatches(
      faces,
      (face) =>
        `f ${face
          .map((vertex) =>
            Array(3)
              .fill(vertex + 1)
              .join('/'),
          )
          .join(' ')}\n`,
    );
  },
  'binary-zero-normals.stl': (mesh) => WRITERS['binary.stl'](mesh, () => [0, 0, 0]),
  *'binary.stl'({ positions, faces }, facetNormal = normalOf) {
    yield Buffer.concat([Buffer.alloc(80), bytesOf(Uint32Array, [faces.length])]);
    const facet = (face) => {
      const corners = face.map((vertex) => positions[vertex]);
      return [bytesOf(Float32Array, [facetNormal(...corners), ...corners].flat()), Buffer.alloc(2)];
    };
    yield* inBatches(faces, facet, (parts) => Buffer.concat(parts.flat()));
  },
  *'ascii.stl'({ positions, faces }) {
    const lines = positions.map((position) => `vertex ${fixed(position)}\n`);
    yield 'solid torus\n';
    yield* inBatches(faces, (face) => {
      const normal = fixed(normalOf(...face.map((vertex) => positions[vertex])));
      return `facet normal ${normal}\nouter loop\n${face.map((vertex) => lines[vertex]).join('')}endloop\nendfacet\n`;
    });
    yield 'endsolid torus\n';
  },
  'binary-normals.ply': (mesh) => WRITERS['binary.ply'](mesh, ['nx', 'ny', 'nz']),
  *'binary.ply'(mesh, normals) {
    yield plyHeader('binary_little_endian', mesh, normals);
    yield bytesOf(
      Float32Array,
      mesh.positions.flatMap((position, at) => (normals ? [...position, ...mesh.normals[at]] : position)),
    );
    yield* inBatches(
      mesh.faces,
      (face) => [Buffer.of(3), bytesOf(Int32Array, face)],
      (parts) => Buffer.concat(parts.flat()),
    );
  },
  *'ascii.ply'(mesh) {
    yield plyHeader('ascii', mesh);
    yield* inBatches(mesh.positions, (position) => `${fixed(position)}\n`);
    yield* inBatches(mesh.faces, (face) => `3 ${face.join(' ')}\n`);
  },
  *'plain.3mf'({ positions, faces }) {
    const pieces = [
      '<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources><object id="1"><mesh><vertices>\n',
      ...inBatches(positions, (position) => `<vertex x="${fixed(position).replace(/ (.*) /, '" y="$1" z="')}"/>\n`),
      '</vertices><triangles>\n',
      ...inBatches(faces, ([a, b, c]) => `<triangle v1="${a}" v2="${b}" v3="${c}"/>\n`),
      '</triangles></mesh></object></resources><build><item objectid="1"/></build></model>',
    ];
    const relation =
      '<Relationship Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>';
    yield zipSync({
      '_rels/.rels': Buffer.from(`<Relationships>${relation}</Relationships>`),
      '3D/3dmodel.model': Buffer.concat(pieces.map((piece) => Buffer.from(piece))),
    });
  },
  'binary.fbx': (mesh) => [binaryFbx(meshScene(mesh))],
  // With all their digits, the numbers would make more text than three.js can put in a string.
  'ascii.fbx': (mesh) => textFbx(meshScene(mesh, (value) => Math.round(value * 1e6) / 1e6)),
  'binary.usdc': (mesh) => [binaryUsd(mesh)],
};

export function writePieces(path, pieces) {
  const file = openSync(path, 'w');
  for (const piece of pieces) writeSync(file, piece);
  closeSync(file);
}
