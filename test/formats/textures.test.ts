import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inspectModel, loadTexture, NinuaError } from 'ninua';
import sharp from 'sharp';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../bench/support/places.js';
import { folderWith } from '../support/command.js';
import { bytesOf, pngOf } from '../support/models.js';
import { describeIf } from '../support/needs.js';
import { testScene } from '../support/pictures.js';

const [WIDTH, HEIGHT] = [13, 6];
const PIXELS = Array.from({ length: WIDTH * HEIGHT }, (_, at) =>
  at % 13 < 6 ? [255, 0, 0, 255] : [at * 3, 255 - at, at % 2 ? 0 : 200, 40 + at],
).flat();
const PNG = await pngOf(WIDTH, HEIGHT, PIXELS);
const pixelsOf = async (bytes) => [...(await loadTexture(testScene(), bytes)).image.read()];

describeIf(findProgram('convert'), 'ImageMagick')('images that ImageMagick writes', () => {
  const convert = (input, ...words) => execFileSync('convert', words, { input });

  test.each([
    'TGA -orient top-left',
    'TGA -orient top-left -compress RLE',
    'TGA -orient top-left -alpha off',
    'TGA -orient top-left -alpha off -type Palette',
    'TGA -orient top-left -alpha off -type Grayscale -compress RLE',
    'BMP',
    'BMP2 -alpha off',
    'BMP3 -alpha off',
    'BMP3 -alpha off -type Palette -compress RLE',
    'BMP3 -alpha off -colors 16 -compress None',
    'BMP3 -alpha off -monochrome',
    'BMP -alpha off -define bmp:subtype=RGB565',
    'BMP -alpha off -define bmp:subtype=RGB555',
  ])('%s decodes as it does there, and is refused at every truncation', async (recipe) => {
    const [format, ...options] = recipe.split(' ');
    const bytes = convert(PNG, 'png:-', ...options, `${format}:-`);
    const expected = convert(bytes, `${format.slice(0, 3)}:-`, '-depth', '8', 'rgba:-');
    const gaps = (await pixelsOf(bytes)).map((byte, at) => Math.abs(byte - expected[at]));
    expect(Math.max(...gaps)).toBeLessThanOrEqual(recipe.includes('RGB5') ? 1 : 0);
    // The last bytes may be padding or a footer.
    for (let length = 0; length < bytes.length - 30; length += 3)
      await expect(pixelsOf(bytes.subarray(0, length))).rejects.toBeInstanceOf(NinuaError);
  });
});

test('a TGA starts at the corner that it names, and its blank alpha is opaque', async () => {
  const tga = (flags) =>
    Buffer.from([
      0,
      0,
      2,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      2,
      0,
      2,
      0,
      32,
      flags,
      ...[1, 2, 3, 4].flatMap((red) => [0, 0, red, 0]),
    ]);
  for (const [flags, reds] of [
    [0, [3, 4, 1, 2]],
    [0x10, [4, 3, 2, 1]],
    [0x28, [1, 2, 3, 4]],
  ] as const)
    expect(await pixelsOf(tga(flags))).toEqual(reds.flatMap((red) => [red, 0, 0, 255]));
});

describe('texture names', () => {
  const objUsing = (library) => `mtllib ${library}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n`;
  const filesFor = (reference, library = 'a.mtl') => ({
    'model/a.obj': objUsing(library),
    [`model/${library.replace('\\', '/')}`]: `newmtl a\nmap_Kd ${reference}\n`,
  });
  const inspect = (files, options?) => inspectModel(join(folderWith(files), 'model/a.obj'), options);

  test.each([
    ['.\\Maps\\\\Wood.PNG', 'maps/wood.png'],
    ['C:\\Users\\Me\\Desktop\\My Chair\\maps\\wood.png', 'maps/wood.png'],
    ['/Users/me/chair/wood.png', 'wood.png'],
    ['\\\\server\\share\\wood.png', 'wood.png'],
    ['..\\..\\wood.png', 'Textures/wood.png'],
    ['"caf\u00e9 50%.png"', 'cafe\u0301 50%.png'],
    ['wood #2.png', 'wood #2.png'],
  ])('%s finds %s', async (reference, path) => {
    expect(await inspect({ ...filesFor(reference), [`model/${path}`]: PNG })).toMatchObject({
      images: 1,
      warnings: [],
    });
  });

  test.each([
    ['wood.png', 'mats/wood.png'],
    ['wood.png', 'wood.png'],
    ['../maps/wood.png', 'maps/wood.png'],
    ['D:\\art\\wood.png', 'mats/wood.png'],
  ])('%s in a library in a folder finds %s, on disk and through a resolver', async (reference, path) => {
    const files = { ...filesFor(reference, 'mats\\a.mtl'), [`model/${path}`]: PNG };
    expect(await inspect(files)).toMatchObject({ images: 1, warnings: [] });
    const resolve = (name) => files[`model/${name}`] && bytesOf(files[`model/${name}`]);
    expect(await inspectModel(bytesOf(files['model/a.obj']), { resolve })).toMatchObject({ images: 1, warnings: [] });
  });

  test('a WebP is read whatever it is named', async () => {
    expect(
      await inspect({ ...filesFor('wood.tga'), 'model/wood.tga': await sharp(PNG).webp().toBuffer() }),
    ).toMatchObject({ images: 1, warnings: [] });
  });

  test('nothing outside the folder is read, by path or link, until root allows it', async () => {
    const folder = folderWith({ ...filesFor('../wood.png\nmap_Ks link.png'), 'wood.png': PNG });
    symlinkSync(join(folder, 'wood.png'), join(folder, 'model/link.png'));
    const outside = expect.stringContaining("outside the model's folder");
    expect(await inspectModel(join(folder, 'model/a.obj'))).toMatchObject({ images: 0, warnings: [outside, outside] });
    expect(await inspectModel(join(folder, 'model/a.obj'), { root: folder })).toMatchObject({
      images: 2,
      warnings: [],
    });
  });

  test("a URL's side files come only from under its folder", async () => {
    const files = {
      ...filesFor('C:\\art\\my wood.png\nmap_Ks ../other.png'),
      'model/my wood.png': PNG,
      'other.png': PNG,
    };
    const asked: string[] = [];
    const server = createServer(({ url }, response) => {
      const file = files[decodeURIComponent(url.slice(1))];
      asked.push(url);
      response.writeHead(file ? 200 : 404, { connection: 'close' }).end(file);
    });
    await new Promise<void>((ready) => server.listen(0, '127.0.0.1', ready));
    onTestFinished(() => void server.close());
    const info = await inspectModel(new URL(`http://127.0.0.1:${server.address().port}/model/a.obj`));
    expect(info).toMatchObject({ images: 1, warnings: [expect.stringContaining('other.png')] });
    expect(asked.filter((path) => !path.startsWith('/model/'))).toEqual([]);
  });
});
