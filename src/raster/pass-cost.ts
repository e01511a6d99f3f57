/**
 * Estimates a pass's time and memory, and counts them against the limits that guard against costly files (budget.ts).
 * Overdraw shows only once the triangles are binned, so the tile stage is priced from the bins, before it runs. What a
 * tile's bin holds does not depend on the number of threads.
 */
import type { Budget } from '../budget.js';
import { array, type DataOf, F32, F64, f32, f64, I32, pointer, struct, variable, when } from '../kernel/index.js';
import type { Tables } from '../prepare/prepared-scene.js';
import { Block, withScope } from '../runtime/block.js';
import { runKernel } from '../runtime/derived.js';
import { heapView } from '../runtime/heap.js';
import type { Slot } from '../runtime/kernel-table.js';
import { kernel } from '../runtime/kernels.js';
import type { MaterialFeatures } from '../shading/material-record.js';
import type { Pass } from './pass.js';
import {
  BinnedTriangle,
  CHUNK_BYTES,
  FEWEST_BLENDED,
  Layer,
  PAGE_BYTES,
  type SamplePattern,
  Tag,
  TILE_CELLS,
} from './records.js';
import { stageOnThread } from './stage.js';
import { forEachTriangle } from './tile/scan-conversion.js';
import { enterTile, joinBins } from './tile/tile-stage.js';
import { tileLayout } from './viewport.js';

/** Units of work, measured as the budget's own prices are. */
const WORK = {
  fragment: 30,
  image: 30,
  /** With all the taps of anisotropic filtering. */
  stretchedImage: 130,
  factor: 5,
  light: 10,
  lightForEachFactor: 1.5,
  /** Listing, sorting and compositing a fragment. */
  blending: 120,
  /** A pixel of a line is compared with the plane of the surface under it. */
  line: 6,
  /** Passing over a triangle once more, when a tile's blended fragments do not fit at once. */
  relisting: 25,
};
/** A triangle that is shaded by itself takes a set-up and a whole vector, which is worth this many fragments. */
const FRAGMENTS_PER_TRIANGLE = 4;

/** The work of one fragment of a material variant. */
const FragmentWork = struct({ alpha: f32, shade: f32, blend: f32 });
const TILE_TOTALS = ['triangles in tiles', 'covered pixels', 'shading'] as const;

function imagesOf({ lookups }: MaterialFeatures): number {
  return lookups.reduce((sum, { images }) => sum + images.length, 0);
}

/** Layers can be heaped up without end, so they are priced at their worst. */
function fragmentWork(
  features: MaterialFeatures,
  { target, pattern }: Pass,
  lights: number,
): DataOf<typeof FragmentWork> {
  const [images, factors] = [imagesOf(features), features.factors.length];
  const lit = target.kind === 'color' && !features.unlit ? lights : 0;
  const untextured = WORK.fragment + factors * WORK.factor + lit * (WORK.light + factors * WORK.lightForEachFactor);
  const worstImage = pattern.anisotropic ? WORK.stretchedImage : WORK.image;
  return {
    alpha: WORK.fragment + Math.min(images, 1) * worstImage,
    shade: target.kind === 'depth' ? 0 : untextured + images * WORK.image,
    blend: untextured + images * worstImage + WORK.blending,
  };
}

/** Writes `TILE_TOTALS` for one tile, taking every masked or blended fragment to pass the depth test. */
function tileCostKernel(pattern: SamplePattern): Slot {
  const parameters = { tile: I32, thread: I32, address: I32, prices: I32, totals: I32 };
  return kernel('tileCost', pattern, parameters, ({ tile, thread, address, prices, totals }) => {
    const stage = stageOnThread(address, thread);
    const { pass, scratch } = stage;
    enterTile(stage, pattern, tile);
    joinBins(stage, tile);
    const [triangles, cells, solid, layered, blended] = Array.from({ length: 5 }, () => variable(F64.of(0)));
    const dearest = variable(F32.of(0));
    const cellShift = pass.gridShift.get().add(pattern.cellShift);
    const cellSide = I32.of(1).shl(cellShift).toF32();
    forEachTriangle(stage, (triangle, layer) => {
      const [x, y] = [triangle.x, triangle.y].map((values, axis) => {
        const [a, b, c] = [0, 1, 2].map((corner) => values.at(corner).get());
        const origin = (axis === 0 ? scratch.cellX : scratch.cellY).get();
        const first = a.min(b).min(c).shr(cellShift).sub(origin).max(0);
        const last = a
          .max(b)
          .max(c)
          .shr(cellShift)
          .sub(origin)
          .min(scratch.window.at(axis + 2).get());
        return {
          span: last.sub(first).add(1).max(0).toF32(),
          edges: [b, c].map((end) => end.sub(a).toF32().div(cellSide)),
        };
      });
      const area = x.edges[0].mul(y.edges[1]).sub(x.edges[1].mul(y.edges[0])).abs().mul(0.5);
      // A sliver touches about as many cells as its outline crosses.
      const covered = x.span.mul(y.span).min(area.add(x.span).add(y.span));
      const fragments = covered.mul(pattern.multisample ? 1 : 4);
      const inOrder = fragments.add(FRAGMENTS_PER_TRIANGLE);
      const price = FragmentWork.at(prices, triangle.tag.get().shrUnsigned(Tag.programShift));
      const add = (sum: typeof cells, amount: F32): void => sum.set(sum.get().add(amount.toF64()));
      add(triangles, F32.of(1));
      add(cells, covered);
      when(layer.eq(Layer.masked), () => add(layered, inOrder.mul(price.alpha.get())));
      when(layer.eq(Layer.lines), () => add(layered, covered.mul(WORK.line)));
      when(
        layer.eq(Layer.blended),
        () => {
          add(blended, fragments);
          add(layered, inOrder.mul(price.blend.get()));
        },
        () => {
          add(solid, inOrder.mul(price.shade.get()));
          dearest.set(dearest.get().max(price.shade.get()));
        },
      );
    });
    // However many solid triangles there are, each sample is shaded once.
    const visible = solid.get().min(
      dearest
        .get()
        .toF64()
        .mul(TILE_CELLS * 4),
    );
    const relisted = triangles.get().mul(blended.get().div(FEWEST_BLENDED).floor().min(TILE_CELLS));
    const shading = visible.add(layered.get()).add(relisted.mul(WORK.relisting));
    [triangles.get(), cells.get(), shading].forEach((total, place) => {
      array(f64, TILE_TOTALS.length)
        .view(pointer(totals.add(tile.mul(TILE_TOTALS.length * 8))))
        .at(place)
        .set(total);
    });
  });
}

export class PassCost {
  /** Pays for all that is known before binning. */
  constructor(
    private readonly budget: Budget,
    private readonly tables: Tables,
    private readonly pass: Pass,
  ) {
    for (const { variant, features } of tables.submeshes.materialVariants)
      budget.spendOnce(variant, 'kinds of material', 1 + imagesOf(features) / 2 + features.factors.length / 8);
    budget.spend('materials in passes', tables.submeshes.materialVariants.length);
    budget.spend('drawn surfaces', tables.instances.count);
    budget.spend('drawn triangles', tables.instances.primitives);
  }

  /** Bins of more pages than this hold more than can be paid for, even if the last chunk of each is nearly empty. */
  mostPages(batches: number): number {
    const { across, down } = tileLayout(this.pass.view, this.pass.pattern);
    const fullChunks = this.budget.affordable('triangles in tiles') / Math.floor(CHUNK_BYTES / BinnedTriangle.size);
    return Math.ceil(((fullChunks + batches * across * down) * CHUNK_BYTES) / PAGE_BYTES) + batches;
  }

  /** For binning that was given up at `mostPages`. */
  refuseBins(): void {
    this.budget.expect('triangles in tiles', Infinity);
  }

  /** `address` is that of the pass's record, with its bins filled. */
  payForTiles(address: number, threads: number): Promise<void> {
    return withScope(async (scope) => {
      const { pass, tables } = this;
      const { across, down } = tileLayout(pass.view, pass.pattern);
      const { materialVariants } = tables.submeshes;
      const prices = scope.allocate(materialVariants.length * FragmentWork.size);
      materialVariants.forEach(({ features }, number) => {
        const work = fragmentWork(features, pass, tables.instances.lights.size);
        FragmentWork.write(heapView(), prices + number * FragmentWork.size, work);
      });
      const totals = scope.own(Block.allocate(across * down * TILE_TOTALS.length * 8));
      await runKernel(tileCostKernel(pass.pattern), [address, prices, totals.address], across * down, threads);
      const sums = TILE_TOTALS.map(() => 0);
      const all = totals.view(Float64Array);
      for (let at = 0; at < all.length; at++) sums[at % sums.length] += all[at];
      for (const [place, expense] of TILE_TOTALS.entries()) this.budget.spend(expense, sums[place]);
    });
  }
}
