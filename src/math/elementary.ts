/**
 * `Math.sin`, `Math.pow` and their kin may differ in the last bit between engines. These use only the operations
 * that IEEE 754 fixes, so they may reach pixels. Each is a Taylor series after an exact range reduction.
 */

const RADIANS = Math.PI / 180;

/** The sine and cosine of an angle in degrees; exact at multiples of 90. */
export function sinCos(degrees: number): [sin: number, cos: number] {
  const quarters = Math.round(degrees / 90);
  const x = (degrees - quarters * 90) * RADIANS;
  let sin = 1;
  let cos = 1;
  for (let n = 16; n > 0 && x !== 0; n -= 2) {
    sin = 1 - (sin * x * x) / (n * (n + 1));
    cos = 1 - (cos * x * x) / (n * (n - 1));
  }
  sin *= x;
  const quadrant = ((quarters % 4) + 4) % 4;
  if (quadrant === 0) return [sin, cos];
  if (quadrant === 1) return [cos, 0 - sin];
  return quadrant === 2 ? [0 - sin, -cos] : [-cos, sin];
}

export function tan(degrees: number): number {
  const [sin, cos] = sinCos(degrees);
  return sin / cos;
}

/** In degrees, from -180 to 180. */
export function atan2(y: number, x: number): number {
  const [sizeX, sizeY] = [Math.abs(x), Math.abs(y)];
  let ratio = sizeY === 0 ? 0 : Math.min(sizeX, sizeY) / Math.max(sizeX, sizeY);
  // Halve the angle twice, to under 12 degrees.
  for (let round = 0; round < 2; round++) ratio /= 1 + Math.sqrt(1 + ratio * ratio);
  let series = 0;
  for (let n = 23; n > 0; n -= 2) series = 1 / n - series * ratio * ratio;
  const octant = (4 * ratio * series) / RADIANS;
  const quadrant = sizeY > sizeX ? 90 - octant : octant;
  const half = x < 0 ? 180 - quadrant : quadrant;
  return y < 0 ? -half : half;
}

export function degreesOf(radians: number): number {
  return radians / RADIANS;
}

/** For finite `x` above zero. */
export function log(x: number): number {
  let mantissa = x;
  let exponent = 0;
  for (; mantissa > Math.SQRT2; exponent++) mantissa /= 2;
  for (; mantissa < Math.SQRT1_2; exponent--) mantissa *= 2;
  const z = (mantissa - 1) / (mantissa + 1);
  let series = 0;
  for (let n = 23; n > 0; n -= 2) series = 1 / n + series * z * z;
  return 2 * z * series + exponent * Math.LN2;
}

export function exp(x: number): number {
  const bounded = Math.min(Math.max(x, -750), 750);
  const exponent = Math.round(bounded / Math.LN2);
  const rest = bounded - exponent * Math.LN2;
  let result = 1;
  for (let n = 14; n > 0; n--) result = 1 + (result * rest) / n;
  for (let n = Math.abs(exponent); n > 0; n--) result *= exponent > 0 ? 2 : 0.5;
  return result;
}

/** For finite `base` of at least zero. */
export function pow(base: number, exponent: number): number {
  return base > 0 ? exp(log(base) * exponent) : 0;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
