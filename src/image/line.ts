/** Bresenham's line algorithm (1965), started at the first visible column so that clipping changes no pixel. */

/** Whole numbers up to this keep every product below exact in a double. */
const EXACT_RANGE = 2 ** 25;

/** After `steps` along the major axis: the minor coordinate, and the error term as a fraction `error / limit`. */
function stateAfter(
  a0: number,
  b0: number,
  a1: number,
  b1: number,
  at: number,
): { minor: number; error: number; gain: number; limit: number } {
  const direction = Math.sign(b1 - b0);
  if (Math.max(Math.abs(a0), Math.abs(b0), Math.abs(a1), Math.abs(b1)) < EXACT_RANGE) {
    const [limit, gain] = [2 * (a1 - a0) || 1, 2 * Math.abs(b1 - b0)];
    const total = gain * (at - a0) + (a1 - a0);
    return { minor: b0 + direction * Math.floor(total / limit), error: total % limit, gain, limit };
  }
  const run = BigInt(a1) - BigInt(a0);
  const [limit, gain] = [2n * run || 1n, 2n * BigInt(direction) * (BigInt(b1) - BigInt(b0))];
  const total = gain * (BigInt(at) - BigInt(a0)) + run;
  // Beyond 2^50 pixels the terms are scaled down to fit doubles, which moves the line by under 2^-36 of a pixel.
  const shift = BigInt(Math.max(0, limit.toString(2).length - 52));
  const minor = Number(BigInt(b0) + BigInt(direction) * (total / limit));
  return { minor, error: Number((total % limit) >> shift), gain: Number(gain >> shift), limit: Number(limit >> shift) };
}

/**
 * Calls `plot` with the index of each pixel from one whole-numbered point to another, both included.
 * A pixel's index is `origin + x + y * rowStep`.
 */
export function traceLine(
  from: readonly number[],
  to: readonly number[],
  size: readonly [width: number, height: number],
  origin: number,
  rowStep: number,
  plot: (index: number) => void,
): void {
  const major = Math.abs(to[1] / 2 - from[1] / 2) > Math.abs(to[0] / 2 - from[0] / 2) ? 1 : 0;
  // Always walking the same way makes both directions round alike.
  const [start, end] = from[major] <= to[major] ? [from, to] : [to, from];
  const [a0, b0, a1, b1] = [start[major], start[1 - major], end[major], end[1 - major]];
  const [minorSize, direction] = [size[1 - major], Math.sign(b1 - b0)];
  const isBefore = (minor: number): boolean => (direction < 0 ? minor >= minorSize : minor < 0);

  const last = Math.min(a1, size[major] - 1);
  let first = Math.max(a0, 0);
  if (first > last) return;
  if (isBefore(b0)) {
    for (let high = last + 1; first < high; ) {
      const middle = (first + high) >> 1;
      if (isBefore(stateAfter(a0, b0, a1, b1, middle).minor)) first = middle + 1;
      else high = middle;
    }
  }

  let { minor, error, gain, limit } = stateAfter(a0, b0, a1, b1, first);
  const [majorStep, minorStep] = major === 0 ? [1, rowStep] : [rowStep, 1];
  for (let at = first; at <= last && minor >= 0 && minor < minorSize; at++) {
    plot(origin + at * majorStep + minor * minorStep);
    error += gain;
    if (error >= limit) {
      error -= limit;
      minor += direction;
    }
  }
}
