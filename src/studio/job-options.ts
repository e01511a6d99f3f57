import {
  between,
  type Check,
  type Checked,
  checkOptions,
  fieldOfView,
  flag,
  nonNegative,
  numbers,
  oneOf,
  positive,
  positiveCount,
  reject,
  text,
} from '../checks.js';
import { NinuaError } from '../errors.js';
import { type Choice, checkChoice } from '../formats/choice.js';
import { checkSource, type Source } from '../formats/files/source.js';
import { MODEL_CHECKS, type ModelOptions } from '../formats/load-model.js';
import type { PassName } from '../frame/data-passes.js';
import { PICTURE_CHECKS, type PictureOptions, passNames } from '../frame/picture-options.js';
import { IMAGE_FORMATS } from '../image/encode.js';
import { checkFrames, checkPictureSize } from '../image/size.js';
import type { Vector3 } from '../math/vector.js';
import { extname } from '../runtime/file-system.js';
import { vector } from '../scene/nodes/object-3d.js';
import { PATH_CHECKS, type PathOptions, sampleCount } from '../trace/trace-options.js';

import { cellSize, SHEET_VIEWS, VIEWS, type ViewName } from './views.js';

const OUTPUT_FORMATS = [...IMAGE_FORMATS, 'gif', 'hdr'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

/** Plain JSON data, so that a job can go on a queue. Each command-line flag is one of these. */
export interface RenderModelOptions extends PictureOptions, PathOptions, ModelOptions {
  /** A path to write to. Other files of the job are named after it. Without it, nothing is written. */
  output?: string;
  /** The default follows `output`'s extension, or else is PNG. */
  format?: OutputFormat;
  /** For JPEG and WebP, from 1 to 100. */
  quality?: number;
  /** The default is 1024, or the other side if only that is given. */
  width?: number;
  height?: number;
  /** Both sides at once: `'800x600'` or `[800, 600]`. */
  size?: string | readonly [width: number, height: number];
  eye?: Vector3;
  /** The default is the middle of the model. */
  target?: Vector3;
  /** Degrees round from +Z and down from +Y, and the distance from the target, which is fitted if left out. */
  orbit?: readonly [theta: number, phi: number, radius?: number];
  /** A named direction. A sheet takes several. */
  view?: ViewName | readonly ViewName[];
  /** Vertical, in degrees. The default is 45. */
  fov?: number;
  ortho?: boolean;
  /** Several views in one picture, all at one scale. */
  sheet?: boolean;
  /** The number of frames in one turn of the model. */
  turntable?: number;
  /** One of the file's own cameras, by name or index. */
  camera?: Choice;
  /** One of the file's animations, by name or index. Without `time`, the job makes a frame of it every `1 / fps` seconds. */
  animation?: Choice;
  /** Seconds into the animation, or into the first if none is named. */
  time?: number;
  /** Frames a second, of an animation and in a GIF. The default is 25. */
  fps?: number;
  /** A Radiance .hdr file, in place of the studio light. */
  env?: Source;
  /** The model's lights cast shadows. If it has none, a key light is added. */
  shadows?: boolean;
  /** A soft contact shadow under the model. */
  ground?: boolean;
  /** A density for exponential fog, or `[near, far]` for linear. Its colour is the background's, or white. */
  fog?: number | readonly [near: number, far: number];
  /** Data to return, and write, beside the picture. */
  pass?: PassName | readonly PassName[];
  /** Path-traces the picture with this many samples to a pixel. The `hdr` format needs it. */
  trace?: number;
  /** The diameter of the lens in metres, for depth of field in a traced picture. */
  aperture?: number;
  /** The depth in metres that is sharp. The default is the target's, or that of what is in the middle of the picture. */
  focus?: number;
  /** Returns how long each stage took. */
  timings?: boolean;
  /** Makes any warning an error. */
  strict?: boolean;
  /** Seconds after which the job fails with `TIMEOUT`. Waiting for its first turn does not count. */
  timeout?: number;
}

const size: Check<[number, number]> = (value, name) => {
  if (typeof value !== 'string') return numbers<[number, number]>(2)(value, name);
  const [, width, height = width] =
    /^\s*(\d+)\s*(?:[x×*,]\s*(\d+)\s*)?$/i.exec(value) ?? reject(name, 'like 800x600', value);
  return [Number(width), Number(height)];
};

const orbit: Check<number[]> = (value, name) => {
  const checked = numbers<number[]>(2, 3)(value, name);
  nonNegative(checked[2] ?? 0, "the orbit's radius");
  return checked;
};

const fog: Check<number | [number, number]> = (value, name) => {
  if (typeof value === 'number') return nonNegative(value, name);
  const [near, far] = numbers<[number, number]>(2)(value, name);
  return far > near ? [near, far] : reject(name, 'a near distance and then a farther one', value);
};

const viewName = oneOf(...(Object.keys(VIEWS) as ViewName[]));
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

const CHECKS = {
  ...PICTURE_CHECKS,
  ...MODEL_CHECKS,
  output: text,
  format: oneOf(...OUTPUT_FORMATS),
  quality: between(1, 100),
  width: positiveCount,
  height: positiveCount,
  size,
  eye: vector,
  target: vector,
  orbit,
  view: (value: unknown, name: string) => listOf(value).map((item) => viewName(item, name)),
  fov: fieldOfView,
  ortho: flag,
  sheet: flag,
  turntable: positiveCount,
  camera: checkChoice,
  animation: checkChoice,
  time: nonNegative,
  fps: between(0.01, 1000),
  env: checkSource,
  shadows: flag,
  ground: flag,
  fog,
  pass: (value: unknown, name: string) => passNames(listOf(value), name),
  trace: sampleCount,
  ...PATH_CHECKS,
  aperture: nonNegative,
  focus: positive,
  timings: flag,
  strict: flag,
  // Timers take no delay longer than 2^31 milliseconds.
  timeout: between(0.001, 2_000_000),
};

const EXTENSIONS: Record<string, OutputFormat> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.webp': 'webp',
  '.gif': 'gif',
  '.hdr': 'hdr',
};

/** Undefined if the path has no image format's extension. */
export function formatNamedBy(path: string): OutputFormat | undefined {
  return EXTENSIONS[extname(path).toLowerCase()];
}

function conflict(problem: string): NinuaError {
  return new NinuaError('INVALID_ARGUMENT', problem);
}

function formatOf(output: string | undefined, format: OutputFormat | undefined): OutputFormat {
  const named = formatNamedBy(output ?? '');
  if (output === '') reject('output', 'a path', output);
  if (output && !named && !format && extname(output))
    reject('output', `named ${Object.keys(EXTENSIONS).join(', ')}`, output);
  if (named && format && named !== format)
    throw conflict(`the format is ${format}, but the output is named like a ${named} file`);
  return format ?? named ?? 'png';
}

function checkTracing(given: Checked<typeof CHECKS>, format: OutputFormat): void {
  if (given.trace === undefined) {
    const needy = (['bounces', 'denoise', 'seconds', 'aperture', 'focus'] as const).find(
      (name) => given[name] !== undefined,
    );
    if (needy || format === 'hdr')
      throw conflict(`${needy ?? 'the hdr format'} is for traced pictures; give trace too`);
    return;
  }
  if (given.samples) throw conflict('trace is itself the number of samples; leave samples out');
  if (given.style && given.style !== 'shaded') throw conflict(`the ${given.style} style cannot be traced`);
  if (given.focus && given.aperture === undefined) throw conflict('focus needs an aperture');
}

export type JobSettings = ReturnType<typeof jobSettings>;

/** Checks options before any file is read, and fills in the defaults that depend on others. */
export function jobSettings(options: RenderModelOptions) {
  const given = checkOptions(options, CHECKS);
  const directions = (['eye', 'orbit', 'view', 'camera'] as const).filter((name) => given[name] !== undefined);
  if (directions.length > 1)
    throw conflict(`${directions.join(' and ')} both set the camera's direction; give only one`);
  if (given.size && (given.width || given.height)) throw conflict('give size, or width and height, not both');
  const sheet = given.sheet || (given.view?.length ?? 0) > 1;
  const overridden = (['target', 'fov', 'ortho', 'sheet', 'turntable'] as const).find((name) => given[name]);
  if (given.camera !== undefined && overridden)
    throw conflict(`a file's own camera cannot be combined with ${overridden}`);
  if (sheet && (given.eye || given.orbit)) throw conflict('a sheet takes named views, not eye or orbit');
  const [width, height] = given.size ?? [given.width ?? given.height ?? 1024, given.height ?? given.width ?? 1024];
  checkPictureSize(width, height);
  checkFrames({ width, height }, given.turntable ?? 1);
  const views = given.view?.length ? given.view : sheet ? SHEET_VIEWS : [];
  const cell = cellSize({ width, height }, Math.max(1, views.length));
  if (cell.width * cell.height === 0) throw conflict(`${width}x${height} is too small for ${views.length} views`);
  const [format, fps] = [formatOf(given.output, given.format), given.fps ?? 25];
  checkTracing(given, format);
  // Viewers slow any shorter delay down to a tenth of a second.
  if (format === 'gif' && fps > 50) reject("a GIF's fps", 'at most 50', fps);
  return { ...given, width, height, views, cell, format, fps };
}

/** The options of `settings` that `checks` names. */
export function subset<Checks extends object>(
  settings: JobSettings,
  checks: Checks,
): Pick<JobSettings, keyof Checks & keyof JobSettings> {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name in checks)) as never;
}
