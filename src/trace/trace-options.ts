/** The options of the path tracer. */

import { abortSignal, type Check, callback, count, flag, positive, positiveCount } from '../checks.js';
import { checkAgainst, defaultsOf, type OptionTable, type Settings } from '../frame/option-table.js';
import { type PictureOptions, SHARED_PICTURE_OPTIONS } from '../frame/picture-options.js';
import { checkLimit, limits } from '../limits.js';

/** How many samples every pixel has so far. */
export interface TraceProgress {
  readonly done: number;
  readonly total: number;
}

/** These are options of both `trace` and `renderModel`. */
export interface PathOptions {
  /** How often light may be scattered after the first surface. With 0 there is only direct light. Going through glass does not count. The default is 12. */
  bounces?: number;
  /** The default is true. */
  denoise?: boolean;
  /** Stops after about this long, with fewer samples if need be. The picture then depends on the machine's speed. */
  seconds?: number;
}

export interface TraceOptions
  extends PathOptions,
    Pick<PictureOptions, 'tone' | 'exposure' | 'background' | 'skybox' | 'lineWidth' | 'pointSize' | 'threads'> {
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

export const PATH_OPTIONS = {
  bounces: {
    check: limited('bounces', count),
    default: 12,
    flag: { value: 'N', form: 'number', help: 'how often traced light may bounce' },
  },
  seconds: {
    check: positive,
    flag: { value: 'S', form: 'number', help: 'stop tracing each picture after about this long' },
  },
  denoise: { check: flag, default: true, flag: { help: "leave a traced picture's noise in" } },
} as const satisfies OptionTable<PathOptions>;

const TRACE_OPTIONS = {
  ...SHARED_PICTURE_OPTIONS,
  ...PATH_OPTIONS,
  samples: { check: sampleCount },
  radiance: { check: flag, default: false },
  preview: { check: flag, default: false },
  onProgress: { check: callback<(progress: TraceProgress) => void> },
  signal: { check: abortSignal },
} as const satisfies OptionTable<TraceOptions>;

export type TraceSettings = Settings<typeof TRACE_OPTIONS> & { samples: number; seconds: number };

export function traceSettings(options: TraceOptions): TraceSettings {
  const given = checkAgainst(options, TRACE_OPTIONS);
  return { ...defaultsOf(TRACE_OPTIONS), samples: given.seconds ? limits.samples : 64, seconds: Infinity, ...given };
}
