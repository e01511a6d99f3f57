import { NinuaError } from './errors.js';

/**
 * The largest inputs that are accepted, each set well above what real models need. They hold for the whole process.
 *
 * @example
 * limits.triangles = 5_000_000;
 */
export const limits = {
  /** Bytes that a small model file may ask for. */
  modelMemory: 1_200_000_000,
  /** Work, in about nanoseconds but counted, that a small model file may ask for, to be loaded and drawn once. */
  modelWork: 6_000_000_000,
  /** A model with more bytes than this in its files may ask for more memory and work, in proportion. */
  budgetBytes: 2_000_000,
  /** Pixels along either side of a picture. */
  pictureSide: 16_384,
  /** Pixels in one picture. */
  picturePixels: 268_435_456,
  /** Pixels in all frames of one job. */
  outputPixels: 20_000_000_000,
  /** Pixels along either side of a texture or environment. */
  imageSide: 16_384,
  /** Pixels in all textures of one model, or in one environment. */
  imagePixels: 700_000_000,
  /** Bytes in one file, and in all image files of one model. */
  fileBytes: 2_000_000_000,
  /** Bytes that one model's archive, compressed geometry, sparse arrays and morph targets unpack to. */
  unpackedBytes: 2_000_000_000,
  /** How deep a file's nodes or XML elements nest. */
  nesting: 100_000,
  /** Spatial nodes in a scene, counting a shared one once for each path to it. */
  instances: 10_000_000,
  /** Triangles, lines and points in a frame, counting every instance. */
  triangles: 2_000_000_000,
  /** Gaussian splats in a file, and in a frame, counting every instance. */
  splats: 30_000_000,
  /** Blended triangles that touch one pixel. */
  blendedLayers: 16_384,
  /** Times that the edges of one polygon cross each other. */
  polygonCrossings: 1_000_000,
  /** Frames in a turntable or a clip. */
  frames: 100_000,
  /** Paths to a pixel of a traced picture. */
  samples: 65_536,
  /** Bounces of one path. */
  bounces: 1024,
  /** Tokens in one shader, and again in all that its macros make. */
  shaderTokens: 200_000,
  /** How deep a shader's expressions, statements and calls nest. */
  shaderNesting: 300,
  /** Numbers in a shader's uniforms, and in the arrays that it has at one time. */
  shaderValues: 65_536,
  /** Operations in a shader with every call written out. */
  shaderOperations: 250_000,
  /** Operations that a shader's loops do for one vertex or pixel. */
  shaderSteps: 500_000_000,
  /** Threads that draw one frame. */
  threads: 64,
  /** Calls of `renderModel` that work at one time. The others wait their turn. */
  concurrentJobs: 4,
  /** Heap bytes that the calls of `renderModel` at work may hold, leaving out the largest. Past it, they wait. */
  heapBudget: 1_000_000_000,
};
// A misspelt limit would otherwise protect nothing, in silence.
Object.seal(limits);

export type LimitName = keyof typeof limits;

export function limitExceeded(name: LimitName, problem: string): NinuaError {
  const advice = `raise it with --limit ${name}=N or limits.${name}`;
  return new NinuaError('LIMIT_EXCEEDED', `${problem}, over the "${name}" limit of ${limits[name]}; ${advice}`);
}

export function checkLimit(name: LimitName, value: number, what: string): void {
  if (!(value <= limits[name])) throw limitExceeded(name, `${what} is ${value}`);
}

/** Adds up amounts that share one limit. Call it before allocating each. */
export type Tally = (amount: number, what: string) => void;

export function tally(name: LimitName, total: string): Tally {
  let sum = 0;
  return (amount, what) => {
    sum += amount;
    checkLimit(name, sum, `with ${what}, ${total}`);
  };
}
