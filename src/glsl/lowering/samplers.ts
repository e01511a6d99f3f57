/** How a shader finds the textures that its samplers stand for. */

import { type I32, i32, struct, type ViewOf } from '../../kernel/index.js';
import { PanoramaRecord } from '../../shading/lights/panorama.js';
import type { Sampling } from '../../shading/textures/sampler.js';
import type { Cell } from './cells.js';

export interface BoundTexture extends Sampling {
  readonly texels: I32;
}

/** The environment that fills a cube sampler. */
export const CubeRecord = struct({ panorama: PanoramaRecord, prefiltered: i32 });
export type CubeView = ViewOf<typeof CubeRecord>;

export interface Samplers {
  /** Undefined for a sampler that has no texture. */
  textureOf(sampler: Cell): BoundTexture | undefined;
  cubeOf(sampler: Cell): CubeView | undefined;
  /** Whether the lanes are a quad of pixels. If not, a lookup that names no level reads the largest. */
  readonly quads: boolean;
}
