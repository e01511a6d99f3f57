/** Splats in a PLY file: as the training code of Kerbl et al. saves them, or in PlayCanvas's compressed form. */
import { exp } from '../../math/elementary.js';
import { harmonicsUpTo } from '../../scene/geometry/splat-data.js';
import type { Group } from '../../scene/nodes/group.js';
import { invalidFile, type LoadContext } from '../load-context.js';
import type { Body } from '../ply/body.js';
import type { Table } from '../ply/table.js';
import { byteTable, colorOfCoefficient, SplatArrays, sigmoid, writeSmallestThree } from './splat-arrays.js';

/** The splats that share one row of bounds in the compressed form. */
const CHUNK_SPLATS = 256;

const numbered = (prefix: string, numbers: readonly number[]): string[] => numbers.map((number) => prefix + number);

function degreeOf(table: Table | undefined): number {
  const count = table?.element.properties.filter(({ name }) => name.startsWith('f_rest_')).length ?? 0;
  const degree = Math.sqrt(count / 3 + 1) - 1;
  if (Number.isInteger(degree)) return degree;
  throw invalidFile(`the header gives ${count} f_rest properties, and harmonics need 9, 24 or 45`);
}

/** The file has all of red's coefficients first. These are their names as RGB triples. */
function harmonicNames(degree: number, kept: number): string[] {
  const numbers = Array.from({ length: 3 * kept }, (_, at) => (at % 3) * harmonicsUpTo(degree) + Math.floor(at / 3));
  return numbered('f_rest_', numbers);
}

function missing(table: Table | undefined, names: readonly string[]): never {
  throw invalidFile(`the header gives its splats no ${names.filter((name) => !table?.has(name)).join(', ')}`);
}

async function readStandard(body: Body, table: Table, root: Group, context: LoadContext): Promise<void> {
  const degree = degreeOf(table);
  const arrays = await SplatArrays.create(root, table.element.count, degree, context);
  const hasBytes = !table.has('f_dc_0') && table.has('red');
  const names = {
    positions: ['x', 'y', 'z'],
    scales: numbered('scale_', [0, 1, 2]),
    rotations: numbered('rot_', [1, 2, 3, 0]),
    colors: [...(hasBytes ? ['red', 'green', 'blue'] : numbered('f_dc_', [0, 1, 2])), 'opacity'],
    harmonics: harmonicNames(degree, arrays.coefficients),
  };
  // 2D Gaussians (Huang et al., 2024) are discs, and have no third scale.
  const required = Object.values(names).flatMap((list) => list.filter((name) => name !== 'scale_2'));
  if (!required.every((name) => table.has(name))) missing(table, required);
  const axes = table.has('scale_2') ? 3 : 2;
  for (const array of Object.keys(names) as (keyof typeof names)[])
    table.readInto(names[array], () => arrays.views()[array]);
  await body.read(context);
  await arrays.fill(({ scales, colors }, splat) => {
    for (let part = 0; part < 3; part++) {
      scales[3 * splat + part] = part < axes ? exp(scales[3 * splat + part]) : 0;
      const stored = colors[4 * splat + part];
      colors[4 * splat + part] = hasBytes ? stored / 255 : colorOfCoefficient(stored);
    }
    colors[4 * splat + 3] = sigmoid(colors[4 * splat + 3]);
  });
}

/** One of the fields of 11, 10 and 11 bits, from 0 to 1. */
function fieldOf(word: number, axis: number): number {
  return axis === 0 ? (word >>> 21) / 2047 : axis === 1 ? ((word >>> 11) & 1023) / 1023 : (word & 2047) / 2047;
}

async function readCompressed(body: Body, table: Table, root: Group, context: LoadContext): Promise<void> {
  const { count } = table.element;
  const [chunks, rest] = [body.table('chunk'), body.table('sh')];
  if (!chunks || chunks.element.count * CHUNK_SPLATS < count)
    throw invalidFile(`the header gives too few chunks for ${count} splats`);
  if (rest && rest.element.count !== count)
    throw invalidFile(`the header gives harmonics for ${rest.element.count} of its ${count} splats`);
  const columns = (from: Table, names: readonly string[]): ArrayLike<number> =>
    from.scalars([names.join(' ')])?.values ?? missing(from, names);
  const boundsOf = (parts: readonly string[]): ArrayLike<number> =>
    columns(
      chunks,
      ['min_', 'max_'].flatMap((end) => parts.map((part) => end + part)),
    );
  const [places, sizes] = [boundsOf(['x', 'y', 'z']), boundsOf(['scale_x', 'scale_y', 'scale_z'])];
  const tints = chunks.has('min_r') ? boundsOf(['r', 'g', 'b']) : undefined;
  const words = columns(table, ['packed_position', 'packed_scale', 'packed_color', 'packed_rotation']);
  const degree = degreeOf(rest);
  const arrays = await SplatArrays.create(root, count, degree, context);
  const names = harmonicNames(degree, arrays.coefficients);
  if (!names.every((name) => rest?.has(name))) missing(rest, names);
  rest?.readInto(names, () => arrays.views().harmonics);
  await body.read(context);

  const harmonicOf = byteTable((byte) => (byte === 0 ? -4 : byte === 255 ? 4 : (byte + 0.5) / 32 - 4));
  const between = (bounds: ArrayLike<number>, at: number, share: number): number =>
    bounds[at] + (bounds[at + 3] - bounds[at]) * share;
  await arrays.fill(({ positions, scales, rotations, colors, harmonics }, splat) => {
    const [chunk, color, rotation] = [6 * Math.floor(splat / CHUNK_SPLATS), words[4 * splat + 2], words[4 * splat + 3]];
    for (let axis = 0; axis < 3; axis++) {
      positions[3 * splat + axis] = between(places, chunk + axis, fieldOf(words[4 * splat], axis));
      scales[3 * splat + axis] = exp(between(sizes, chunk + axis, fieldOf(words[4 * splat + 1], axis)));
      const share = ((color >>> (24 - 8 * axis)) & 255) / 255;
      colors[4 * splat + axis] = tints ? between(tints, chunk + axis, share) : share;
    }
    colors[4 * splat + 3] = (color & 255) / 255;
    const smallest = [20, 10, 0].map((shift) => (((rotation >>> shift) & 1023) / 1023 - 0.5) * Math.SQRT2);
    writeSmallestThree(rotations, splat, 3, rotation >>> 30, smallest);
    for (let at = splat * names.length; at < (splat + 1) * names.length; at++)
      harmonics[at] = harmonicOf[harmonics[at] & 255];
  });
}

export function readSplatPly(body: Body, vertices: Table, root: Group, context: LoadContext): Promise<void> {
  return (vertices.has('packed_position') ? readCompressed : readStandard)(body, vertices, root, context);
}
