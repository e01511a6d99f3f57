/** How a material meets what is already drawn: its blend function and its use of depth, as GPUs define them. */
import { type Check, checkOptions, flag, oneOf, reject } from '../../../checks.js';

const SIDES = ['src', 'src-alpha', 'dst', 'dst-alpha'] as const;
const OPERATIONS = ['add', 'subtract', 'reverse-subtract', 'min', 'max'] as const;
const PRESETS = ['auto', 'opaque', 'normal', 'add', 'subtract', 'multiply'] as const;

/** As in WebGPU: `src` is the surface, and `dst` the picture, premultiplied by its alpha. */
export type BlendFactor = 'zero' | 'one' | (typeof SIDES)[number] | `one-minus-${(typeof SIDES)[number]}`;
export type BlendOperation = (typeof OPERATIONS)[number];
export type BlendEquation = readonly [srcFactor: BlendFactor, operation: BlendOperation, dstFactor: BlendFactor];

export interface BlendFunction {
  readonly color: BlendEquation;
  readonly alpha: BlendEquation;
  /** Multiplies the surface's colour by its alpha first. */
  readonly premultiply?: boolean;
}

export type BlendMode = (typeof PRESETS)[number] | BlendFunction;

/** A material with any of these off its default is drawn after all others, in the order of `renderOrder`. */
export interface DrawState {
  /** How it combines with the picture's sRGB bytes. With `'auto'`, `alphaMode` decides. */
  blendMode: BlendMode;
  /** False draws it over what is nearer, and `'behind'` only there. */
  depthTest: boolean | 'behind';
  /** False lets what is drawn later show through it. */
  depthWrite: boolean;
  /** Pushes it away, as `glPolygonOffset` does: by so many pixels along its slope, and by so many least steps. */
  depthBias: readonly [slope: number, constant: number];
}

const factor = oneOf<unknown>('zero', 'one', ...SIDES.flatMap((side) => [side, `one-minus-${side}`]));
const equation: Check<unknown> = (value, name) =>
  Array.isArray(value)
    ? Object.freeze(
        [factor, oneOf(...OPERATIONS), factor].map((check, index) => check(value[index], `${name}[${index}]`)),
      )
    : reject(name, 'two factors with an operation between them', value);

export const checkBlendMode: Check<BlendMode> = (value, name) =>
  typeof value === 'object'
    ? (Object.freeze(
        checkOptions({ color: 0, alpha: 0, ...value }, { color: equation, alpha: equation, premultiply: flag }),
      ) as BlendFunction)
    : oneOf(...PRESETS)(value, name);

/** A snapshot, or undefined for a material that looks the same in any order. */
export function drawStateOf({ blendMode, depthTest, depthWrite, depthBias }: DrawState): DrawState | undefined {
  const usual = blendMode === 'auto' && depthTest === true && depthWrite && !depthBias.some(Boolean);
  return usual ? undefined : { blendMode, depthTest, depthWrite, depthBias };
}
