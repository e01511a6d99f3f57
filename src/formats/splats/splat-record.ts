/** Tells a `.splat` file, which has no signature, without importing its reader. */
import { dataViewOf } from '../../bytes.js';

/** In bytes. A record starts with its position. */
export const SPLAT_RECORD = { size: 32, scale: 12, color: 24, rotation: 28 };
const RECORDS_LOOKED_AT = 64;

/** Whether the first records all have scales that are not negative, and quaternions of about unit length. */
export function hasSplatRecords(bytes: Uint8Array): boolean {
  const [{ size, scale, rotation }, view] = [SPLAT_RECORD, dataViewOf(bytes)];
  if (bytes.length === 0 || bytes.length % size !== 0) return false;
  for (let at = 0; at < Math.min(bytes.length, size * RECORDS_LOOKED_AT); at += size) {
    const squares = bytes
      .subarray(at + rotation, at + size)
      .reduce((sum, byte) => sum + (byte - 128) * (byte - 128), 0);
    if (Math.abs(Math.sqrt(squares) - 128) > 4) return false;
    if (![0, 4, 8].every((axis) => view.getFloat32(at + scale + axis, true) >= 0)) return false;
  }
  return true;
}
