import { abortSignal, type Check, callback, checkOptions, count, flag, positive, positiveCount } from '../checks.js';
import { PICTURE_CHECKS, type PictureOptions, renderSettings } from '../frame/picture-options.js';
import { checkLimit, limits } from '../limits.js';
import type { Color } from '../math/color.js';

/** How many samples every pixel has so far. */
export interface TraceProgress {
  readonly done: number;
  readonly total: number;
}

/** These are options of both `trace` and `renderModel`. */
export interface PathOptions {
  /** How often light may be scattered after the first surface. With 0 there is only direct light. The default is 12. */
  bounces?: number;
  /** The default is true. */
  denoise?: boolean;
  /** Stops after about this long, with fewer samples if need be. The picture then depends on the machine's speed. */
  seconds?: number;
}

export interface TraceOptions
  extends PathOptions,
    Pick<PictureOptions, 'tone' | 'exposure' | 'background' | 'skybox' | 'threads'> {
  /** Paths to a pixel. The default is 64, or as many as fit in `seconds`. */
  samples?: number;
  /** Also returns the picture's linear light. */
  radiance?: boolean;
  /** Puts the picture so far in the frame before calls of `onProgress`, as often as takes a fifth of the time. */
  preview?: boolean;
  /** Called after every few samples. */
  onProgress?: ((progress: TraceProgress) => void) | undefined;
  /** Aborting it rejects the call with the signal's reason. */
  signal?: AbortSignal | undefined;
}

function limited(name: 'samples' | 'bounces', check: Check<number>): Check<number> {
  return (value, option) => {
    checkLimit(name, check(value, option), option);
    return value as number;
  };
}

export const sampleCount = limited('samples', positiveCount);
export const PATH_CHECKS = { bounces: limited('bounces', count), denoise: flag, seconds: positive };

const { tone, exposure, background, skybox, threads } = PICTURE_CHECKS;
export const SHARED_PICTURE_CHECKS = { tone, exposure, background, skybox, threads };

const CHECKS = {
  ...SHARED_PICTURE_CHECKS,
  ...PATH_CHECKS,
  samples: sampleCount,
  radiance: flag,
  preview: flag,
  onProgress: callback<(progress: TraceProgress) => void>,
  signal: abortSignal,
};

type Unset = 'threads' | 'onProgress' | 'signal';
export type TraceSettings = Required<Omit<TraceOptions, Unset | 'background'>> &
  Pick<TraceOptions, Unset> & { background: Color };

export function traceSettings(options: TraceOptions): TraceSettings {
  const given = checkOptions(options, CHECKS);
  const samples = given.seconds ? limits.samples : 64;
  return {
    ...renderSettings({}),
    samples,
    bounces: 12,
    denoise: true,
    seconds: Infinity,
    radiance: false,
    preview: false,
    ...given,
  };
}
