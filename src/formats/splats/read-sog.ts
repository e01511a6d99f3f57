/** PlayCanvas's SOG, versions 1 and 2: a `meta.json` and lossless images with a pixel for each splat, loose or zipped. */
import { located, messageOf, NinuaError } from '../../errors.js';
import { codecFor, readImageHeader } from '../../image/codecs/image-formats.js';
import { checkImageSize } from '../../image/size.js';
import { checkLimit } from '../../limits.js';
import { exp } from '../../math/elementary.js';
import { harmonicsUpTo } from '../../scene/geometry/splat-data.js';
import type { Reader } from '../formats.js';
import { type Json, parseJson } from '../gltf/json.js';
import { invalidFile, type LoadContext, quoted } from '../load-context.js';
import { byteTable, colorOfCoefficient, SplatArrays, sigmoid, writeSmallestThree } from './splat-arrays.js';

/** A row of the image of harmonics holds this many sets of them. */
const SETS_PER_ROW = 64;

interface Pixels {
  readonly width: number;
  readonly bytes: Uint8Array;
}

async function decode(file: Uint8Array, least: number, { budget }: LoadContext): Promise<Pixels> {
  const { width, height, work } = readImageHeader(file);
  checkImageSize(width, height);
  if (width * height < least) throw invalidFile(`it has ${width * height} pixels for ${least} splats`);
  budget.spend('image bytes', file.length);
  budget.spend('decoding', width * height * work);
  budget.spend('copied texels', 2 * width * height);
  const [decoder, bytes] = [await codecFor(file).load(file), new Uint8Array(4 * width * height)];
  try {
    decoder(file, {
      take: ({ pixels }, top = 0) => bytes.set(pixels, 4 * width * top),
      warn(text) {
        throw new Error(text);
      },
    });
  } catch (error) {
    throw invalidFile(`the image cannot be decoded (${messageOf(error)})`);
  }
  return { width, bytes };
}

/** One of an attribute's images, which must have `least` pixels. */
async function imageOf(attribute: Json, index: number, least: number, context: LoadContext): Promise<Pixels> {
  const name = attribute.get('files').at(index).text();
  try {
    return await decode(await context.files.read(name), least, context);
  } catch (error) {
    throw located(error, quoted(name));
  }
}

/** What the bytes of a channel stand for: version 2 has a codebook, and version 1 a range. */
function tableOf(
  attribute: Json,
  channel: number | undefined,
  activate = (value: number): number => value,
): Float32Array {
  const codebook = attribute.get('codebook');
  if (codebook.exists) return byteTable((byte) => activate(byte < codebook.length ? codebook.at(byte).number(0) : 0));
  const [low, high] = ['mins', 'maxs'].map((end) =>
    (channel === undefined ? attribute.get(end) : attribute.get(end).at(channel)).number(),
  );
  return byteTable((byte) => activate(low + ((high - low) * byte) / 255));
}

async function readHarmonics(rest: Json, count: number, context: LoadContext) {
  const [sets, labels] = [await imageOf(rest, 0, 0, context), await imageOf(rest, 1, count, context)];
  const degree = [1, 2, 3].find((each) => sets.width === SETS_PER_ROW * harmonicsUpTo(each));
  if (!degree) throw rest.error(`has an image ${sets.width} pixels wide, which fits no degree of harmonics`);
  return { degree, sets: sets.bytes, labels: labels.bytes, table: tableOf(rest, undefined) };
}

export const readSog: Reader = async (file, root, outer) => {
  const path = outer.archive?.paths.find((each) => /(?:^|\/)meta\.json$/i.test(each));
  const context = outer.archive && path ? { ...outer, files: outer.archive.filesBeside(path) } : outer;
  const meta = parseJson(outer.archive && path ? await outer.archive.read(path) : file, context.budget, 'SOG');
  const version = meta.get('version').count(1);
  if (version > 2) throw new NinuaError('UNSUPPORTED', `it is SOG version ${version}, and only 1 and 2 are read`);
  const [means, sizes, base] = ['means', 'scales', 'sh0'].map((name) => meta.get(name));
  const count = (version === 2 ? meta.get('count') : means.get('shape').at(0)).count();
  checkLimit('splats', count, 'the number of splats');
  const images: Uint8Array[] = [];
  for (const [attribute, index] of [
    [means, 0],
    [means, 1],
    [sizes, 0],
    [meta.get('quats'), 0],
    [base, 0],
  ] as const)
    images.push((await imageOf(attribute, index, count, context)).bytes);
  const [fine, coarse, extents, turns, tints] = images;
  const rest = meta.get('shN').exists ? await readHarmonics(meta.get('shN'), count, context) : undefined;

  const [low, high] = ['mins', 'maxs'].map((end) => [0, 1, 2].map((axis) => means.get(end).at(axis).number()));
  const scaleOf = [0, 1, 2].map((axis) => tableOf(sizes, axis, exp));
  const colorOf = [0, 1, 2].map((channel) => tableOf(base, channel, colorOfCoefficient));
  colorOf.push(version === 2 ? byteTable((byte) => byte / 255) : tableOf(base, 3, sigmoid));
  const arrays = await SplatArrays.create(root, count, rest?.degree ?? 0, context);
  const { coefficients } = arrays;
  await arrays.fill(({ positions, scales, rotations, colors, harmonics }, splat) => {
    const pixel = 4 * splat;
    for (let axis = 0; axis < 3; axis++) {
      // Positions are stored as sign(x) ln(1 + |x|).
      const logarithm =
        low[axis] + ((high[axis] - low[axis]) * (fine[pixel + axis] | (coarse[pixel + axis] << 8))) / 65535;
      positions[3 * splat + axis] = Math.sign(logarithm) * (exp(Math.min(Math.abs(logarithm), 89)) - 1);
      scales[3 * splat + axis] = scaleOf[axis][extents[pixel + axis]];
    }
    for (let channel = 0; channel < 4; channel++) colors[pixel + channel] = colorOf[channel][tints[pixel + channel]];
    const smallest = [0, 1, 2].map((part) => (turns[pixel + part] / 255 - 0.5) * Math.SQRT2);
    writeSmallestThree(rotations, splat, 3, turns[pixel + 3] & 3, smallest);
    if (!rest) return;
    const set = 4 * coefficients * (rest.labels[pixel] | (rest.labels[pixel + 1] << 8));
    if (set >= rest.sets.length) throw invalidFile(`splat ${splat} names harmonics that the file does not have`);
    for (let order = 0, at = 3 * coefficients * splat; order < coefficients; order++)
      for (let channel = 0; channel < 3; channel++) harmonics[at++] = rest.table[rest.sets[set + 4 * order + channel]];
  });
  return { up: '-y' };
};
