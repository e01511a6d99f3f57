/**
 * The tile stage, the second half of a pass: one thread takes a tile from its bin, through the visibility buffer,
 * shading and blending, to its pixels.
 */

import { F32x4, forRange, I32, I32x4, type Lanes, type Pointer, pointer, variable, when } from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { Bin, CHUNK_BYTES, Chunk, Layer, type SamplePattern, TILE_CELLS, TILE_SHIFT, TILE_SIDE } from '../records.js';
import { type Stage, stageOnThread } from '../stage.js';
import { blendKernel, compositeKernel } from './blending.js';
import { Layers } from './compositing.js';
import { dataKernel } from './data-output.js';
import { collectKernel } from './fragment-queues.js';
import { fillOutput, loadOutput, storeOutput } from './resolve.js';
import { linesKernel, maskedKernel, opaqueKernel } from './visibility-buffer.js';
import { type DisplayTransform, FINAL_COLOR, hasLayer, writeSamplesKernel } from './write-samples.js';

interface ColorTarget extends DisplayTransform {
  readonly kind: 'color';
  /** A `compositeKernel` to use in place of the usual one. */
  readonly composite?: Slot;
}

/**
 * What a pass makes: a picture; the depth, normal and id of each pixel; only the rasterizer's own depths; or whatever a
 * kernel of its own writes from the visibility buffer of every tile.
 */
export type Target = ColorTarget | { readonly kind: 'data' | 'depth' } | { readonly kind: 'own'; readonly write: Slot };

/** Kernels that a pass may add to each tile. */
export interface TileSteps {
  /** Fills the depths before anything is drawn, and takes them when all is. */
  readonly loadDepths?: Slot | undefined;
  readonly storeDepths?: Slot | undefined;
  readonly orderedLayer?: Slot | undefined;
}

/** Which layers the scene has. The kernels for the others are not generated. */
export interface LayersUsed extends TileSteps {
  readonly masked: boolean;
  readonly lines: boolean;
  readonly blended: boolean;
}

/** Joins the batches' bins of one tile into one list, in the order of the batches. */
export function joinBins({ pass, scratch }: Stage, tile: I32): void {
  const link = variable(scratch.firstChunk.place.address);
  const setLink = (chunk: I32): void => pointer(link.get()).store(chunk);
  forRange(0, pass.batchCount.get(), 1, (batch) => {
    const bin = Bin.at(pass.bins.get(), batch.mul(pass.tileCount.get()).add(tile));
    when(bin.head.get(), () => {
      const last = Chunk.at(bin.cursor.get().sub(1).and(-CHUNK_BYTES));
      last.end.set(bin.cursor.get());
      setLink(bin.head.get());
      link.set(last.next.place.address);
    });
  });
  setLink(I32.of(0));
}

export function enterTile({ pass, scratch }: Stage, pattern: SamplePattern, tile: I32): void {
  const row = tile.divUnsigned(pass.tilesAcross.get());
  const [x, y] = [tile.sub(row.mul(pass.tilesAcross.get())).shl(TILE_SHIFT), row.shl(TILE_SHIFT)];
  scratch.cellX.set(x);
  scratch.cellY.set(y);
  scratch.pixelX.set(x.toF32().mul(pattern.cellPixels));
  scratch.pixelY.set(y.toF32().mul(pattern.cellPixels));
  scratch.window.set(I32x4.of(0));
  scratch.window.at(2).set(
    pass.lastGridX
      .get()
      .shr(pattern.cellShift)
      .sub(x)
      .min(TILE_SIDE - 1),
  );
  scratch.window.at(3).set(
    pass.lastGridY
      .get()
      .shr(pattern.cellShift)
      .sub(y)
      .min(TILE_SIDE - 1),
  );
}

function fill(place: Pointer, vectors: number, value: Lanes): void {
  forRange(0, vectors * 16, 128, (offset) => {
    for (let step = 0; step < 128; step += 16) place.plus(offset).plus(step).store(value);
  });
}

function findVisible(stage: Stage, pattern: SamplePattern, layers: LayersUsed): void {
  const { pass, scratch } = stage;
  if (layers.loadDepths) stage.call(layers.loadDepths);
  else fill(scratch.depths.place, TILE_CELLS, pass.farDepth.splat());
  fill(scratch.ids.place, TILE_CELLS, pass.emptyId.splat());
  stage.call(opaqueKernel(pattern));
  if (layers.masked) when(hasLayer(stage, Layer.masked), () => stage.call(maskedKernel(pattern)));
  if (layers.lines) when(hasLayer(stage, Layer.lines), () => stage.call(linesKernel(pattern)));
}

function paint(
  stage: Stage,
  pattern: SamplePattern,
  layers: LayersUsed,
  { tone, fog, glass, composite }: ColorTarget,
): void {
  const displayTransform = { tone, fog, glass: Boolean(glass) };
  const { pass, scratch } = stage;
  const ifBlended = (body: () => void): void => {
    if (layers.blended) when(hasLayer(stage, Layer.blended), body);
  };
  when(
    pass.keep.get(),
    () => loadOutput(stage, pattern),
    () => fill(scratch.colors.place, TILE_CELLS, pass.background.splat()),
  );
  ifBlended(() => fill(scratch.radiances.place, TILE_CELLS * 4, F32x4.of(FINAL_COLOR)));
  stage.call(collectKernel(pattern, writeSamplesKernel(displayTransform)));
  ifBlended(() => {
    const usual = (): Slot =>
      compositeKernel('compositeCell', displayTransform, (...start) => new Layers(displayTransform, ...start));
    stage.call(blendKernel(pattern, composite ?? usual()));
  });
  for (const step of [layers.orderedLayer, layers.storeDepths]) if (step) stage.call(step);
  storeOutput(stage, pattern, scratch.colors.place);
}

export function tileKernel(pattern: SamplePattern, layers: LayersUsed, target: Target): Slot {
  return kernel(
    'drawTile',
    [pattern, layers, target],
    { tile: I32, thread: I32, address: I32 },
    ({ tile, thread, address }) => {
      const stage = stageOnThread(address, thread);
      const { pass, scratch } = stage;
      enterTile(stage, pattern, tile);
      joinBins(stage, tile);
      when(
        scratch.firstChunk
          .get()
          .or(pass.emptyId.get())
          .or(Number(target.kind === 'own')),
        () => {
          findVisible(stage, pattern, layers);
          if (target.kind === 'color') paint(stage, pattern, layers, target);
          else if (target.kind === 'data') stage.call(collectKernel(pattern, dataKernel(pattern)));
          else if (target.kind === 'own') stage.call(target.write);
          else storeOutput(stage, pattern, scratch.depths.place);
        },
        () => when(pass.keep.get().not(), () => fillOutput(stage, pattern)),
      );
    },
  );
}
