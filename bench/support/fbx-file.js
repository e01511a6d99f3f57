// Writes FBX records in both forms. A record is [name, values, children]; a BigInt is an id or a time.
import { deflateSync } from 'node:zlib';

const ARRAY_CODES = { Float64Array: 'd', Float32Array: 'f', Int32Array: 'i', BigInt64Array: 'l' };
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

function binaryValue(value) {
  if (typeof value === 'number') return [Buffer.from('D'), bytesOf(Float64Array.of(value))];
  if (typeof value === 'bigint') return [Buffer.from('L'), bytesOf(BigInt64Array.of(value))];
  const code = ARRAY_CODES[value.constructor.name];
  if (code) {
    const packed = deflateSync(bytesOf(value), { level: 1 });
    return [Buffer.from(code), bytesOf(Uint32Array.of(value.length, 1, packed.length)), packed];
  }
  const isText = typeof value === 'string';
  const bytes = isText ? Buffer.from(value.replace(/^(\w+)::(.*)/, '$2\0\x01$1')) : value;
  return [Buffer.from(isText ? 'S' : 'R'), bytesOf(Uint32Array.of(bytes.length)), bytes];
}

export function binaryFbx(records, version = 7400) {
  const sizes = (...list) => bytesOf(version < 7500 ? Uint32Array.from(list) : BigUint64Array.from(list, BigInt));
  const end = Buffer.concat([sizes(0, 0, 0), Buffer.of(0)]);
  const listOf = (list, start) => {
    const pieces = [];
    let at = start;
    for (const [name, values, children] of list) {
      const body = Buffer.concat(values.flatMap(binaryValue));
      at += end.length + name.length + body.length;
      const nested = children ? listOf(children, at) : Buffer.alloc(0);
      at += nested.length;
      pieces.push(sizes(at, values.length, body.length), Buffer.of(name.length), Buffer.from(name), body, nested);
    }
    return Buffer.concat([...pieces, end]);
  };
  const header = Buffer.concat([Buffer.from('Kaydara FBX Binary  \0\x1a\0'), bytesOf(Uint32Array.of(version))]);
  return Buffer.concat([header, listOf(records, header.length), Buffer.alloc(160)]);
}

/** Yields the pieces of the text form. */
export function* textFbx(records, indent = '') {
  if (!indent) yield '; FBX 7.4.0 project file\n';
  for (const [name, values, children] of records) {
    const [array] = values;
    if (ARRAY_CODES[array?.constructor.name]) {
      yield `${indent}${name}: *${array.length} {\n${indent}\ta: `;
      for (let at = 0; at < array.length; at += 240)
        yield `${at > 0 ? ',\n' : ''}${array.subarray(at, at + 240).join()}`;
      yield `\n${indent}}\n`;
      continue;
    }
    const written = values.map((value) =>
      typeof value === 'string' || Buffer.isBuffer(value) ? `"${value.toString('base64')}"` : value,
    );
    yield `${indent}${name}: ${written.join(', ')}${children ? ' {' : ''}\n`;
    if (children) yield* textFbx(children, `${indent}\t`);
    if (children) yield `${indent}}\n`;
  }
}

export const layer = (kind, mapping, lists, number = 0n) => [
  `LayerElement${kind}`,
  [number],
  [
    ['MappingInformationType', [mapping]],
    [
      'ReferenceInformationType',
      [Object.keys(lists).some((name) => /Index|Materials/.test(name)) ? 'IndexToDirect' : 'Direct'],
    ],
    ...Object.entries(lists).map(([name, list]) => [name, [list]]),
  ],
];

export const polygonIndices = (faces) => Int32Array.from(faces.flatMap((face) => face.with(-1, ~face.at(-1))));

/** One mesh as Maya and Blender write it: a normal for each corner, and indexed UVs. */
export function meshScene({ positions, normals, uvs, faces }, round = Math.fround) {
  const corners = Int32Array.from(faces.flat());
  const cornerNormals = new Float64Array(corners.length * 3).map((_, at) =>
    round(normals[corners[Math.floor(at / 3)]][at % 3]),
  );
  const floats = (list) => Float64Array.from(list.flat(), round);
  const geometry = [
    ['Vertices', [floats(positions)]],
    ['PolygonVertexIndex', [polygonIndices(faces)]],
    layer('Normal', 'ByPolygonVertex', { Normals: cornerNormals }),
    layer('UV', 'ByPolygonVertex', { UV: floats(uvs), UVIndex: corners }),
  ];
  return [
    ['FBXHeaderExtension', [], [['FBXVersion', [7400]]]],
    [
      'Objects',
      [],
      [
        ['Geometry', [1n, 'Geometry::torus', 'Mesh'], geometry],
        ['Model', [2n, 'Model::torus', 'Mesh'], [['Version', [232]]]],
      ],
    ],
    [
      'Connections',
      [],
      [
        ['C', ['OO', 2n, 0n]],
        ['C', ['OO', 1n, 2n]],
      ],
    ],
  ];
}
