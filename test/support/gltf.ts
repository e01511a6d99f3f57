/** Builds small glTF files. Typed arrays stand where accessor indices would, as `accessor(values, type)`. */
const COMPONENT_TYPES = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};
const COMPONENTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

export function buildGltf(describe) {
  const [accessors, bufferViews, chunks] = [[], [], []];
  let length = 0;
  const view = (values) => {
    const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
    chunks.push(bytes, Buffer.alloc(-bytes.length & 3));
    bufferViews.push({ buffer: 0, byteOffset: length, byteLength: bytes.length });
    length += (bytes.length + 3) & ~3;
    return bufferViews.length - 1;
  };
  const accessor = (numbers, type = 'SCALAR', more = {}) => {
    const values = Array.isArray(numbers) ? Float32Array.from(numbers) : numbers;
    const componentType = COMPONENT_TYPES[values.constructor.name];
    return (
      accessors.push({
        bufferView: view(values),
        componentType,
        count: values.length / COMPONENTS[type],
        type,
        ...more,
      }) - 1
    );
  };
  const described = describe(accessor, view);
  const json = {
    asset: { version: '2.0' },
    nodes: [{ mesh: 0 }],
    accessors,
    bufferViews,
    buffers: [{ byteLength: length }],
    ...described,
  };
  return { json, binary: Buffer.concat(chunks) };
}

export function asGlb({ json, binary }) {
  const text = Buffer.from(JSON.stringify(json));
  const padded = Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')]);
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const header = words(0x46546c67, 2, 28 + padded.length + binary.length, padded.length, 0x4e4f534a);
  return Buffer.concat([header, padded, words(binary.length, 0x004e4942), binary]);
}

export function asText({ json, binary }, uri = `data:application/octet-stream;base64,${binary.toString('base64')}`) {
  return JSON.stringify({ ...json, buffers: [{ byteLength: binary.length, uri }] }, null, 1);
}

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];

/** A triangle that faces +Z. `change` may edit the JSON, and add accessors. */
export function triangle(change = (_json, _accessor, _view) => {}) {
  return buildGltf((accessor, view) => {
    const attributes = { POSITION: accessor(TRIANGLE, 'VEC3'), TEXCOORD_0: accessor([0, 0, 1, 0, 0, 1], 'VEC2') };
    const json = {
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [{ attributes, indices: accessor(Uint16Array.of(0, 1, 2)), material: 0 }] }],
      materials: [{ extensions: { KHR_materials_unlit: {} } }],
    };
    change(json, accessor, view);
    return json;
  });
}

export function texturedTriangle(uri) {
  return triangle((json) => {
    json.materials[0].pbrMetallicRoughness = { baseColorTexture: { index: 0 } };
    Object.assign(json, { textures: [{ source: 0 }], images: [{ uri }] });
  });
}
