/** Generates camera rays, through a pinhole, a thin lens or an orthographic view, and starts a path with each. */
import { cosTurns, F32, F32x4, type I32, I32x4, LANES, sinTurns, Vec3 } from '../../kernel/index.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { hash } from '../hash.js';
import { Records } from './path-packet.js';
import { FilmPixel, type IntegratorView, Path, PathFlag, RESULT_FIELDS } from './path-records.js';
import { Pair, reverseBits, Sequence } from './sobol.js';

/** Textures are filtered over this share of a pixel. The samples themselves average the rest. */
const TEXTURE_WIDTH = 0.35;

/** Fills the four paths from the address `first` on, for these pixels. */
export function startPaths(integrator: IntegratorView, first: I32, x: I32x4, y: I32x4, sample: I32): void {
  const paths = new Records(LANES.map((lane) => Path.at(first, lane)));
  const [seed, reversedSample] = [hash(hash(y).add(x)), reverseBits(I32x4.of(sample))];
  const sequence = new Sequence(seed, reversedSample);
  const [within, onLens] = [sequence.pair(Pair.pixel), sequence.pair(Pair.lens)];
  const [right, up, forward] = [integrator.right.vec3(), integrator.up.vec3(), integrator.forward.vec3()];
  const fromAxis = (pixel: I32x4, part: F32x4, axis: number): F32x4 =>
    pixel
      .toFloat()
      .sub(integrator.principalPoint.at(axis).splat())
      .add(part)
      .mul(integrator.inverseFocal.at(axis).splat());
  const aside = right.mul(fromAxis(x, within.x, 0)).sub(up.mul(fromAxis(y, within.y, 1)));

  // Rays from all over the lens meet on the plane in focus. Until it is normalised, a ray advances one unit in depth.
  const radius = onLens.y.sqrt().mul(integrator.lensRadius.splat());
  const lens = right.mul(radius.mul(cosTurns(onLens.x))).add(up.mul(radius.mul(sinTurns(onLens.x))));
  const perspective = integrator.perspective.splat().ne(0);
  const step = forward.add(aside.where(perspective, 0)).sub(lens.div(integrator.focusDistance.splat()));
  // An orthographic camera may see behind itself.
  const behind = integrator.near.splat().min(0);
  const origin = lens.add(aside.where(perspective.not(), 0)).add(step.mul(behind));
  const [near, far] = [integrator.near, integrator.far].map((depth) => depth.splat().sub(behind).mul(step.length()));
  const width = integrator.inverseFocal.at(0).splat().min(integrator.inverseFocal.at(1).splat()).mul(TEXTURE_WIDTH);

  const integers = (...values: (I32x4 | number)[]): I32x4[] => values.map((value) => I32x4.of(value));
  paths.set((path) => path.ray.origin, origin, near);
  paths.set((path) => path.ray.direction, step.normalize(), far);
  paths.setWords(
    (path) => path.ray.back,
    integers(0, 1, sequence.bits(Pair.path)[1], SubmeshFlag.inPicture | SubmeshFlag.billboard),
  );
  paths.set((path) => path.cone, new Vec3(perspective.not().keep(width), perspective.keep(width), far), 0);
  paths.setWords((path) => path.state, integers(seed, reversedSample, 0, PathFlag.guiding | PathFlag.onlyThrough));
  const pixels = y.mul(integrator.width.splat()).add(x).mul(FilmPixel.size).add(integrator.film.splat());
  const quarters = within.x
    .lt(0.5)
    .select(I32x4.of(1), I32x4.of(2))
    .mul(within.y.lt(0.5).select(I32x4.of(1), I32x4.of(4)));
  paths.records.forEach((path, lane) => {
    path.ray.hit.instance.set(-1);
    path.throughput.set(F32x4.of(1));
    for (const field of [path.medium, path.background, ...RESULT_FIELDS.map((name) => path.found[name])])
      field.set(F32x4.of(0));
    path.weight.set(F32.of(1));
    path.pixel.set(pixels.lane(lane));
    path.quarter.set(quarters.lane(lane));
  });
}
