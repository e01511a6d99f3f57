/**
 * Stochastic transparency for camera rays: chooses which of the alpha-blended surfaces listed by the any-hit kernels a path
 * hits. Taking them front to back with one random number keeps a pixel's samples stratified over all the layers.
 */
import { F32, F32x4, forRange, I32, I32x4, loop, variable, when } from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { toFraction } from '../hash.js';
import { Path, stageKernel } from './path-records.js';

/** A stage that takes the address of a path whose ray has just been traced. */
export function chooseLayerKernel(skybox: boolean): Slot {
  return stageKernel('chooseLayer', skybox, ({ scratch: { traversal } }, address) => {
    const { ray, weight } = Path.at(address);
    const [count, far] = [traversal.layerCount.get(), ray.direction.at(3).get()];
    traversal.layerCount.set(0);
    const clear = variable(F32x4.of(1));
    forRange(0, count, 1, (index) => {
      const { distance, coverage } = traversal.layers.at(index);
      when(distance.get().gt(far), () => coverage.set(F32.of(0)));
      clear.update((old) => old.mul(coverage.splat().oneMinus()));
    });
    // With only the background behind them, a layer is always chosen and weighted, so that alpha has no noise.
    const mustStop = skybox ? I32.of(0) : ray.hit.instance.get().lt(0);
    const share = mustStop.select(clear.get().oneMinus(), F32x4.of(1));
    weight.set(share.lane(0));

    const random = variable(toFraction(ray.random.splat()).mul(share));
    loop((done) => {
      const [nearest, least] = [variable(-1), variable(F32.of(Infinity))];
      forRange(0, count, 1, (index, next) => {
        const { distance, coverage } = traversal.layers.at(index);
        next(coverage.get().le(0).or(distance.get().lt(least.get()).not()));
        nearest.set(index);
        least.set(distance.get());
      });
      done(nearest.get().lt(0));
      const layer = traversal.layers.at(nearest.get());
      const coverage = layer.coverage.splat();
      const stops = random.get().lt(coverage).any();
      when(stops.or(mustStop), () => {
        ray.hit.place.store(layer.hit.place.load(I32x4));
        ray.direction.at(3).set(least.get());
        ray.back.set(layer.back.get());
      });
      done(stops);
      random.update((old) =>
        old
          .sub(coverage)
          .div(coverage.oneMinus())
          .min(1 - 2 ** -24),
      );
      layer.coverage.set(F32.of(0));
    });
    // The ray may go on through an unlit surface, to more layers.
    ray.random.set(
      random
        .get()
        .mul(2 ** 24)
        .toInt()
        .shl(8)
        .lane(0),
    );
  });
}
