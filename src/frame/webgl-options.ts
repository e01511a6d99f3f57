/** The option of `render` that draws by the conventions of three.js's `WebGLRenderer`. raster/webgl/ checks it. */
import type { Color } from '../math/color.js';
import type { Vector3 } from '../math/vector.js';

/** A glowing rectangle that lights `Material`s in front of it, and casts no shadow. */
export interface RectLight {
  readonly radiance: Color;
  readonly position: Vector3;
  /** From its middle to two of its edges. It shines against their cross product. */
  readonly halfWidth: Vector3;
  readonly halfHeight: Vector3;
}

/** How the scene's environment is shown behind it. */
export interface WebGlSky {
  /** A roughness, from 0 to 1. */
  readonly blur?: number;
  readonly intensity?: number;
  /** Takes a direction in the world to one in the environment: nine numbers, column by column. */
  readonly matrix?: readonly number[];
  readonly toneMapped?: boolean;
}

/** Holds the depths that one frame leaves to the next, of the same size and samples. Start with `{}`. */
export interface DepthBuffer {
  /** In the rasterizer's own layout, with those of the near and far planes last. */
  values?: Float32Array;
}

export interface WebGlOptions {
  /** three.js's curves. The default is `'linear'`, which only clamps. */
  readonly tone?: 'linear' | 'reinhard' | 'cineon' | 'aces-filmic' | 'agx' | 'neutral';
  /** False leaves the bytes in linear light. */
  readonly srgb?: boolean;
  readonly sky?: WebGlSky | undefined;
  readonly rectLights?: readonly RectLight[];
  readonly depths?: DepthBuffer | undefined;
}
