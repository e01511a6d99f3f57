/** The `.splat` format of antimatter15's viewer: 32 bytes for each splat, with no header and no harmonics. */
import { dataViewOf } from '../../bytes.js';
import type { Reader } from '../formats.js';
import { invalidFile } from '../load-context.js';
import { SplatArrays } from './splat-arrays.js';
import { SPLAT_RECORD } from './splat-record.js';

export const readSplat: Reader = async (bytes, root, context) => {
  const { size, scale, color, rotation } = SPLAT_RECORD;
  if (bytes.length % size !== 0)
    throw invalidFile(`byte ${bytes.length}: the file ends inside a splat, each of which has ${size} bytes`);
  const view = dataViewOf(bytes);
  const arrays = await SplatArrays.create(root, bytes.length / size, 0, context);
  await arrays.fill(({ positions, scales, rotations, colors }, splat) => {
    const at = splat * size;
    for (let axis = 0; axis < 3; axis++) {
      positions[3 * splat + axis] = view.getFloat32(at + 4 * axis, true);
      scales[3 * splat + axis] = view.getFloat32(at + scale + 4 * axis, true);
    }
    for (let part = 0; part < 4; part++) {
      colors[4 * splat + part] = bytes[at + color + part] / 255;
      // The file has w first.
      rotations[4 * splat + ((part + 3) & 3)] = bytes[at + rotation + part] / 128 - 1;
    }
  });
  return { up: '-y' };
};
