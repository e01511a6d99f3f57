/** KTX2 and DDS. */
import { execFileSync, spawnSync } from 'node:child_process';
import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { pngOf } from '../support/models.js';
import { describeIf } from '../support/needs.js';
import { pictureOf, toByte } from '../support/pictures.js';
import { largestGap, noise, pixelsOf, words } from './support.js';

const dds = (format, width, height, data) =>
  Buffer.concat([
    Buffer.from('DDS '),
    words(124, 0x1007, height, width, ...Array(14).fill(0), 32, 4),
    Buffer.from('DX10'),
    words(...Array(10).fill(0), format, 3, 0, 1, 0),
    data,
  ]);

function ktx2(
  format,
  width,
  height,
  data,
  { keys = {}, transfer = 2, flags = 0, scheme = 0, length = data.length } = {},
) {
  const descriptor = Buffer.concat([
    words(28, 0, 2 + (24 << 16)),
    Buffer.from([1, 1, transfer, flags]),
    words(0, 0, 0),
  ]);
  const metadata = Buffer.concat(
    Object.entries(keys).flatMap(([key, value]) => {
      const pair = Buffer.from(`${key}\0${value}\0`);
      return [words(pair.length), pair, Buffer.alloc(-pair.length & 3)];
    }),
  );
  const header = words(format, 1, width, height, 0, 0, 1, 1, scheme, 104, 28, 132, metadata.length, 0, 0, 0, 0);
  const level = words(132 + metadata.length, 0, data.length, 0, length, 0);
  return Buffer.concat([
    Buffer.from('«KTX 20»\r\n\x1a\n', 'latin1'),
    header,
    level,
    descriptor,
    metadata,
    Buffer.from(data),
  ]);
}

const PYTHON = '/usr/bin/python3';

describeIf(spawnSync(PYTHON, ['-c', 'import PIL']).status === 0, 'Pillow')('random blocks decode as in Pillow', () => {
  const script = `import io, sys
from PIL import Image
sys.stdout.buffer.write(Image.open(io.BytesIO(sys.stdin.buffer.read())).convert('RGBA').tobytes())`;
  const [width, height] = [510, 254];

  test.each([
    ['BC1', 'DXT1', 71, 134],
    ['BC2', 'DXT3', 74, 136],
    ['BC3', 'DXT5', 77, 138],
    ['BC5', 'DX10', 83, 141],
    ['BC7', 'DX10', 98, 146],
  ])('%s', async (name, code, dxgi, vulkan) => {
    // BC7's mode is the lowest bit that is set. There are enough blocks for every partition of every mode.
    const blocks = noise(512 * 256).map((byte, at) =>
      name === 'BC7' && at % 16 === 0 ? (byte | 1) << ((at >> 4) % 8) : byte,
    );
    const file = dds(dxgi, width, height, blocks);
    const old = Buffer.concat([file.subarray(0, 84), Buffer.from(code), file.subarray(88, 128), blocks]);
    const expected = execFileSync(PYTHON, ['-c', script], { input: code === 'DX10' ? file : old });
    const compared = (pixels) => pixels.filter((_, at) => name !== 'BC5' || at % 4 < 2);
    for (const each of [file, ktx2(vulkan, width, height, blocks), ...(code === 'DX10' ? [] : [old])])
      expect(largestGap(compared(await pixelsOf(each)), compared(expected))).toBe(0);
  });
});

describe('KTX2', () => {
  const zstdFrame = (bytes) => [0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length, 1 + (bytes.length << 3), 0, 0, ...bytes];

  test.each([
    ['RGB', 29, [1, 2, 3], {}, [1, 2, 3, 255]],
    ['BGRA', 50, [1, 2, 3, 4], {}, [3, 2, 1, 4]],
    ['one channel', 9, [7], {}, [7, 7, 7, 255]],
    ['grey and alpha', 22, [7, 9], { keys: { KTXswizzle: 'rrrg' } }, [7, 7, 7, 9]],
    ['a normal of two channels', 16, [204, 128], {}, [204, 128, 229, 255]],
    ['16 bits', 91, [0, 0, 255, 255, 128, 128, 255, 255], {}, [0, 255, 128, 255]],
    ['halves', 97, [0, 0, 0, 0x3c, 0, 0x34, 0, 0x3c], {}, [0, 255, 64, 255]],
    ['floats', 106, Buffer.from(Float32Array.of(-1, 0.2, 7).buffer), {}, [0, 51, 255, 255]],
    ['premultiplied alpha', 43, [10, 20, 51, 51], { flags: 1 }, [50, 100, 255, 51]],
    ['zlib', 29, deflateSync(Buffer.from([1, 2, 3])), { scheme: 3, length: 3 }, [1, 2, 3, 255]],
    ['Zstandard', 29, zstdFrame([1, 2, 3]), { scheme: 2, length: 3 }, [1, 2, 3, 255]],
  ])('with %s', async (_, format, data, options, expected) => {
    expect([...(await pixelsOf(ktx2(format, 1, 1, data, options)))]).toEqual(expected);
  });

  test('refuses Zstandard data that goes on far past its picture', async () => {
    const runs = Array.from({ length: 100 }, (_, block) => [block === 99 ? 3 : 2, 0, 16, 7]).flat();
    const file = ktx2(29, 1, 1, [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, ...runs], { scheme: 2, length: 3 });
    await expect(pixelsOf(file)).rejects.toThrow(/too many blocks for 3 bytes/);
  });

  test.each([
    ['rd', [1, 2, 3, 4]],
    ['ru', [3, 4, 1, 2]],
    ['ld', [2, 1, 4, 3]],
    ['lu', [4, 3, 2, 1]],
  ])('in the orientation %s', async (KTXorientation, expected) => {
    const pixels = await pixelsOf(ktx2(9, 2, 2, [1, 2, 3, 4], { keys: { KTXorientation } }));
    expect([...pixels.filter((_, at) => at % 4 === 0)]).toEqual(expected);
  });

  test('with linear colours looks like the same colours in sRGB', async () => {
    const model = Buffer.from('newmtl a\nmap_Kd map\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n');
    const linear = [20, 60, 140];
    const images = [
      ktx2(23, 1, 1, linear, { transfer: 1 }),
      await pngOf(1, 1, [...linear.map((byte) => Math.round(toByte(byte / 255))), 255]),
    ];
    const [ours, twin] = await Promise.all(images.map((image) => pictureOf(model, {}, { resolve: () => image })));
    expect(largestGap(ours.pixels, twin.pixels)).toBeLessThanOrEqual(1);
  });

  test('names a format that it lacks', async () => {
    await expect(pixelsOf(ktx2(157, 4, 4, noise(16)))).rejects.toThrow(/VkFormat 157/);
  });
});
