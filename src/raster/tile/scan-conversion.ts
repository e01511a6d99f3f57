/**
 * Scan conversion by edge functions (Pineda, 1988), in exact integers. A sample on an edge belongs to the triangle
 * that has it as a top or left edge, so neighbours cover every sample once.
 */
import {
  block,
  choose,
  doWhile,
  F32x4,
  I32,
  I32x4,
  type Jump,
  loop,
  type Mask,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import { nextCorners } from '../geometry/binning.js';
import { BinnedTriangle, CHUNK_HEADER_BYTES, Chunk, type SamplePattern, Tag, TILE_SHIFT } from '../records.js';
import type { Stage } from '../stage.js';

export type TriangleView = ViewOf<typeof BinnedTriangle>;

/** Up to this many subpixels across, a triangle's edge functions fit 32 bits without dividing first. */
const SMALL_TRIANGLE = 1 << 14;
/** Rows of more cells than this are worth trimming to the triangle's span. */
const WIDE_ROW = 4;

/** Runs `body` for the triangles of the tile's bin, in submission order. */
export function forEachTriangle(
  { scratch }: Stage,
  body: (triangle: TriangleView, layer: I32, skip: Jump) => void,
): void {
  const chunk = variable(scratch.firstChunk.get());
  loop((leave) => {
    leave(chunk.get().not());
    const end = Chunk.at(chunk.get()).end.get();
    const address = variable(chunk.get().add(CHUNK_HEADER_BYTES));
    doWhile(() => {
      const triangle = BinnedTriangle.at(address.get());
      block((skip) => body(triangle, triangle.tag.get().and(Tag.layerBits), skip));
      address.update((old) => old.add(BinnedTriangle.size));
      return address.get().ne(end);
    });
    chunk.update((old) => Chunk.at(old).next.get());
  });
}

/**
 * The three edge functions, one in each lane, at the point that `x` and `y` are measured from. They are in grid
 * steps and rounded down, which keeps their sign at every grid point.
 */
function edgeValues(x: I32x4, y: I32x4, perX: I32x4, perY: I32x4, isSmall: I32, gridShift: I32): I32x4 {
  const bias = perX
    .gt(0)
    .or(perX.eq(0).and(perY.gt(0)))
    .not()
    .as(I32x4);
  const large = (): I32x4 => {
    const step = I32.of(1).shl(gridShift).toF64();
    return [0, 1, 2].reduce((lanes, edge) => {
      const [a, b, px, py, offset] = [perX, perY, x, y, bias].map((value) => value.lane(edge).toF64());
      // No step within a tile can change the sign of a value this far from zero.
      const value = offset
        .sub(a.mul(px))
        .sub(b.mul(py))
        .div(step)
        .floor()
        .min(1 << 30)
        .max(-(1 << 30));
      return lanes.withLane(edge, value.toI32());
    }, I32x4.of(0));
  };
  return choose(isSmall, () => bias.sub(perX.mul(x)).sub(perY.mul(y)).shr(gridShift), large);
}

/** Runs `body` for the cells of the tile's window that a triangle may cover. `cell` is an offset in bytes. */
export function scanTriangle(
  { pass, scratch }: Stage,
  pattern: SamplePattern,
  triangle: TriangleView,
  skip: Jump,
  body: (cell: I32, covered: Mask, depth: F32x4) => void,
): void {
  const gridShift = pass.gridShift.get();
  const cellShift = gridShift.add(pattern.cellShift);
  const cellRange = (values: TriangleView['x'], tileCell: I32, side: number) => {
    const [a, b, c] = [0, 1, 2].map((corner) => values.at(corner).get());
    const [low, high] = [a.min(b).min(c), a.max(b).max(c)];
    const first = low
      .sub(1)
      .shr(gridShift)
      .add(1)
      .shr(pattern.cellShift)
      .sub(tileCell)
      .max(scratch.window.at(side).get());
    const last = high
      .shr(cellShift)
      .sub(tileCell)
      .min(scratch.window.at(side + 2).get());
    return {
      first,
      last,
      size: high.sub(low),
      corners: values.place.load(I32x4).sub(first.add(tileCell).shl(cellShift)),
    };
  };
  const columns = cellRange(triangle.x, scratch.cellX.get(), 0);
  const rows = cellRange(triangle.y, scratch.cellY.get(), 1);
  skip(columns.first.gt(columns.last).or(rows.first.gt(rows.last)));

  const [x, y] = [columns.corners, rows.corners];
  const [perX, perY] = [y.sub(nextCorners(y)), nextCorners(x).sub(x)];
  const atOrigin = edgeValues(x, y, perX, perY, columns.size.or(rows.size).lt(SMALL_TRIANGLE), gridShift);
  const [sampleX, sampleY] = [I32x4.of(pattern.x), I32x4.of(pattern.y)];
  const edges = [0, 1, 2].map((edge) => {
    const [a, b] = [perX.broadcast(edge), perY.broadcast(edge)];
    const row = variable(atOrigin.broadcast(edge).add(a.mul(sampleX)).add(b.mul(sampleY)));
    return { row, right: a.shl(pattern.cellShift), down: b.shl(pattern.cellShift) };
  });

  const stepSize = F32x4.of(I32.of(1).shl(gridShift).toF32());
  const [depthPerX, depthPerY] = [triangle.depthPerX.splat(), triangle.depthPerY.splat()];
  const fromCorner = (samples: I32x4, corners: I32x4): F32x4 =>
    samples.toFloat().sub(corners.broadcast(0).toFloat().div(stepSize));
  // Only the change from the first cell is stepped: it is small, so its rounding errors do not add up to much.
  const firstDepths = fromCorner(sampleX, x)
    .mul(depthPerX)
    .add(fromCorner(sampleY, y).mul(depthPerY))
    .add(triangle.depth.splat());
  const depthRow = variable(F32x4.of(0));
  const cellSteps = 1 << pattern.cellShift;
  const [depthRight, depthDown] = [depthPerX.mul(cellSteps), depthPerY.mul(cellSteps)];

  const width = columns.last.sub(columns.first);
  const rowCell = variable(rows.first.shl(TILE_SHIFT).add(columns.first).shl(4));
  const lastRowCell = rows.last.shl(TILE_SHIFT).add(columns.first).shl(4);
  // Each edge's value at the grid point of a row's first cell that is furthest inside it.
  const bestInRow = variable(
    atOrigin.add(
      perX
        .max(0)
        .add(perY.max(0))
        .mul(cellSteps - 1),
    ),
  );

  const scanRow = (): void => {
    const values = edges.map(({ row }) => variable(row.get()));
    const [depth, cell, lastCell] = [
      variable(depthRow.get()),
      variable(rowCell.get()),
      variable(rowCell.get().add(width.shl(4))),
    ];
    block((skipRow) => {
      when(width.ge(WIDE_ROW), () => {
        const crossing = bestInRow.get().toFloat().div(perX.toFloat().mul(-cellSteps));
        const from = perX.gt(0).keep(crossing.sub(0.01).ceil().toInt().max(0));
        const to = perX.lt(0).select(crossing.add(0.01).floor().toInt(), I32x4.of(width));
        const first = from.max(from.broadcast(1)).max(from.broadcast(2)).broadcast(0);
        const last = to.min(to.broadcast(1)).min(to.broadcast(2)).lane(0).min(width);
        skipRow(first.lane(0).gt(last));
        edges.forEach(({ right }, edge) => {
          values[edge].update((value) => value.add(right.mul(first)));
        });
        depth.update((value) => value.add(depthRight.mul(first.toFloat())));
        cell.set(rowCell.get().add(first.lane(0).shl(4)));
        lastCell.set(rowCell.get().add(last.shl(4)));
      });
      doWhile(() => {
        const here = cell.get();
        body(here, values[0].get().or(values[1].get()).or(values[2].get()).ge(0), depth.get().add(firstDepths));
        edges.forEach(({ right }, edge) => {
          values[edge].update((value) => value.add(right));
        });
        depth.update((value) => value.add(depthRight));
        cell.set(here.add(16));
        return here.ne(lastCell.get());
      });
    });
  };

  doWhile(() => {
    scanRow();
    for (const { row, down } of edges) row.update((value) => value.add(down));
    depthRow.update((value) => value.add(depthDown));
    bestInRow.update((value) => value.add(perY.shl(pattern.cellShift)));
    const drawn = rowCell.get();
    rowCell.set(drawn.add(16 << TILE_SHIFT));
    return drawn.ne(lastRowCell);
  });
}
