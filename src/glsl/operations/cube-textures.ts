/** The built-in functions that read a `samplerCube`, which an `Environment` fills. */

import { F32x4, Vec3 } from '../../kernel/index.js';
import { sampleOctahedral } from '../../shading/lights/octahedral.js';
import { samplePanorama } from '../../shading/lights/panorama.js';
import { ROUGHEST_LEVEL } from '../../shading/lights/prefilter.js';
import { type Cell, floatsOf } from '../lowering/cells.js';
import type { CubeView } from '../lowering/samplers.js';
import type { Overload } from '../semantics/overloads.js';
import { changeAcross, changeUp, ONE, ZERO } from './floats.js';

/** About the angle in radians that the first blurred level spreads a point over. */
const FIRST_BLUR = 0.06;

/** `blurred` is how much is taken from the prefiltered levels, in place of the panorama itself. */
function read(cube: CubeView, direction: Vec3, level: F32x4, blurred: F32x4): Cell[] {
  const soft = sampleOctahedral(cube.prefiltered.get(), level.clamp(0, ROUGHEST_LEVEL), direction);
  return [...samplePanorama(cube.panorama, direction).mix(soft, blurred.saturate()).parts, ONE];
}

/** `given` says whether the third operand is the level of detail, and not a bias. */
function lookup(given: boolean): Overload {
  return {
    signatures: `vec4(samplerCube,vec3,float)${given ? '' : ' vec4(samplerCube,vec3)'}`,
    cost: 400,
    derives: !given,
    apply([[sampler], along, [last] = [ZERO]], samplers) {
      const cube = samplers?.cubeOf(sampler);
      if (!cube) return [ZERO, ZERO, ZERO, ONE];
      const [direction, level] = [Vec3.from(along.map(floatsOf)).normalize(), floatsOf(last)];
      if (given || !samplers?.quads) return read(cube, direction, level, level.mul(ROUGHEST_LEVEL));
      const [across, up] = [changeAcross, changeUp].map((change) =>
        direction.map((part) => floatsOf(change(part))).length(),
      );
      const angle = across.max(up);
      // Where a pixel spans several of the panorama's, the level whose lobe is as wide stands in for a mipmap.
      const texels = angle.mul(cube.panorama.width.splat().toFloat()).mul(0.5 / Math.PI);
      const own = angle.div(FIRST_BLUR).min(angle.div(FIRST_BLUR).sqrt());
      return read(
        cube,
        direction,
        own.add(level),
        texels
          .sub(1)
          .min(own.mul(16).sub(1))
          .max(level.max(F32x4.of(0))),
      );
    },
  };
}

export const CUBE_LOOKUP = lookup(false);
export const CUBE_LOOKUP_AT_LEVEL = lookup(true);
