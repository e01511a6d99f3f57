/**
 * Draws the splats of one view as Kerbl et al. do ("3D Gaussian Splatting for Real-Time Radiance Field Rendering", 2023):
 * they are projected, listed by tile, sorted, and blended front to back.
 */
import type { Expense } from '../../budget.js';
import { viewMatrix } from '../../frame/projection.js';
import type { DataOf } from '../../kernel/index.js';
import { checkLimit } from '../../limits.js';
import { clamp } from '../../math/elementary.js';
import {
  column,
  fromColumns,
  IDENTITY,
  invert,
  multiply,
  transformDirection,
  transformPoint,
} from '../../math/matrix.js';
import { normalize, scale } from '../../math/vector.js';
import type { PlacedSplats } from '../../prepare/placed-splats.js';
import { Block } from '../../runtime/block.js';
import { runKernel } from '../../runtime/derived.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { Rasterizer } from '../rasterizer.js';
import { depthAt } from '../viewport.js';
import { compositeKernel, type Layer } from './composite.js';
import { projectKernel } from './project.js';
import { Batch, Entry, Footprint, SplatFrame, TILE_PIXELS, Workspace } from './records.js';
import { binKernel, sortKernel } from './tile-lists.js';

const BATCH_SPLATS = 2048;
const [GROUPS_PER_THREAD, MOST_CURSORS] = [8, 1 << 22];
/** Tiles are drawn in bands of rows whose lists fit in this many entries, or in two for each splat. */
const BAND_ENTRIES = 1 << 22;
/** From OpenGL's view space to one with y down and z forward. */
const HALF_TURN = fromColumns([1, 0, 0], [0, -1, 0], [0, 0, -1]);

/** Rows of tiles, and how many entries they have. */
interface Band {
  readonly firstRow: number;
  endRow: number;
  entries: number;
}

/** 32 bits for each pixel, in rows of a multiple of four. */
export interface Plane {
  readonly output: number;
  readonly outputStride: number;
}

export class SplatRasterizer {
  /** The address of the first footprint. */
  readonly footprints: number;
  /** The number of each appearance's first footprint, and one past the last. */
  readonly firsts = [0];
  private readonly address: number;
  private readonly across: number;
  private readonly down: number;
  private readonly groups: number;
  private readonly counts: Block;
  private readonly cursors: Block;
  private readonly starts: Block;
  private readonly bands: Band[] = [];
  /** The band whose sorted lists are in memory. */
  private inHand: Band | undefined;
  /** What the footprints' boxes cover, which each layer pays for. */
  private covered: [Expense, number][] = [];

  private constructor(
    private readonly rasterizer: Rasterizer,
    readonly placed: readonly PlacedSplats[],
  ) {
    const { camera, scope, threads, budget } = rasterizer;
    const total = placed.reduce((sum, { count }) => sum + count, 0);
    checkLimit('splats', total, 'the number of splats, counting every instance,');
    for (const { count } of placed) this.firsts.push(this.footprintCount + Math.ceil(count / 4) * 4);
    const { footprintCount } = this;
    budget?.spend('drawn splats', footprintCount);
    [this.across, this.down] = [camera.width, camera.height].map((side) => Math.ceil(side / TILE_PIXELS));
    const tileCount = this.across * this.down;
    const worthwhile = Math.min(footprintCount / BATCH_SPLATS, MOST_CURSORS / tileCount);
    this.groups = clamp(Math.floor(worthwhile), 1, GROUPS_PER_THREAD * threads);
    [this.counts, this.cursors] = [0, 1].map(() => scope.own(Block.zeroed(this.groups * tileCount * 4)));
    this.starts = scope.own(Block.allocate((tileCount + 1) * 4));
    this.footprints = scope.allocate(footprintCount * Footprint.size);
    this.address = scope.own(Block.zeroed(SplatFrame.size)).address;
    this.set({
      focal: camera.focal,
      principalPoint: camera.principalPoint,
      size: [camera.width, camera.height],
      near: camera.near,
      far: camera.far,
      farDepth: depthAt(camera, camera.far),
      footprints: this.footprints,
      footprintCount,
      workspaces: scope.allocate(Workspace.size * threads),
      groupSize: Math.ceil(footprintCount / this.groups),
      tilesAcross: this.across,
      tileCount,
      starts: this.starts.address,
    });
  }

  /** Projects the splats for the rasterizer's camera. */
  static async of(rasterizer: Rasterizer, placed: readonly PlacedSplats[]): Promise<SplatRasterizer> {
    const splats = new SplatRasterizer(rasterizer, placed);
    await splats.project();
    await splats.cutIntoBands();
    return splats;
  }

  /** One linear scan among sRGB ones is blended in sRGB with them. */
  get colorSpace(): 'srgb' | 'linear' {
    return this.placed.every(({ isLinear }) => isLinear) ? 'linear' : 'srgb';
  }

  /** Draws a layer, and tells whether any of its colour shows. `limits` are the depths of meshes, as `depthAt` gives them. */
  async draw(layer: Layer, { output, outputStride }: Plane, limits?: Plane): Promise<boolean> {
    for (const [expense, count] of this.covered) this.rasterizer.budget?.spend(expense, count);
    this.set({ output, outputStride, limits: limits?.output ?? 0, limitStride: limits?.outputStride, sawSubject: 0 });
    for (const band of this.bands) {
      const tiles = (band.endRow - band.firstRow) * this.across;
      if (band !== this.inHand) await this.list(band, tiles);
      await this.run(compositeKernel(layer), tiles);
    }
    return heapView().getInt32(this.address + SplatFrame.offsets.sawSubject, true) !== 0;
  }

  private get footprintCount(): number {
    return this.firsts[this.firsts.length - 1];
  }

  private set(fields: DataOf<typeof SplatFrame>): void {
    SplatFrame.write(heapView(), this.address, fields);
  }

  private run(slot: Slot, items: number): Promise<void> {
    return runKernel(slot, [this.address], items, this.rasterizer.threads, this.rasterizer.signal);
  }

  private async project(): Promise<void> {
    const { camera, scope, budget } = this.rasterizer;
    const [fromWorld, isSrgb] = [multiply(HALF_TURN, viewMatrix(camera)), this.colorSpace === 'srgb'];
    const batches = this.placed.flatMap(({ world, arrays, count, degree, isLinear }, index) => {
      const [toCamera, toOwn] = [multiply(fromWorld, world), invert(world) ?? IDENTITY];
      const sight = camera.perspective
        ? [...scale(transformPoint(toOwn, camera.eye), -1), 1]
        : [...normalize(transformDirection(toOwn, camera.forward)), 0];
      const columns = [0, 1, 2, 3].map((axis) => column(toCamera, axis));
      return Array.from({ length: Math.ceil(count / BATCH_SPLATS) }, (_, batch): DataOf<typeof Batch> => {
        const [first, encodes] = [batch * BATCH_SPLATS, Number(isLinear && isSrgb)];
        const footprints = this.footprints + (this.firsts[index] + first) * Footprint.size;
        const end = Math.min(first + BATCH_SPLATS, count);
        return { ...arrays, toCamera: columns, sight, degree, encodes, first, end, footprints };
      });
    });
    const address = scope.allocate(batches.length * Batch.size);
    for (const [index, batch] of batches.entries()) Batch.write(heapView(), address + index * Batch.size, batch);
    const { clipPlanes = [], clipIntersection = false } = this.placed[0].clippings[0] ?? {};
    const toWorld = invert(fromWorld) ?? IDENTITY;
    const planes = clipPlanes.map((plane) =>
      [0, 4, 8, 12].map((start) => plane.reduce((sum, part, row) => sum + part * toWorld[start + row], 0)),
    );
    this.set({
      batches: address,
      planes,
      planeCount: planes.length,
      planesToCut: clipIntersection ? planes.length : 1,
    });
    await this.run(projectKernel(camera.perspective), batches.length);

    // A few huge splats can cover every pixel, so too much is refused before it is even counted by tile.
    const totalOf = (field: 'tiles' | 'pixels'): number =>
      batches.reduce((total: number, _, index) => {
        const lanes = heapArray(Float32Array, address + index * Batch.size + Batch.offsets[field], 4);
        return lanes.reduce((sum, count) => sum + count, total);
      }, 0);
    this.covered = [
      ['splats in tiles', totalOf('tiles')],
      ['pixels under splats', totalOf('pixels')],
    ];
    for (const [expense, count] of this.covered) budget?.expect(expense, count);
  }

  /** Counts each tile's footprints. Bands keep the memory for lists in proportion to the splats, whatever their size. */
  private async cutIntoBands(): Promise<void> {
    const { across, down, groups, bands } = this;
    this.set({ firstRow: 0, endRow: down, cursors: this.counts.address });
    await this.run(binKernel(false), groups);
    const [counts, room] = [this.counts.view(Uint32Array), Math.max(BAND_ENTRIES, 2 * this.footprintCount)];
    for (let row = 0; row < down; row++) {
      let entries = 0;
      for (let group = 0; group < groups; group++)
        for (let tile = 0; tile < across; tile++) entries += counts[(group * down + row) * across + tile];
      const last = bands.at(-1);
      if (last && last.entries + entries <= room)
        Object.assign(last, { endRow: row + 1, entries: last.entries + entries });
      else bands.push({ firstRow: row, endRow: row + 1, entries });
    }
    const { scope, budget } = this.rasterizer;
    const most = Math.max(...bands.map(({ entries }) => entries));
    budget?.spend('sorted splats', most);
    const [entries, spare] = [0, 1].map(() => scope.allocate(most * Entry.size));
    this.set({ entries, spare, cursors: this.cursors.address });
  }

  private async list(band: Band, tiles: number): Promise<void> {
    const [counts, cursors, starts] = [this.counts, this.cursors, this.starts].map((block) => block.view(Uint32Array));
    let next = 0;
    for (let tile = 0; tile < tiles; tile++) {
      starts[tile] = next;
      for (let at = band.firstRow * this.across + tile; at < counts.length; at += this.across * this.down) {
        cursors[at] = next;
        next += counts[at];
      }
    }
    starts[tiles] = next;
    this.set({ firstRow: band.firstRow, endRow: band.endRow });
    await this.run(binKernel(true), this.groups);
    await this.run(sortKernel(), tiles);
    this.inHand = band;
  }
}
