import { MeshoptEncoder } from 'meshoptimizer/encoder';
import { inspectModel } from 'ninua';
import { describe, expect, it } from 'vitest';
import { asGlb, TRIANGLE, triangle } from '../support/gltf.ts';
import { load } from '../support/models.ts';

await MeshoptEncoder.ready;

describe('KHR_meshopt_compression', () => {
  const COLORS = [1, 0.5, 0, 1, 0, 1, 0.25, 1, 0.2, 0.4, 0.6, 0.5];

  /** With what sets it apart from the older extension: version 1 of the vertex codec, and the colour filter. */
  const packedTriangle = (change = (_extension) => {}) => {
    const packed = [];
    const file = triangle((json, accessor, view) => {
      const pack = (values, type, componentType, mode, filter?) => {
        const [bytes, byteStride] = [new Uint8Array(values.buffer), values.byteLength / 3];
        const source = view(MeshoptEncoder.encodeGltfBuffer(bytes, 3, byteStride, mode, 1));
        packed.push({ source, count: 3, byteStride, mode, filter });
        return accessor([], type, { bufferView: source, componentType, count: 3, normalized: Boolean(filter) });
      };
      const colors = MeshoptEncoder.encodeFilterColor(Float32Array.from(COLORS), 3, 4, 8);
      Object.assign(json.meshes[0].primitives[0], {
        attributes: {
          POSITION: pack(Float32Array.from(TRIANGLE), 'VEC3', 5126, 'ATTRIBUTES'),
          COLOR_0: pack(colors, 'VEC4', 5121, 'ATTRIBUTES', 'COLOR'),
        },
        indices: pack(Uint16Array.of(0, 1, 2), 'SCALAR', 5123, 'TRIANGLES'),
      });
      json.extensionsRequired = ['KHR_meshopt_compression'];
    });
    file.json.buffers.push({ byteLength: 36, extensions: { KHR_meshopt_compression: { fallback: true } } });
    for (const { source, ...settings } of packed) {
      const extension = { ...file.json.bufferViews[source], ...settings };
      change(extension);
      const extensions = { KHR_meshopt_compression: extension };
      file.json.bufferViews[source] = { buffer: 1, byteLength: settings.byteStride * 3, extensions };
    }
    return asGlb(file);
  };

  it('is decoded, without a look at its fallback buffer', async () => {
    const { mesh, warnings } = await load(packedTriangle());
    expect([[...mesh.positions.read()], [...mesh.indices.read()], warnings]).toEqual([TRIANGLE, [0, 1, 2], []]);
    expect([...mesh.colors.read()]).toEqual(COLORS.map((part) => expect.closeTo(part, 1)));
  });

  it('names a stream that is cut short', async () => {
    await expect(load(packedTriangle((extension) => (extension.byteLength -= 5)))).rejects.toThrow(
      /bufferViews\[\d\]\.extensions\.KHR_meshopt_compression cannot be decoded/,
    );
  });
});

it('KHR_node_visibility hides a node and all below it, which can be shown again', async () => {
  const visibility = (visible) => ({ extensions: { KHR_node_visibility: { visible } } });
  const file = asGlb(
    triangle((json) => {
      json.extensionsRequired = ['KHR_node_visibility'];
      json.nodes = [
        { mesh: 0, ...visibility(undefined) },
        { name: 'hidden', mesh: 0, translation: [5, 0, 0], children: [2], ...visibility(false) },
        { mesh: 0, translation: [5, 0, 0], ...visibility(true) },
      ];
    }),
  );
  expect(await inspectModel(file)).toMatchObject({ triangles: 1, bounds: { max: [1, 1, 0] }, warnings: [] });
  const { model } = await load(file);
  model.findAll(({ name }) => name === 'hidden')[0].visible = true;
  expect(model.worldBounds().max).toEqual([11, 1, 0]);
});
