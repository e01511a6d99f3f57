import { abortSignal, between, type Check, checkOptions, flag, nonNegative, oneOf, reject } from '../checks.js';
import { type Color, type ColorInput, linearColor } from '../math/color.js';
import { checkThreads } from '../runtime/pool.js';
import { PASS_NAMES, type PassName } from './data-passes.js';

export const STYLES = ['shaded', 'wireframe', 'hidden-line', 'edges'] as const;
export type Style = (typeof STYLES)[number];
export const TONE_MAPPERS = ['neutral', 'aces', 'linear'] as const;
export type ToneMapper = (typeof TONE_MAPPERS)[number];
/** In pixels. The rasterizer's guard band leaves room for it. */
export const MAX_LINE_WIDTH = 256;

/** How a frame looks. These are options of both `render` and `renderModel`. */
export interface PictureOptions {
  /** Samples to a pixel. The default is 4. */
  samples?: 1 | 4;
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
}

export const passNames: Check<PassName[]> = (value, name) =>
  Array.isArray(value)
    ? value.map((item) => oneOf(...PASS_NAMES)(item, `each of ${name}`))
    : reject(name, 'an array', value);

export const PICTURE_CHECKS = {
  samples: oneOf(1, 4),
  tone: oneOf(...TONE_MAPPERS),
  exposure: nonNegative,
  background: linearColor,
  skybox: flag,
  style: oneOf(...STYLES),
  lineColor: linearColor,
  lineWidth: between(0.01, MAX_LINE_WIDTH),
  pointSize: between(0.01, MAX_LINE_WIDTH),
  threads: checkThreads,
};

export type RenderSettings = Required<Omit<RenderOptions, 'threads' | 'background' | 'lineColor' | 'signal'>> & {
  signal?: AbortSignal;
  threads?: number;
  background: Color;
  lineColor: Color;
};

export const RENDER_DEFAULTS: RenderSettings = {
  samples: 4,
  tone: 'neutral',
  exposure: 1,
  background: [0, 0, 0, 0],
  skybox: false,
  style: 'shaded',
  lineColor: [0.01, 0.01, 0.01],
  lineWidth: 1.5,
  pointSize: 3,
  clear: true,
  passes: [],
};

export function renderSettings(options: RenderOptions): RenderSettings {
  const given = checkOptions(options, { ...PICTURE_CHECKS, clear: flag, passes: passNames, signal: abortSignal });
  const { background, style } = { ...RENDER_DEFAULTS, ...given };
  // These styles have nothing but the background behind their lines.
  const onDark =
    (style === 'wireframe' || style === 'hidden-line') &&
    (background[3] ?? 1) > 0.5 &&
    Math.max(...background.slice(0, 3)) < 0.15;
  return { ...RENDER_DEFAULTS, ...(onDark && { lineColor: [0.9, 0.9, 0.9] }), ...given };
}
