/** Panoramas of linear light, laid out as `Environment` takes them: +X in the middle and +Y at the top. */
import { type Matrix3, Spherical, Vector2, Vector3 } from 'three';

export interface Panorama {
  readonly width: number;
  readonly height: number;
  /** Three numbers to a pixel. */
  readonly pixels: Float32Array;
}

/** Writes the light along a direction to `target` at `at`. */
type Lookup = (x: number, y: number, z: number, target: Float32Array, at: number) => void;

/** A bilinear lookup, at a place from 0 to 1. */
function sample({ width, height, pixels }: Panorama, u: number, v: number, target: Float32Array, at: number): void {
  const x = Math.min(Math.max(u * width - 0.5, 0), width - 1);
  const y = Math.min(Math.max(v * height - 0.5, 0), height - 1);
  const [across, down] = [x - Math.floor(x), y - Math.floor(y)];
  const first = (Math.floor(y) * width + Math.floor(x)) * 3;
  const [right, below] = [across > 0 ? 3 : 0, down > 0 ? width * 3 : 0];
  for (let from = first; from < first + 3; from++) {
    const upper = pixels[from] + (pixels[from + right] - pixels[from]) * across;
    const lower = pixels[from + below] + (pixels[from + below + right] - pixels[from + below]) * across;
    target[at + from - first] = upper + (lower - upper) * down;
  }
}

const onCircle = (turns: number): Vector2 => new Vector2(1, 0).rotateAround(new Vector2(), 2 * Math.PI * turns);

function resample(width: number, lookup: Lookup): Panorama {
  const height = Math.ceil(width / 2);
  const columns = Array.from({ length: width }, (_, column) => onCircle((column + 0.5) / width - 0.5));
  const pixels = new Float32Array(width * height * 3);
  for (let row = 0, at = 0; row < height; row++) {
    const { x: up, y: radius } = onCircle((row + 0.5) / height / 2);
    for (const { x, y: z } of columns) {
      lookup(x * radius, up, z * radius, pixels, at);
      at += 3;
    }
  }
  return { width, height, pixels };
}

/** From OpenGL's six faces, in the order +X, -X, +Y, -Y, +Z, -Z. */
export function fromCube(faces: readonly Panorama[], width: number): Panorama {
  return resample(width, (x, y, z, target, at) => {
    const major = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
    const read = (face: number, s: number, t: number): void =>
      sample(faces[face], (s / major + 1) / 2, (t / major + 1) / 2, target, at);
    if (major === Math.abs(x)) read(x > 0 ? 0 : 1, x > 0 ? -z : z, -y);
    else if (major === Math.abs(y)) read(y > 0 ? 2 : 3, x, y > 0 ? z : -z);
    else read(z > 0 ? 4 : 5, z > 0 ? x : -x, -y);
  });
}

/** Shows along each direction what `source` has along `matrix` times that direction. */
export function turned(source: Panorama, matrix: Matrix3): Panorama {
  const [direction, angles] = [new Vector3(), new Spherical()];
  return resample(source.width, (x, y, z, target, at) => {
    const { phi, theta } = angles.setFromVector3(direction.set(x, y, z).applyMatrix3(matrix));
    sample(source, (1.75 - theta / (2 * Math.PI)) % 1, phi / Math.PI, target, at);
  });
}

/** A running mean over `count` pixels that are `step` numbers apart. They wrap round, or else the last ones repeat. */
function boxBlur(
  pixels: Float32Array,
  first: number,
  step: number,
  count: number,
  radius: number,
  wraps: boolean,
): void {
  const line = new Float32Array(count + 2 * radius + 1);
  for (let at = 0; at < line.length; at++) {
    const index = wraps ? (at - radius + count) % count : Math.min(Math.max(at - radius, 0), count - 1);
    line[at] = pixels[first + index * step];
  }
  let sum = line.subarray(0, 2 * radius + 1).reduce((a, b) => a + b);
  for (let index = 0; index < count; index++) {
    pixels[first + index * step] = Math.max(sum, 0) / (2 * radius + 1);
    sum += line[index + 2 * radius + 1] - line[index];
  }
}

/** Two box blurs along each axis come close to a Gaussian of `sigma` radians. It works in place. */
export function blurred(panorama: Panorama, sigma: number): Panorama {
  const { width, height, pixels } = panorama;
  // A box of radius r has a variance of about r * r / 3.
  const radius = ((sigma * height) / Math.PI) * Math.sqrt(1.5);
  for (let round = 0; round < 2 && radius >= 0.5; round++) {
    for (let first = 0; first < width * 3; first++)
      boxBlur(pixels, first, width * 3, height, Math.round(radius), false);
    for (let line = 0; line < height * 3; line++) {
      const row = Math.floor(line / 3);
      // Rows near the poles are short circles, where an angle takes more pixels.
      const across = Math.min(Math.round(radius / onCircle((row + 0.5) / height / 2).y), (width - 1) >> 1);
      boxBlur(pixels, row * width * 3 + (line % 3), 3, width, across, true);
    }
  }
  return panorama;
}
