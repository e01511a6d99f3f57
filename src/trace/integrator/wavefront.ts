/**
 * The path tracer's main loop, in wavefront form (Laine, Karras and Aila, "Megakernels Considered Harmful", 2013). A thread
 * takes the paths of one tile: it traces all their rays, lists the hits by material variant, shades each list four paths
 * at a time, and repeats until none is left.
 */
import {
  callKernel,
  F32x4,
  type FloatsField,
  forRange,
  I32,
  I32x4,
  LANES,
  lastLaneFrom,
  loop,
  Mask,
  packedDot,
  type Variable,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { submeshOf } from '../bvh/hit-attributes.js';
import { traversalKernel } from '../bvh/traversal.js';
import { MaterialProgram } from '../bvh/traversal-records.js';
import { chooseLayerKernel } from './blended-layers.js';
import { startPaths } from './camera-rays.js';
import { lightSamplesKernel } from './lights/light-samples.js';
import {
  FilmPixel,
  GLASS_BOUNCE_SHIFT,
  Path,
  type PathView,
  type Stage,
  stageOnThread,
  TILE_SIDE,
  type TraceFeatures,
} from './path-records.js';

/** The bounces that count towards the limit. */
function depthOf({ state }: PathView): I32 {
  return state.at(2).get().sub(state.at(3).get().shr(GLASS_BOUNCE_SHIFT));
}

class Wave {
  private readonly activeCount: Variable<I32> = variable(0);
  private readonly pathsEnd: Variable<I32>;
  private readonly nearest: Slot;
  private readonly any: Slot;

  constructor(
    private readonly stage: Stage,
    private readonly features: TraceFeatures,
  ) {
    this.pathsEnd = variable(stage.scratch.paths.place.address);
    [this.nearest, this.any] = [false, true].map((any) => traversalKernel({ any, alpha: features.alpha }));
  }

  private activate(path: I32): void {
    this.stage.scratch.active.at(this.activeCount.get()).set(path);
    this.activeCount.update((old) => old.add(1));
  }

  /** A pixel's paths lie in the order of their samples, which is the order that they are added in. */
  start(tile: I32, firstSample: I32, samples: I32): void {
    const { integrator } = this.stage;
    const row = tile.divUnsigned(integrator.tilesAcross.get());
    const [left, top] = [tile.sub(row.mul(integrator.tilesAcross.get())).mul(TILE_SIDE), row.mul(TILE_SIDE)];
    const right = left.add(TILE_SIDE).min(integrator.width.get());
    forRange(top, top.add(TILE_SIDE).min(integrator.height.get()), 1, (y) =>
      forRange(left, right, 4, (x) =>
        forRange(firstSample, firstSample.add(samples), 1, (sample) => {
          startPaths(integrator, this.pathsEnd.get(), I32x4.of(LANES).add(x), I32x4.of(y), sample);
          forRange(x, x.add(4).min(right), 1, () => {
            this.activate(this.pathsEnd.get());
            this.pathsEnd.update((old) => old.add(Path.size));
          });
        }),
      ),
    );
  }

  /** Traces every active ray, lists it under the material variant that it hit, and returns how many lists that made. */
  private intersectAll(): I32 {
    const { integrator, scratch } = this.stage;
    const lists = variable(0);
    forRange(0, this.activeCount.get(), 1, (index, next) => {
      const address = scratch.active.at(index).get();
      const { ray, state, next: link } = Path.at(address);
      const bounce = state.at(2).get();
      const onlySkyCounts = depthOf(Path.at(address))
        .gt(integrator.bounces.get())
        .and(integrator.surfacesGlow.get().not());
      callKernel(
        onlySkyCounts.select(I32.of(this.any), I32.of(this.nearest)),
        scratch.traversal.place.address,
        address,
      );
      if (this.features.alpha)
        when(scratch.traversal.layerCount.get(), () =>
          this.stage.call(chooseLayerKernel(this.features.skybox), address),
        );
      const materialVariant = variable(integrator.materialVariantCount.get());
      when(
        ray.hit.instance.get().ge(0),
        () => {
          next(onlySkyCounts);
          materialVariant.set(submeshOf(scratch.traversal, ray.hit).materialVariant.get());
        },
        () => this.features.skybox || next(bounce.not()),
      );
      const head = scratch.heads.at(materialVariant.get());
      when(head.get().not(), () => {
        scratch.listed.at(lists.get()).set(materialVariant.get());
        lists.update((old) => old.add(1));
      });
      link.set(head.get());
      head.set(address);
    });
    return lists.get();
  }

  private castShadows(members: I32): void {
    const { integrator, scratch } = this.stage;
    forRange(0, integrator.lightSampleCount.get(), 1, (kind) =>
      forRange(0, members, 1, (lane, next) => {
        const { ray, light } = scratch.lightSamples.at(kind).shadows.at(lane);
        next(light.get().gt(0).any().not());
        callKernel(this.any, scratch.traversal.place.address, ray.place.address);
        next(ray.hit.instance.get().ge(0));
        const { scattered } = Path.at(scratch.group.at(lane).get()).found;
        scattered.set(scattered.get().add(light.get()));
      }),
    );
  }

  private shadeList(materialVariant: I32): void {
    const { stage } = this;
    const { integrator, scratch } = stage;
    const program = MaterialProgram.at(scratch.traversal.programs.get(), materialVariant);
    const head = scratch.heads.at(materialVariant);
    loop((done) => {
      done(head.get().not());
      const [members, last, fewestBounces] = [variable(0), variable(0), variable(0x7fffffff)];
      forRange(0, 4, 1, (lane) => {
        when(head.get(), () => {
          last.set(head.get());
          head.set(Path.at(last.get()).next.get());
          members.set(lane.add(1));
        });
        const path = Path.at(last.get());
        scratch.group.at(lane).set(last.get());
        fewestBounces.update((old) => old.min(depthOf(path)));
        when(program.interpolate.get(), () =>
          callKernel(
            program.interpolate.get(),
            scratch.traversal.place.address,
            path.ray.hit.place.address,
            scratch.points.at(lane).place.address,
          ),
        );
      });
      when(fewestBounces.get().not().and(program.subject.get().gt(integrator.sawSubject.get())), () =>
        integrator.sawSubject.set(1),
      );
      const isLit = program.lit.get().and(fewestBounces.get().le(integrator.bounces.get()));
      when(isLit, () => stage.call(lightSamplesKernel(this.features)));
      if (this.features.alpha) when(program.catchShadows.get(), () => stage.call(program.catchShadows.get()));
      stage.call(program.shade.get(), program.material.get());
      when(isLit, () => this.castShadows(members.get()));
      forRange(0, members.get(), 1, (lane) =>
        when(scratch.survivors.get().shr(lane).and(1), () => this.activate(scratch.group.at(lane).get())),
      );
    });
  }

  follow(): void {
    loop((done) => {
      done(this.activeCount.get().not());
      const lists = this.intersectAll();
      this.activeCount.set(I32.of(0));
      forRange(0, lists, 1, (index) => this.shadeList(this.stage.scratch.listed.at(index).get()));
    });
  }

  accumulate(): void {
    const at = variable(this.stage.scratch.paths.place.address);
    loop((done) => {
      done(at.get().eq(this.pathsEnd.get()));
      const { found, background, pixel, quarter, weight } = Path.at(at.get());
      const film = FilmPixel.at(pixel.get());
      const add = (sum: FloatsField, value: F32x4): void => sum.set(sum.get().add(value));
      const uncovered = found.unlit.at(3).splat().oneMinus().mul(weight.splat());
      const [scattered, direct] = [found.scattered.get().mul(uncovered), found.direct.get().mul(uncovered)];
      const addWithSquare = (sum: FloatsField, light: F32x4): void =>
        add(sum, lastLaneFrom(packedDot(light, light), light).mul(uncovered));
      addWithSquare(film.sums.scattered, found.scattered.get());
      addWithSquare(film.onWhite, found.scattered.get().add(background.get().mul(this.stage.integrator.white.splat())));
      add(film.sums.direct, direct);
      add(film.sums.unlit, found.unlit.get());
      add(film.sums.albedo, found.albedo.get().mul(uncovered));
      add(film.sums.normal, lastLaneFrom(direct.gt(0).keep(F32x4.of(1)), found.normal.get().mul(uncovered)));
      const [light, own] = [scattered.add(direct), Mask.fromBits(quarter.get())];
      add(film.quarterLight, own.keep(packedDot(light, light).sqrt()));
      add(film.quarterCoverage, own.keep(direct.broadcast(3)));
      at.update((old) => old.add(Path.size));
    });
  }
}

export function waveKernel(features: TraceFeatures): Slot {
  const parameters = { tile: I32, thread: I32, integrator: I32, firstSample: I32, samples: I32 };
  return kernel('traceTile', features, parameters, ({ tile, thread, integrator, firstSample, samples }) => {
    const stage = stageOnThread(integrator, thread);
    when(stage.integrator.cancelled.get().not(), () => {
      const wave = new Wave(stage, features);
      wave.start(tile, firstSample, samples);
      wave.follow();
      wave.accumulate();
    });
  });
}
