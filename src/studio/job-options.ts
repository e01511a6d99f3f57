/** The options of `renderModel`, which are also the flags of `ninua render`. */

import {
  between,
  type Check,
  count,
  fieldOfView,
  finite,
  flag,
  nonNegative,
  numbers,
  oneOf,
  positive,
  positiveCount,
  reject,
  text,
} from '../checks.js';
import { type Choice, checkChoice } from '../formats/choice.js';
import { checkSource, type Source } from '../formats/files/source.js';
import { MODEL_OPTIONS, type ModelOptions } from '../formats/model-options.js';
import { PASS_NAMES } from '../frame/data-passes.js';
import type { OptionTable } from '../frame/option-table.js';
import { PICTURE_OPTIONS, type PictureOptions } from '../frame/picture-options.js';
import { IMAGE_FORMATS } from '../image/encode.js';
import { type ColorInput, linearColor } from '../math/color.js';
import type { Vector3 } from '../math/vector.js';
import { vector } from '../scene/nodes/object-3d.js';
import { PATH_OPTIONS, type PathOptions, sampleCount } from '../trace/trace-options.js';
import { type Annotation, checkAnnotations } from './annotations/annotate-option.js';
import type { Transforms } from './cameras/transforms.js';
import { VIEWS, type ViewName } from './cameras/views.js';
import { checkJobLimits, type JobLimits } from './job-limits.js';
import { checkSections, type Section } from './sections/section-option.js';

const OUTPUT_FORMATS = [...IMAGE_FORMATS, 'gif', 'hdr'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

const JOB_PASSES = [...PASS_NAMES, 'depth16', 'camera'] as const;
/** A frame's passes, depth as a 16-bit PNG, and the cameras as a `transforms.json`. */
export type JobPass = (typeof JOB_PASSES)[number];

/** Plain JSON data, so that a job can go on a queue. Each command-line flag is one of these. */
export interface RenderModelOptions extends PictureOptions, PathOptions, ModelOptions {
  /** A path to write to. Other files of the job are named after it. Without it, nothing is written. */
  output?: string;
  /** The default follows `output`'s extension, or else is PNG. */
  format?: OutputFormat | 'jpg';
  /** For JPEG and WebP, from 1 to 100. */
  quality?: number;
  /** The default is 1024, or the other side if only that is given. */
  width?: number;
  height?: number;
  /** Both sides at once: `'800x600'`, `[800, 600]`, or one number for a square. */
  size?: number | string | readonly [width: number, height: number];
  eye?: Vector3;
  /** The default is the middle of the model. */
  target?: Vector3;
  /** Degrees round from +Z and down from +Y, and the distance from the target, which is fitted if left out. */
  orbit?: readonly [theta: number, phi: number, radius?: number];
  /** A named direction. A sheet takes several. */
  view?: ViewName | readonly ViewName[];
  /** Vertical, in degrees. The default is 30, or 45 for a camera that `eye` or a radius places. */
  fov?: number;
  ortho?: boolean;
  /** The border around a fitted model, on each side, in percent of the picture. The default is 6, or 0 with `trim`. */
  margin?: number;
  /** Takes `render`'s fast defaults for `samples`, `occlusion` and `anisotropicFiltering`. */
  draft?: boolean;
  /** Crops the picture to its content. All frames of a job are cropped alike. */
  trim?: boolean;
  /** Several views in one picture, all at one scale. With a turntable or a clip, its frames as one sprite sheet. */
  sheet?: boolean;
  /** Writes the frames of a WebP as numbered stills, not as one animation. */
  numbered?: boolean;
  /** The number of frames in one turn of the model. */
  turntable?: number;
  /** A calibrated lens in place of `fov`, as OpenCV states it: in pixels, with the middle of the first at 0, 0. */
  intrinsics?: readonly [fx: number, fy: number, cx: number, cy: number];
  /** A frame for each of this many views spread round the model, or for each camera of a `transforms.json`: its path or contents. */
  poses?: number | string | Partial<Transforms>;
  /** The axis that points up in the world of that file. The default is `'y'`, as ninua writes them. */
  posesUp?: 'y' | 'z';
  /** The lowest and highest degrees above the horizon that spread poses take. The default is `[-90, 90]`. */
  elevation?: readonly [low: number, high: number];
  /** How far spread poses are from the target. The default fits the model in all of them. */
  distance?: number;
  /** Moves each spread pose at random by up to this many degrees. The default is 0, or half their spacing with a `seed`. */
  jitter?: number;
  seed?: number;
  /** One of the file's own cameras, by name or index. */
  camera?: Choice;
  /** One of the file's animations, by name or index. Without `time`, the job makes a frame of it every `1 / fps` seconds. */
  animation?: Choice;
  /** Seconds into the animation, or into the first if none is named. */
  time?: number;
  /** Frames a second, of a clip and in an animated file. The default is 25. */
  fps?: number;
  /** A Radiance .hdr or OpenEXR file, in place of the studio light. */
  env?: Source;
  /** Turns the environment or the studio light about +Y, in degrees. */
  envRotation?: number;
  /** Multiplies the light of the environment or the studio. At 0, only the model's own lights are left. */
  envIntensity?: number;
  /** Paints the whole model in one colour, in place of its own materials. */
  color?: ColorInput;
  /** The model's lights cast shadows. If it has none, a key light is added. */
  shadows?: boolean;
  /** A soft contact shadow under the model. */
  ground?: boolean;
  /** A density for exponential fog, or `[near, far]` for linear. Its colour is the background's, or white. */
  fog?: number | readonly [near: number, far: number];
  /** Cuts the model across an axis of its file, such as `'x'` or `'z=12.5'`, and removes the side that faces the camera. */
  section?: Section | readonly Section[];
  /** Names each view, and draws the file's axes, the overall sizes or a floor grid. */
  annotate?: Annotation | readonly Annotation[];
  /** Data to return, and write, beside the picture. */
  pass?: JobPass | readonly JobPass[];
  /** False leaves out the PNG that shows each `.npy` pass to people. */
  previews?: boolean;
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
  /** Seconds after which the job fails with `TIMEOUT`. Waiting for other jobs does not count. */
  timeout?: number;
  /** Other limits for this call alone. Not in a page. */
  limits?: JobLimits;
}

const size: Check<[number, number]> = (value, name) => {
  if (typeof value === 'number') return [positiveCount(value, name), value];
  if (typeof value !== 'string') return numbers<[number, number]>(2)(value, name);
  const [, width, height = width] =
    /^\s*(\d+)\s*(?:[x\u00d7*,]\s*(\d+)\s*)?$/i.exec(value) ?? reject(name, 'like 800x600', value);
  return [Number(width), Number(height)];
};

const orbit: Check<[number, number, number?]> = (value, name) => {
  const checked = numbers<[number, number] | [number, number, number]>(2, 3)(value, name);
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

const viewNames: Check<ViewName[]> = (value, name) => listOf(value).map((item) => viewName(item, name));
const passList: Check<JobPass[]> = (value, name) =>
  listOf(value).map((item) => {
    // Flags spell these as base-color and camera-normal.
    const loose = typeof item === 'string' && item.replace(/[-_]/g, '').toLowerCase();
    return JOB_PASSES.find((pass) => pass.toLowerCase() === loose) ?? oneOf(...JOB_PASSES)(item, `each of ${name}`);
  });

const intrinsics: Check<[number, number, number, number]> = (value, name) => {
  const [fx, fy, cx, cy] = numbers<number[]>(4)(value, name);
  return [positive(fx, 'fx'), positive(fy, 'fy'), cx, cy];
};

const poses: Check<NonNullable<RenderModelOptions['poses']>> = (value, name) => {
  if (typeof value === 'number' || (typeof value === 'string' && /^[-+\d.\s]+$/.test(value)))
    return positiveCount(Number(value), name);
  return typeof value === 'string' || (value && typeof value === 'object' && 'frames' in value)
    ? (value as string | Transforms)
    : reject(name, 'a number, or the path or contents of a transforms.json', value);
};

const elevation: Check<[number, number]> = (value, name) => {
  const [low, high] = numbers<number[]>(2)(value, name).map((degrees) => between(-90, 90)(degrees, `each of ${name}`));
  return low <= high ? [low, high] : reject(name, 'a low angle and then a high one', value);
};

const outputFormat: Check<OutputFormat> = (value, name) =>
  oneOf(...OUTPUT_FORMATS)(value === 'jpg' ? 'jpeg' : value, name);

/** In the order of `ninua render --help`. */
export const JOB_OPTIONS = {
  output: {
    check: text,
    flag: {
      short: 'o',
      value: 'OUT',
      form: 'text',
      help: 'a .png, .jpg, .webp, .gif or .hdr file, a folder, or - for standard output',
    },
  },
  format: {
    check: outputFormat,
    flag: { value: 'FORMAT', form: 'word', help: 'png, jpeg, webp, gif or hdr, where OUT does not say' },
  },
  quality: {
    check: between(1, 100),
    default: 90,
    flag: { value: 'Q', form: 'number', help: 'JPEG and WebP quality, 1 to 100' },
  },
  width: { check: positiveCount },
  height: { check: positiveCount },
  size: { check: size, flag: { value: 'WxH', form: 'text', help: 'in pixels (1024x1024)' } },
  eye: {
    check: vector,
    flag: { value: 'x,y,z', form: 'numbers', help: "the camera's position (a fitted three-quarter view)" },
  },
  target: {
    check: vector,
    flag: { value: 'x,y,z', form: 'numbers', help: "the point that it looks at (the model's middle)" },
  },
  orbit: {
    check: orbit,
    flag: {
      value: 'theta,phi[,radius]',
      form: 'numbers',
      help: 'degrees round from +Z and down from +Y, and distance',
    },
  },
  view: {
    check: viewNames,
    flag: { value: 'NAME', form: 'words', help: 'front, back, left, right, top, bottom or iso; a list for a sheet' },
  },
  fov: {
    check: fieldOfView,
    flag: { value: 'DEG', form: 'number', help: 'vertical field of view (30, or 45 with an eye or a radius)' },
  },
  ortho: { check: flag, flag: { help: 'orthographic projection' } },
  margin: {
    check: between(0, 45),
    flag: { value: 'PERCENT', form: 'number', help: 'the border around the model (6)' },
  },
  trim: { check: flag, flag: { help: 'crop the picture to its content' } },
  sheet: { check: flag, flag: { help: 'several views in one picture (top, iso, front, right), or frames as sprites' } },
  turntable: {
    check: positiveCount,
    flag: { value: 'N', form: 'number', help: 'one turn in N frames: numbered files, or an animated WebP or GIF' },
  },
  intrinsics: {
    check: intrinsics,
    flag: { value: 'fx,fy,cx,cy', form: 'numbers', help: "a calibrated lens, in OpenCV's convention" },
  },
  poses: {
    check: poses,
    flag: { value: 'N|FILE', form: 'text', help: 'N views round the model, or those of a transforms.json' },
  },
  posesUp: {
    check: oneOf('y', 'z'),
    flag: { value: 'y|z', form: 'word', help: "the up axis of that file's world (y)" },
  },
  elevation: {
    check: elevation,
    flag: { value: 'low,high', form: 'numbers', help: 'degrees above the horizon for N poses (-90,90)' },
  },
  distance: { check: positive, flag: { value: 'METRES', form: 'number', help: 'the distance of N poses (fitted)' } },
  jitter: {
    check: between(0, 180),
    flag: { value: 'DEG', form: 'number', help: 'move each of N poses at random by up to this' },
  },
  seed: { check: count, flag: { value: 'N', form: 'number', help: 'the seed of that jitter' } },
  camera: { check: checkChoice, flag: { value: 'NAME|INDEX', form: 'text', help: "one of the file's own cameras" } },
  animation: {
    check: checkChoice,
    flag: { value: 'NAME|INDEX', form: 'text', help: 'play a clip, to numbered files or an animated WebP or GIF' },
  },
  time: { check: nonNegative, flag: { value: 'SECONDS', form: 'number', help: 'show only this moment of the clip' } },
  fps: {
    check: between(0.01, 1000),
    default: 25,
    flag: { value: 'N', form: 'number', help: 'frames a second, of a clip and in an animated file' },
  },
  numbered: { check: flag, flag: { help: 'write the frames of a WebP as numbered stills' } },
  env: {
    check: checkSource,
    flag: { value: 'FILE.hdr', form: 'text', help: 'light from an .hdr or .exr panorama (a neutral studio)' },
  },
  envRotation: { check: finite, default: 0, flag: { value: 'DEG', form: 'number', help: 'turn that light about +Y' } },
  envIntensity: {
    check: nonNegative,
    default: 1,
    flag: { value: 'X', form: 'number', help: 'multiply that light; 0 turns it off' },
  },
  color: { check: linearColor, flag: { value: 'COLOR', form: 'color', help: 'paint the model in a CSS colour' } },
  shadows: { check: flag, flag: { help: "shadows from the model's lights, or from an added key light" } },
  ground: { check: flag, flag: { help: 'a soft contact shadow under the model' } },
  fog: { check: fog, flag: { value: 'DENSITY|near,far', form: 'numberOrNumbers', help: 'exponential or linear fog' } },
  ...PICTURE_OPTIONS,
  section: {
    check: checkSections,
    flag: {
      value: 'x|y|z[=AT]',
      form: 'words',
      repeats: true,
      help: "cut the model open, in the file's axes and unit",
    },
  },
  annotate: {
    check: checkAnnotations,
    flag: { value: 'NAME,...', form: 'words', repeats: true, help: 'add labels, axes, dimensions or a grid' },
  },
  samples: {
    check: PICTURE_OPTIONS.samples.check,
    flag: { value: '1|4|16', form: 'number', help: 'samples to a pixel (16, or 4 above 2048x2048)' },
  },
  occlusion: { check: flag, default: true, flag: { help: 'leave out ambient occlusion' } },
  anisotropicFiltering: { check: flag, default: true, flag: { help: 'filter textures trilinearly' } },
  draft: { check: flag, flag: { help: 'faster: 4 samples, trilinear textures and no ambient occlusion' } },
  pass: {
    check: passList,
    flag: {
      value: 'NAME,...',
      form: 'words',
      help: 'also write depth, depth16, normal, camera-normal, base-color, id, mask or camera',
    },
  },
  previews: { check: flag, default: true, flag: { help: 'leave out the PNG beside each .npy pass' } },
  trace: {
    check: sampleCount,
    flag: { value: 'SAMPLES', form: 'number', help: 'path-trace, with this many samples to a pixel' },
  },
  ...PATH_OPTIONS,
  aperture: {
    check: nonNegative,
    flag: { value: 'METRES', form: 'number', help: "the lens's diameter, for traced depth of field (0)" },
  },
  focus: {
    check: positive,
    flag: { value: 'METRES', form: 'number', help: 'the depth that is sharp (the middle of the picture)' },
  },
  ...MODEL_OPTIONS,
  strict: { check: flag, flag: { help: 'make any warning an error' } },
  // Timers take no delay longer than 2^31 milliseconds.
  timeout: {
    check: between(0.001, 2_000_000),
    flag: { value: 'SECONDS', form: 'number', help: 'give up on a model after this long' },
  },
  timings: { check: flag, flag: { help: "print where each job's time went" } },
  limits: { check: checkJobLimits },
} as const satisfies OptionTable<RenderModelOptions>;
