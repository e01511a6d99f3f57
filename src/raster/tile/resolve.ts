/** The MSAA resolve, which averages a tile's samples into the pass's output, and the load that goes the other way. */

import { forRange, four, I32, I32x4, LANES, type Pointer, pointer, transpose, Vec4, when } from '../../kernel/index.js';
import { packBytes } from '../../shading/srgb.js';
import { type SamplePattern, TILE_SHIFT, TILE_SIDE } from '../records.js';
import type { Stage } from '../stage.js';

/** The place of a pixel of the tile in an output that has `bytesPerPixel`. */
export function outputAt({ pass, scratch }: Stage, x: I32, y: I32, bytesPerPixel = 4): Pointer {
  const [left, top] = [scratch.pixelX.get().toI32(), scratch.pixelY.get().toI32()];
  return pointer(pass.output.get().add(top.add(y).mul(pass.outputStride.get())).add(left.add(x).mul(bytesPerPixel)));
}

/** Goes through the tile four pixels across at a time: two rows of eight cells, four cells, or two cells of two rows. */
function forEachRun(
  stage: Stage,
  { cellPixels }: SamplePattern,
  samples: Pointer,
  body: (cells: Pointer[], rows: Pointer[]) => void,
): void {
  const [across, down] = [4 / cellPixels, Math.ceil(1 / cellPixels)];
  forRange(0, TILE_SIDE / down, 1, (y) => {
    const firstRow = y.mul(Math.ceil(cellPixels));
    const rows = LANES.slice(0, Math.ceil(cellPixels)).map((row) => outputAt(stage, I32.of(0), firstRow.add(row)));
    const rowCells = samples.plus(y.mul(down).shl(TILE_SHIFT + 4));
    forRange(0, TILE_SIDE * cellPixels * 4, 16, (offset) => {
      const first = rowCells.plus(offset.mul(across));
      const cellAt = (cell: number): Pointer =>
        first.plus((Math.floor(cell / across) * TILE_SIDE + (cell % across)) * 16);
      body(
        Array.from({ length: across * down }, (_, cell) => cellAt(cell)),
        rows.map((row) => row.plus(offset)),
      );
    });
  });
}

/** With MSAA, which of a run's four pixels a cell is in. */
function pixelOf({ cellPixels }: SamplePattern, cell: number): number {
  return Math.floor(cell * cellPixels) % 4;
}

/** Turns two rows of four pixels into two 2x2 cells, and back. */
function regroup([first, second]: I32x4[]): I32x4[] {
  return [first.shuffle([0, 1, 4, 5], second), first.shuffle([2, 3, 6, 7], second)];
}

function copyAll(values: readonly I32x4[], places: readonly Pointer[]): void {
  places.forEach((place, index) => {
    place.store(values[index]);
  });
}

const loadAll = (places: readonly Pointer[]): I32x4[] => places.map((place) => place.load(I32x4));

export function fillOutput(stage: Stage, pattern: SamplePattern): void {
  const background = stage.pass.background.splat();
  forEachRun(stage, pattern, stage.scratch.colors.place, (_, rows) => copyAll([background, background], rows));
}

/** Gives each sample the colour that its pixel has in the output. */
export function loadOutput(stage: Stage, pattern: SamplePattern): void {
  forEachRun(stage, pattern, stage.scratch.colors.place, (cells, rows) => {
    const pixels = loadAll(rows);
    copyAll(
      pattern.multisample ? cells.map((_, cell) => pixels[0].broadcast(pixelOf(pattern, cell))) : regroup(pixels),
      cells,
    );
  });
}

/** Colours count by their alpha, so what is under a transparent sample never tints an edge. */
function average(samples: readonly I32x4[]): I32x4 {
  const sum = samples
    .map((sample) => {
      const [r, g, b, a] = four((channel) =>
        sample
          .shrUnsigned(channel * 8)
          .and(255)
          .toFloat(),
      );
      return new Vec4(r.mul(a), g.mul(a), b.mul(a), a);
    })
    .reduce((a, b) => a.add(b));
  return packBytes([...sum.xyz.div(sum.w.max(1).mul(255)).parts, sum.w.div(samples.length * 255)]);
}

/** Writes 32-bit samples to the output, averaging them as colours with MSAA. */
export function storeOutput(stage: Stage, pattern: SamplePattern, samples: Pointer): void {
  forEachRun(stage, pattern, samples, (cells, rows) => {
    if (!pattern.multisample) {
      copyAll(regroup(loadAll(cells)), rows);
      return;
    }
    const byPixel = four((pixel) => cells.filter((_, cell) => pixelOf(pattern, cell) === pixel));
    const [first, ...others] = byPixel[0].flatMap((_, cell) =>
      transpose(four((pixel) => byPixel[pixel][cell].load(I32x4))),
    );
    const uniform = others.map((other) => other.eq(first)).reduce((a, b) => a.and(b));
    when(
      uniform.all(),
      () => rows[0].store(first),
      () => rows[0].store(uniform.select(first, average([first, ...others]))),
    );
  });
}
