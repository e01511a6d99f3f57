// Writes one mesh as binary USD, version 0.8.0.
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const long = (value) => bytesOf(BigInt64Array.of(BigInt(value)));

/** One chunk of LZ4 with its size. It is greedy, with a table of where each four bytes were last seen. */
function packed(bytes) {
  const out = Buffer.alloc(Math.ceil(bytes.length * 1.01) + 32);
  const seen = new Int32Array(1 << 16).fill(-1);
  let [length, start] = [1, 0];
  const rest = (count) => {
    for (let left = count - 15; left >= 0; left -= 255) out[length++] = Math.min(left, 255);
  };
  const literals = (end, match) => {
    out[length++] = (Math.min(end - start, 15) << 4) | Math.min(match, 15);
    rest(end - start);
    length += bytes.copy(out, length, start, end);
  };
  for (let at = 0; at < bytes.length - 12; at++) {
    const slot = Math.imul(bytes.readInt32LE(at), 0x9e3779b1) >>> 16;
    const earlier = seen[slot];
    seen[slot] = at;
    let size = 0;
    while (
      earlier >= 0 &&
      at - earlier < 1 << 16 &&
      at + size < bytes.length - 5 &&
      bytes[earlier + size] === bytes[at + size]
    )
      size++;
    if (size < 4) continue;
    literals(at, size - 4);
    length = out.writeUInt16LE(at - earlier, length);
    rest(size - 4);
    start = at + size;
    at = start - 1;
  }
  literals(bytes.length, 0);
  return Buffer.concat([long(length), out.subarray(0, length)]);
}

/** Differences, each with a code for its width. The commonest is taken to be 0. */
function packedIntegers(numbers) {
  let length = 4 + Math.ceil(numbers.length / 4);
  const bytes = Buffer.alloc(length + numbers.length * 4);
  numbers.forEach((number, index) => {
    const step = number - (numbers[index - 1] ?? 0);
    const code = step === 0 ? 0 : Math.abs(step) < 128 ? 1 : Math.abs(step) < 32768 ? 2 : 3;
    bytes[4 + (index >> 2)] |= code << ((index & 3) * 2);
    if (code > 0) length = bytes.writeIntLE(step, length, 1 << (code - 1));
  });
  return packed(bytes.subarray(0, length));
}

/** Normals for each corner and indexed UVs, as Blender writes them. */
function attributesOf({ positions, normals, uvs, faces }) {
  const corners = Int32Array.from(faces.flat());
  const cornerNormals = new Float32Array(corners.length * 3).map(
    (_, at) => normals[corners[Math.floor(at / 3)]][at % 3],
  );
  return [
    { type: 'int[]', name: 'faceVertexCounts', size: 1, values: Int32Array.from(faces, (face) => face.length) },
    { type: 'int[]', name: 'faceVertexIndices', size: 1, values: corners },
    { type: 'point3f[]', name: 'points', size: 3, values: Float32Array.from(positions.flat()) },
    { type: 'normal3f[]', name: 'normals', size: 3, values: cornerNormals, interpolation: 'faceVarying' },
    {
      type: 'texCoord2f[]',
      name: 'primvars:st',
      size: 2,
      values: Float32Array.from(uvs.flat()),
      interpolation: 'faceVarying',
    },
    { type: 'int[]', name: 'primvars:st:indices', size: 1, values: corners },
  ];
}

const [ARRAY, INLINED, COMPRESSED] = [63n, 62n, 61n].map((bit) => 1n << bit);
const TYPES = { token: 11, specifier: 42, tokenList: 41, bySize: { 1: 3, 2: 20, 3: 24 } };
const SPECS = { attribute: 1, prim: 6, root: 7 };

export function binaryUsd(mesh) {
  const [pieces, tokens, fields, fieldSets] = [[], [';-)'], [], []];
  let length = 88;
  const append = (...more) => {
    const start = length;
    for (const piece of more) length += pieces[pieces.push(piece) - 1].length;
    return start;
  };
  const tokenOf = (text) => (tokens.includes(text) ? tokens.indexOf(text) : tokens.push(text) - 1);
  const value = (flags, type, payload) => flags | (BigInt(type) << 48n) | BigInt(payload);
  const token = (text) => value(INLINED, TYPES.token, tokenOf(text));
  const names = (list) =>
    value(0n, TYPES.tokenList, append(long(list.length), bytesOf(Uint32Array.from(list, tokenOf))));
  const fieldSet = (values) => {
    const start = fieldSets.length;
    for (const [name, stored] of Object.entries(values)) fieldSets.push(fields.push([tokenOf(name), stored]) - 1);
    fieldSets.push(-1);
    return start;
  };
  const attributes = attributesOf(mesh);
  const sets = [
    fieldSet({ primChildren: names(['torus']) }),
    fieldSet({
      specifier: value(INLINED, TYPES.specifier, 0),
      typeName: token('Mesh'),
      properties: names(attributes.map(({ name }) => name)),
    }),
    ...attributes.map(({ type, size, values, interpolation }) => {
      const isPacked = size === 1 && values.length >= 16;
      append(Buffer.alloc(-length & 7));
      const start = append(long(values.length / size), isPacked ? packedIntegers(values) : bytesOf(values));
      const stored = value(isPacked ? ARRAY | COMPRESSED : ARRAY, TYPES.bySize[size], start);
      return fieldSet({
        typeName: token(type),
        default: stored,
        ...(interpolation && { interpolation: token(interpolation) }),
      });
    }),
  ];
  const numbers = packedIntegers([...sets.keys()]);
  const pathNames = [0, tokenOf('torus'), ...attributes.map(({ name }) => -tokenOf(name))];
  const jumps = [-1, -1, ...attributes.map((_, index) => (index + 1 < attributes.length ? 0 : -2))];
  const text = Buffer.from(`${tokens.join('\0')}\0`);
  const sections = {
    TOKENS: [long(tokens.length), long(text.length), packed(text)],
    STRINGS: [long(0)],
    FIELDS: [
      long(fields.length),
      packedIntegers(fields.map(([name]) => name)),
      packed(bytesOf(BigUint64Array.from(fields, ([, stored]) => stored))),
    ],
    FIELDSETS: [long(fieldSets.length), packedIntegers(fieldSets)],
    PATHS: [long(sets.length), long(sets.length), numbers, packedIntegers(pathNames), packedIntegers(jumps)],
    SPECS: [
      long(sets.length),
      numbers,
      packedIntegers(sets),
      packedIntegers([SPECS.root, SPECS.prim, ...attributes.map(() => SPECS.attribute)]),
    ],
  };
  const contents = Object.entries(sections).flatMap(([name, parts]) => {
    const start = append(...parts);
    return [Buffer.from(name.padEnd(16, '\0')), long(start), long(length - start)];
  });
  const header = Buffer.concat([Buffer.from('PXR-USDC\0\x08\0\0\0\0\0\0'), long(length), Buffer.alloc(64)]);
  return Buffer.concat([header, ...pieces, long(Object.keys(sections).length), ...contents]);
}
