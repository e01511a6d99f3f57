/**
 * Runs the passes of one frame. It is a sort-middle, tiled rasterizer (Molnar et al., 1994): threads first bin
 * primitives into screen tiles (geometry/), then each draws whole tiles (tile/).
 */

import type { Budget } from '../budget.js';
import type { Viewpoint } from '../frame/projection.js';
import type { DataOf } from '../kernel/index.js';
import { limitExceeded, limits } from '../limits.js';
import { clamp } from '../math/elementary.js';
import type { PlacedMaterialVariant } from '../prepare/material-table.js';
import type { Tables } from '../prepare/prepared-scene.js';
import { PRIMITIVE_KINDS, SubmeshFlag } from '../prepare/records.js';
import { Block, type ResourceScope, withScope } from '../runtime/block.js';
import { runKernel } from '../runtime/derived.js';
import { heapArray, heapView } from '../runtime/heap.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import { binnerFor, geometryKernel } from './geometry/geometry-stage.js';
import type { Pass } from './pass.js';
import type { PassCost } from './pass-cost.js';
import { ProgramTable } from './program-table.js';
import {
  Bin,
  BinnedTriangle,
  BlendedFragment,
  CHUNK_BYTES,
  FEWEST_BLENDED,
  Layer,
  PAGE_BYTES,
  PassRecord,
  QUEUE_LENGTH,
  Scratch,
  SortedFragment,
  Tag,
} from './records.js';
import type { FrameShaders } from './shaders/frame-shaders.js';
import { alphaProgram } from './tile/material-programs.js';
import { type LayersUsed, tileKernel } from './tile/tile-stage.js';
import { projectionFields, tileLayout } from './viewport.js';

/** Enough batches to keep every thread busy to the end, but not so small that their bins are mostly empty. */
const BATCHES_PER_THREAD = 24;
const SMALLEST_BATCH = 1024;
/** The first guess at the bins' size stops here. Pages that stay unused cost no real memory. */
const MOST_GUESSED_BYTES = 128 << 20;

/** Clipping can cut a primitive into this many triangles. */
const MOST_PIECES = 9;

/** Holds the scene's tables as they were when the frame began, and the memory that its passes share. */
export class Rasterizer {
  /** Resolves when mipmaps and other derived data are filled in. */
  readonly ready: Promise<unknown>;
  readonly tableFields: DataOf<typeof PassRecord>;
  /** That of the file that a job draws. A program's own scene has none. */
  readonly budget: Budget | undefined;
  private clipping: typeof import('./geometry/clip-plane-binner.js') | undefined;
  private shaders: FrameShaders | undefined;

  /** `listed` limits the frame to those nodes, unless it is empty. Custom shaders see `camera` in every pass. */
  constructor(
    readonly tables: Tables,
    listed: readonly Object3D[],
    readonly scope: ResourceScope,
    readonly threads: number,
    readonly camera: Viewpoint,
    readonly signal?: AbortSignal,
  ) {
    const { submeshes, instances } = tables;
    this.budget = tables.flattened.nodes[0].budget;
    this.tableFields = {
      instances: scope.pin(instances.block),
      instanceCount: instances.count,
      primitives: instances.primitives,
      submeshes: scope.pin(submeshes.block),
      hidden: listed.length > 0 ? scope.own(Block.from(tables.hiddenUnless(listed))).address : 0,
      scratch: scope.allocate(Scratch.size * threads),
    };
    for (let thread = 0; thread < threads; thread++) {
      const start = (this.tableFields.scratch ?? 0) + thread * Scratch.size;
      heapArray(Uint8Array, start + Scratch.offsets.queues, Scratch.offsets.setUps - Scratch.offsets.queues).fill(0);
    }
    this.ready = submeshes.sources.pin(scope);
  }

  /** The scene's custom shaders, if it has any. Only then is their compiler imported. */
  async loadShaders(): Promise<FrameShaders | undefined> {
    if (!this.shaders && this.tables.submeshes.materialVariants.some(({ shaders }) => shaders)) {
      this.shaders = new (await import('./shaders/frame-shaders.js')).FrameShaders(this);
    }
    return this.shaders;
  }

  /** Draws a pass, and tells whether any mesh shows in it. Passes must not overlap. */
  draw(pass: Pass): Promise<boolean> {
    return withScope(async (scope) => {
      const shaders = await this.loadShaders();
      const cost = this.budget && new (await import('./pass-cost.js')).PassCost(this.budget, this.tables, pass);
      if (this.tables.submeshes.materialVariants.some(({ clippings }) => clippings.length > 0))
        this.clipping ??= await import('./geometry/clip-plane-binner.js');
      const address = scope.own(Block.zeroed(PassRecord.size)).address;
      const { across, down } = tileLayout(pass.view, pass.pattern);
      const { primitives } = this.tables.instances;
      const batchSize = Math.max(SMALLEST_BATCH, Math.ceil(primitives / (BATCHES_PER_THREAD * this.threads)));
      const batchCount = Math.ceil(primitives / batchSize);
      const { fields, layers } = this.kernelsFor(pass, address, scope);
      const bins = scope.allocate(batchCount * across * down * Bin.size);
      const drawTile = tileKernel(pass.pattern, layers, pass.target);
      const all = { ...this.tableFields, ...projectionFields(pass.view, pass.pattern), ...fields, ...pass.fields };
      PassRecord.write(heapView(), address, { ...all, required: pass.required, batchSize, batchCount, bins });
      if (layers.blended) this.allocateBlendLists(pass, address, scope);

      const guess = 1.5 * primitives * BinnedTriangle.size + across * down * CHUNK_BYTES * Math.min(batchCount, 8);
      await this.bin(
        address,
        batchCount,
        Math.ceil(clamp(guess, 0, MOST_GUESSED_BYTES) / PAGE_BYTES) + batchCount,
        scope,
        cost,
      );
      await cost?.payForTiles(address, this.threads);
      await runKernel(drawTile, [address], across * down, this.threads, this.signal);
      shaders?.check();

      const flag = (name: 'tooManyLayers' | 'sawSubject'): boolean =>
        heapView().getInt32(address + PassRecord.offsets[name], true) !== 0;
      if (flag('tooManyLayers')) throw limitExceeded('blendedLayers', 'too many blended triangles touch one pixel');
      return flag('sawSubject');
    });
  }

  /** Runs the geometry stage. If the bins outgrow their arena, the first run has counted what a second needs. */
  private async bin(
    pass: number,
    batches: number,
    pages: number,
    scope: ResourceScope,
    cost?: PassCost,
  ): Promise<void> {
    const arena = scope.own(Block.allocate(pages * PAGE_BYTES + CHUNK_BYTES));
    const aligned = Math.ceil(arena.address / CHUNK_BYTES) * CHUNK_BYTES;
    const mostPages = Math.min(cost?.mostPages(batches) ?? Infinity, 0x7fffffff);
    PassRecord.write(heapView(), pass, { arena: aligned, arenaPages: pages, pagesUsed: 0, mostPages });
    await runKernel(geometryKernel(), [pass], batches, this.threads, this.signal);
    const needed = heapView().getUint32(pass + PassRecord.offsets.pagesUsed, true);
    if (needed > mostPages) cost?.refuseBins();
    if (needed <= pages) return;
    arena.release();
    await this.bin(pass, batches, needed, scope, cost);
  }

  /** Gives each thread room for as many blended fragments as one cell can have. */
  private allocateBlendLists({ pattern }: Pass, address: number, scope: ResourceScope): void {
    const layers = Math.min(limits.blendedLayers, this.tables.instances.primitives * MOST_PIECES);
    const mostBlended = Math.floor(layers) * (pattern.multisample ? 1 : 4);
    const blendedRoom = Math.max(mostBlended, FEWEST_BLENDED);
    PassRecord.write(heapView(), address, { mostBlended, blendedRoom });
    for (let thread = 0; thread < this.threads; thread++) {
      // Allocating may replace a heap that is not shared, and so comes before the view of it.
      const lists = {
        // The queue that fills the list is still added whole.
        blended: scope.allocate((blendedRoom + QUEUE_LENGTH + 8) * BlendedFragment.size),
        sorted: scope.allocate(blendedRoom * SortedFragment.size),
      };
      Scratch.write(heapView(), (this.tableFields.scratch ?? 0) + thread * Scratch.size, lists);
    }
  }

  /** Generates the kernels that this pass's submeshes need, and no others. */
  private kernelsFor(
    pass: Pass,
    address: number,
    scope: ResourceScope,
  ): { fields: DataOf<typeof PassRecord>; layers: LayersUsed } {
    const { submeshes, materialVariants } = this.tables.submeshes;
    const binners = PRIMITIVE_KINDS.flatMap(() => [0, 0]);
    const clippingOf = ({ clippings }: PlacedMaterialVariant) => (clippings.length > 0 ? this.clipping : undefined);
    const { loadDepths, storeDepths, orderedLayer } = pass;
    const layers = { masked: false, lines: false, blended: false, loadDepths, storeDepths, orderedLayer };
    const programs = new ProgramTable(materialVariants.length + 1, scope, (materialVariant) => {
      const program = this.shaders?.programFor(materialVariant, pass) ?? {
        ...alphaProgram(this.scope, materialVariant, pass.pattern, pass.blendedCutoff),
        ...pass.programOf?.(materialVariant, pass.pattern),
      };
      if (program.flags) layers[program.flags & SubmeshFlag.blended ? 'blended' : 'masked'] = true;
      return {
        ...program,
        ...pass.stateOf?.(materialVariant, pass),
        clipRegion: clippingOf(materialVariant)?.writeClipRegion(materialVariant.clippings, pass, scope),
      };
    });
    const blendedAs = pass.blendedCutoff === undefined ? 'blended' : 'masked';
    for (const { record } of submeshes) {
      if (!(record.flags & pass.required)) continue;
      const clipping = clippingOf(materialVariants[record.materialVariant]);
      if (!(record.flags & SubmeshFlag.vertexShaded))
        binners[2 * record.kind + (clipping ? 1 : 0)] ||=
          clipping?.clipPlaneBinner(PRIMITIVE_KINDS[record.kind]) ?? binnerFor(record.kind);
      if (record.flags & SubmeshFlag.blended) layers[blendedAs] = true;
      else if (record.flags & SubmeshFlag.masked) layers.masked = true;
      else if (PRIMITIVE_KINDS[record.kind].mode !== 'triangles') layers.lines = true;
      programs.include(record.materialVariant, materialVariants[record.materialVariant]);
    }
    if (pass.sky) programs.write(materialVariants.length, pass.sky);

    const fields: DataOf<typeof PassRecord> = {
      binners,
      ...this.shaders?.lightFor(pass),
      programs: programs.address,
      blendedLayer: Layer[blendedAs],
      emptyId: pass.sky ? address + PassRecord.offsets.sky : 0,
      sky: { tag: materialVariants.length << Tag.programShift },
    };
    return { fields, layers };
  }
}
