/** How a shader finds the textures that its samplers stand for. */
import type { I32 } from '../../kernel/index.js';
import type { Sampling } from '../../shading/textures/sampler.js';
import type { Cell } from './cells.js';

export interface BoundTexture extends Sampling {
  readonly texels: I32;
}

export interface Samplers {
  /** Undefined for a sampler that has no texture. */
  textureOf(sampler: Cell): BoundTexture | undefined;
  /** Whether the lanes are a quad of pixels. If not, a lookup that names no level reads the largest. */
  readonly quads: boolean;
}
