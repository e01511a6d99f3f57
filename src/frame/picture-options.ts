/** The options that say how a picture looks. */

import { abortSignal, between, type Check, flag, nonNegative, oneOf, reject } from '../checks.js';
import type { Size } from '../image/size.js';
import { type Color, type ColorInput, linearColor } from '../math/color.js';
import { checkThreads } from '../runtime/pool.js';
import { PASS_NAMES, type PassName } from './data-passes.js';
import { checkAgainst, defaultsOf, type OptionTable, type Settings } from './option-table.js';
import type { WebGlOptions } from './webgl-options.js';

export const STYLES = ['shaded', 'wireframe', 'hidden-line', 'edges', 'drawing'] as const;
export type Style = (typeof STYLES)[number];
export const TONE_MAPPERS = ['neutral', 'aces', 'linear'] as const;
export type ToneMapper = (typeof TONE_MAPPERS)[number];
/** In pixels. The rasterizer's guard band leaves room for it. */
export const MAX_LINE_WIDTH = 256;

/** How a frame looks. These are options of both `render` and `renderModel`. */
export interface PictureOptions {
  /** Samples to a pixel. 16 also shades each pixel four times. `render`'s default is 4, and `renderModel`'s 16. */
  samples?: 1 | 4 | 16;
  /** Keeps textures sharp on surfaces seen at a slant. Off by default in `render`, and on in `renderModel`. */
  anisotropicFiltering?: boolean;
  /** Ambient occlusion: creases and contacts get less of the environment's light. Off in `render`, on in `renderModel`. */
  occlusion?: boolean;
  /** With `'full'`, glass shows the glass behind it and casts a light, tinted shadow. `render`'s default is `'fast'`. */
  glass?: 'fast' | 'full';
  /** The default is Khronos PBR Neutral. */
  tone?: ToneMapper;
  /** Multiplies all light before tone mapping. */
  exposure?: number;
  /** The default is transparent. It is not tone mapped. */
  background?: ColorInput;
  /** Shows the environment behind the scene. */
  skybox?: boolean;
  /** For meshes that have no style of their own. */
  style?: Style;
  /** The colour of the lines that styles draw. The default is nearly black, or nearly white on a dark background. */
  lineColor?: ColorInput;
  /** Draws as dashes the lines of a style that surfaces hide. */
  hiddenEdges?: boolean;
  /** In pixels. */
  lineWidth?: number;
  /** In pixels. */
  pointSize?: number;
  /** The main thread counts as one. The default is the number of cores available, up to 16. Pixels do not depend on it. */
  threads?: number;
}

export interface RenderOptions extends PictureOptions {
  /** False draws over what the frame holds, in place of the background. */
  clear?: boolean;
  /** Data to return beside the picture. */
  passes?: readonly PassName[];
  /** Aborting it rejects the call with the signal's reason, and leaves the frame as it was. */
  signal?: AbortSignal | undefined;
  /** The scene is still taken at the call, but the frame is neither read nor drawn until this resolves. */
  after?: Promise<unknown>;
  /** Shades by the conventions of three.js's `WebGLRenderer`, in place of `tone` and `skybox`. */
  webgl?: WebGlOptions;
}

const passNames: Check<PassName[]> = (value, name) =>
  Array.isArray(value)
    ? value.map((item) => oneOf(...PASS_NAMES)(item, `each of ${name}`))
    : reject(name, 'an array', value);

/** The picture options that the path tracer has too. */
export const SHARED_PICTURE_OPTIONS = {
  skybox: { check: flag, default: false, flag: { help: 'show the environment behind the model' } },
  background: {
    check: linearColor,
    default: [0, 0, 0, 0],
    flag: { value: 'COLOR', form: 'color', help: 'a CSS colour (transparent)' },
  },
  tone: {
    check: oneOf(...TONE_MAPPERS),
    default: 'neutral',
    flag: { value: TONE_MAPPERS.join('|'), form: 'word', help: 'tone mapping' },
  },
  exposure: { check: nonNegative, default: 1, flag: { value: 'E', form: 'number', help: 'multiply all light' } },
  hiddenEdges: { check: flag, default: false, flag: { help: "draw a style's hidden lines as dashes" } },
  lineWidth: {
    check: between(0.01, MAX_LINE_WIDTH),
    default: 1.5,
    flag: { value: 'PIXELS', form: 'number', help: 'the width of lines' },
  },
  pointSize: {
    check: between(0.01, MAX_LINE_WIDTH),
    default: 3,
    flag: { value: 'PIXELS', form: 'number', help: 'the size of points, which grows for a sparse cloud' },
  },
  threads: {
    check: checkThreads,
    flag: { value: 'N', form: 'number', help: 'threads (the cores available, up to 16)' },
  },
} as const satisfies Partial<OptionTable<PictureOptions>>;

export const PICTURE_OPTIONS = {
  ...SHARED_PICTURE_OPTIONS,
  samples: { check: oneOf(1, 4, 16), default: 4 },
  occlusion: { check: flag, default: false },
  anisotropicFiltering: { check: flag, default: false },
  glass: { check: oneOf('fast', 'full'), default: 'fast' },
  style: {
    check: oneOf(...STYLES),
    default: 'shaded',
    flag: { value: 'STYLE', form: 'word', help: STYLES.join(', ') },
  },
  lineColor: { check: linearColor, flag: { value: 'COLOR', form: 'color', help: "the colour of a style's lines" } },
} as const satisfies OptionTable<PictureOptions>;

/** Above this, 16 samples would take seconds, and a picture is seldom seen pixel for pixel. */
const MOST_SUPERSAMPLED_PIXELS = 2048 * 2048;

/** What a still picture is drawn with, where it is worth a few times the time of `render`'s defaults. */
export function stillQuality({ width, height }: Size): PictureOptions {
  return {
    samples: width * height > MOST_SUPERSAMPLED_PIXELS ? 4 : 16,
    occlusion: true,
    anisotropicFiltering: true,
    glass: 'full',
  };
}

const RENDER_OPTIONS = {
  ...PICTURE_OPTIONS,
  clear: { check: flag, default: true },
  passes: { check: passNames, default: [] },
  signal: { check: abortSignal },
  after: { check: (value) => Promise.resolve(value) },
  // What draws it checks the rest.
  webgl: { check: (value) => value as WebGlOptions },
} as const satisfies OptionTable<RenderOptions>;

export type RenderSettings = Settings<typeof RENDER_OPTIONS> & { lineColor: Color };

/** Two styles have only the background behind their lines. A drawing's must show against that and its white faces. */
const LINES_ON_DARK: Partial<Record<Style, number>> = { wireframe: 0.9, 'hidden-line': 0.9, drawing: 0.14 };

export function renderSettings(options: RenderOptions): RenderSettings {
  const settings = { ...defaultsOf(RENDER_OPTIONS), ...checkAgainst(options, RENDER_OPTIONS) };
  const { background, style } = settings;
  const onDark = (background[3] ?? 1) > 0.5 && Math.max(...background.slice(0, 3)) < 0.15;
  const grey = (onDark && LINES_ON_DARK[style]) || 0.01;
  return { lineColor: [grey, grey, grey], ...settings };
}
