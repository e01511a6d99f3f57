import { NinuaError } from '../errors.js';
import type { DataOf } from '../kernel/index.js';
import { clamp } from '../math/elementary.js';
import type { Viewpoint } from '../math/viewpoint.js';
import type { PlacedFinish } from '../prepare/part-table.js';
import type { Tables } from '../prepare/prepared-scene.js';
import { PartFlag, PRIMITIVE_KINDS } from '../prepare/records.js';
import { Block, type Holdings, withHoldings } from '../runtime/block.js';
import { runKernel } from '../runtime/derived.js';
import { heapArray, heapView } from '../runtime/heap.js';
import type { Object3D } from '../scene/object-3d.js';
import { binnerFor, geometryKernel } from './geometry-stage.js';
import { alphaProgram, type ProgramData } from './programs.js';
import { projectionFields, tileLayout } from './projection.js';
import {
  Bin,
  BinnedTriangle,
  CHUNK_BYTES,
  Layer,
  MAX_BLENDED,
  PAGE_BYTES,
  PassRecord,
  Program,
  type SamplePattern,
  Scratch,
  Tag,
} from './records.js';
import type { FrameShaders } from './shaders/frame-shaders.js';
import { type LayersUsed, type Target, tileKernel } from './tile-stage.js';

/** Enough batches to keep every thread busy to the end, but not so small that their bins are mostly empty. */
const BATCHES_PER_THREAD = 24;
const SMALLEST_BATCH = 1024;
/** The first guess at the bins' size stops here. Pages that stay unused cost no real memory. */
const MOST_GUESSED_BYTES = 128 << 20;

/** One trip through the rasterizer. */
export interface Pass {
  readonly view: Viewpoint;
  readonly pattern: SamplePattern;
  readonly target: Target;
  /** The `PartFlag` that a part needs to be drawn. */
  readonly required: number;
  /** With this, blended surfaces are cut out at that alpha instead. */
  readonly blendedCutoff?: number;
  readonly programOf?: (finish: PlacedFinish, pattern: SamplePattern) => ProgramData;
  /** Shades the samples where nothing is drawn. */
  readonly sky?: ProgramData | undefined;
  /** The output, and whatever else the target needs. */
  readonly fields: DataOf<typeof PassRecord>;
}

/** One frame's hold on a scene: the tables as they were when it began, and the memory that its passes share. */
export class FrameJob {
  /** Resolves when mipmaps and other derived data are filled in. */
  readonly ready: Promise<unknown>;
  readonly tableFields: DataOf<typeof PassRecord>;
  private readonly finishesAddress: number;
  private shaders: FrameShaders | undefined;

  /** `listed` limits the frame to those nodes, unless it is empty. Custom shaders see `camera` in every pass. */
  constructor(
    readonly tables: Tables,
    listed: readonly Object3D[],
    readonly holdings: Holdings,
    readonly threads: number,
    readonly camera: Viewpoint,
    private readonly signal?: AbortSignal,
  ) {
    const { parts, instances } = tables;
    this.finishesAddress = holdings.pin(parts.block);
    this.tableFields = {
      instances: holdings.pin(instances.block),
      instanceCount: instances.count,
      primitives: instances.primitives,
      parts: parts.partsAddress,
      hidden: listed.length > 0 ? holdings.own(Block.from(tables.hiddenUnless(listed))).address : 0,
      scratch: holdings.allocate(Scratch.size * threads),
    };
    for (let thread = 0; thread < threads; thread++) {
      const start = (this.tableFields.scratch ?? 0) + thread * Scratch.size;
      heapArray(Uint8Array, start + Scratch.offsets.queues, Scratch.offsets.setUps - Scratch.offsets.queues).fill(0);
    }
    this.ready = parts.sources.pin(holdings);
  }

  /** The scene's custom shaders, if it has any. Only then is their compiler imported. */
  async loadShaders(): Promise<FrameShaders | undefined> {
    if (!this.shaders && this.tables.parts.finishes.some(({ shaders }) => shaders)) {
      this.shaders = new (await import('./shaders/frame-shaders.js')).FrameShaders(this);
    }
    return this.shaders;
  }

  /** Draws a pass, and tells whether it shows any of the subject. Passes of one job must not overlap. */
  draw(pass: Pass): Promise<boolean> {
    return withHoldings(async (holdings) => {
      const shaders = await this.loadShaders();
      const address = holdings.own(Block.zeroed(PassRecord.size)).address;
      const { across, down } = tileLayout(pass.view, pass.pattern);
      const { primitives } = this.tables.instances;
      const batchSize = Math.max(SMALLEST_BATCH, Math.ceil(primitives / (BATCHES_PER_THREAD * this.threads)));
      const batchCount = Math.ceil(primitives / batchSize);
      const { fields, layers } = this.kernelsFor(pass, address, holdings);
      const bins = holdings.allocate(batchCount * across * down * Bin.size);
      const drawTile = tileKernel(pass.pattern, layers, pass.target);
      const all = { ...this.tableFields, ...projectionFields(pass.view, pass.pattern), ...fields, ...pass.fields };
      PassRecord.write(heapView(), address, { ...all, required: pass.required, batchSize, batchCount, bins });

      const guess = 1.5 * primitives * BinnedTriangle.size + across * down * CHUNK_BYTES * Math.min(batchCount, 8);
      await this.bin(
        address,
        batchCount,
        Math.ceil(clamp(guess, 0, MOST_GUESSED_BYTES) / PAGE_BYTES) + batchCount,
        holdings,
      );
      await runKernel(drawTile, [address], across * down, this.threads, this.signal);
      shaders?.check();

      const flag = (name: 'tooManyLayers' | 'sawSubject'): boolean =>
        heapView().getInt32(address + PassRecord.offsets[name], true) !== 0;
      if (flag('tooManyLayers')) {
        throw new NinuaError('LIMIT_EXCEEDED', `more than ${MAX_BLENDED} blended surfaces cover one pixel`);
      }
      return flag('sawSubject');
    });
  }

  /** If the arena turns out too small, the first round has counted what a second needs. */
  private async bin(pass: number, batches: number, pages: number, holdings: Holdings): Promise<void> {
    const arena = holdings.own(Block.allocate(pages * PAGE_BYTES + CHUNK_BYTES));
    const aligned = Math.ceil(arena.address / CHUNK_BYTES) * CHUNK_BYTES;
    PassRecord.write(heapView(), pass, { arena: aligned, arenaPages: pages, pagesUsed: 0 });
    await runKernel(geometryKernel(), [pass], batches, this.threads, this.signal);
    const needed = heapView().getUint32(pass + PassRecord.offsets.pagesUsed, true);
    if (needed <= pages) return;
    arena.release();
    await this.bin(pass, batches, needed, holdings);
  }

  /** Generates what the parts in this pass need, and nothing else. */
  private kernelsFor(
    pass: Pass,
    address: number,
    holdings: Holdings,
  ): { fields: DataOf<typeof PassRecord>; layers: LayersUsed } {
    const { parts, finishes } = this.tables.parts;
    const binners = PRIMITIVE_KINDS.map(() => 0);
    const layers = { masked: false, lines: false, blended: false };
    const programs = new Map<number, ProgramData>();
    const blendedAs = pass.blendedCutoff === undefined ? 'blended' : 'masked';
    for (const { record } of parts) {
      if (!(record.flags & pass.required)) continue;
      if (!(record.flags & PartFlag.moved)) binners[record.kind] ||= binnerFor(record.kind);
      if (record.flags & PartFlag.blended) layers[blendedAs] = true;
      else if (record.flags & PartFlag.masked) layers.masked = true;
      else if (PRIMITIVE_KINDS[record.kind].mode !== 'triangles') layers.lines = true;
      if (programs.has(record.finish)) continue;
      const finish = finishes[record.finish];
      const program = this.shaders?.programFor(finish, pass) ?? {
        ...alphaProgram(this.holdings, finish, pass.pattern, pass.blendedCutoff),
        ...pass.programOf?.(finish, pass.pattern),
      };
      if (program.flags) layers.masked = true;
      programs.set(record.finish, { ...program, material: this.finishesAddress + finish.offset });
    }
    if (pass.sky) programs.set(finishes.length, pass.sky);

    const table = holdings.own(Block.zeroed((finishes.length + 1) * Program.size)).address;
    for (const [number, program] of programs) Program.write(heapView(), table + number * Program.size, program);
    const fields: DataOf<typeof PassRecord> = {
      binners,
      ...this.shaders?.lightFor(pass),
      programs: table,
      blendedLayer: Layer[blendedAs],
      emptyId: pass.sky ? address + PassRecord.offsets.sky : 0,
      sky: { tag: finishes.length << Tag.programShift },
    };
    return { fields, layers };
  }
}
