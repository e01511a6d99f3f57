/** Scanline polygon filling with an active edge list, sampled at pixel centres. */

export type FillRule = 'nonzero' | 'evenodd';

/** An edge that reaches beyond this is measured from where it enters the picture, or rounding would move it. */
const FAR = 2 ** 24;
/** Keeps a far edge's products from overflowing, and changes no digit of its slope. */
const SHRINK = 2 ** -16;
/** Up to this many crossings in a row, inserting each in order beats a general sort. */
const FEW_CROSSINGS = 24;

// An edge's fields in `edges`. It runs downwards; `RISES` says that its contour ran the other way.
const [X, Y, RUN, DROP, END_ROW, RISES, FIELDS] = [0, 1, 2, 3, 4, 5, 6];

/** Keeps its working arrays between polygons, because most polygons are small. */
export class PolygonFiller {
  private edges = new Float64Array(0);
  private active = new Int32Array(0);
  private crossings = new Int32Array(0);
  /** Lists of the edges that start in each row: an edge's number plus one, or zero at the end. */
  private firstInRow = new Int32Array(0);
  private nextInRow = new Int32Array(0);
  private edgeCount = 0;
  private firstRow = 0;
  private endRow = 0;

  /** Starts a polygon of up to `corners` corners in a picture of `height` rows. */
  begin(corners: number, height: number): void {
    if (this.active.length < corners) {
      this.edges = new Float64Array(corners * 2 * FIELDS);
      this.active = new Int32Array(corners * 2);
      this.crossings = new Int32Array(corners * 2);
      this.nextInRow = new Int32Array(corners * 2);
    }
    if (this.firstInRow.length !== height) this.firstInRow = new Int32Array(height);
    this.edgeCount = 0;
    this.firstRow = height;
    this.endRow = 0;
  }

  /** Starts a polygon of these contours, each the x and y of its corners in turn. */
  beginWith(contours: readonly (readonly number[])[], height: number): void {
    this.begin(
      contours.reduce((sum, points) => sum + points.length / 2, 0),
      height,
    );
    for (const points of contours)
      for (let at = 0, before = points.length - 2; at < points.length; before = at, at += 2)
        this.addEdge(points[before], points[before + 1], points[at], points[at + 1]);
  }

  addEdge(x0: number, y0: number, x1: number, y1: number): void {
    // Measuring from the upper end gives two neighbours the same crossings for the edge that they share.
    const rises = y1 < y0;
    const x = rises ? x1 : x0;
    const y = rises ? y1 : y0;
    const endX = rises ? x0 : x1;
    const bottom = rises ? y0 : y1;
    const firstRow = Math.max(Math.ceil(y - 0.5), 0);
    const endRow = Math.min(Math.ceil(bottom - 0.5), this.firstInRow.length);
    if (firstRow >= endRow) return;
    const { edges } = this;
    const edge = this.edgeCount++;
    const isFar = Math.abs(x) + Math.abs(endX) + Math.abs(y) + Math.abs(bottom) > FAR;
    edges[edge * FIELDS + X] = isFar ? exactCrossing([x, y, endX, bottom, firstRow + 0.5]) : x;
    edges[edge * FIELDS + Y] = isFar ? firstRow + 0.5 : y;
    edges[edge * FIELDS + RUN] = endX * SHRINK - x * SHRINK;
    edges[edge * FIELDS + DROP] = bottom * SHRINK - y * SHRINK;
    edges[edge * FIELDS + END_ROW] = endRow;
    edges[edge * FIELDS + RISES] = rises ? 1 : 0;
    this.nextInRow[edge] = this.firstInRow[firstRow];
    this.firstInRow[firstRow] = edge + 1;
    this.firstRow = Math.min(this.firstRow, firstRow);
    this.endRow = Math.max(this.endRow, endRow);
  }

  /** Calls `span` for each run of pixels inside. A centre on a left or top edge is inside; on a right or bottom one, not. */
  fill(rule: FillRule, width: number, span: (row: number, start: number, end: number) => void): void {
    const { edges, active, crossings, firstInRow, nextInRow } = this;
    const insideBits = rule === 'evenodd' ? 1 : -1;
    let count = 0;
    for (let row = this.firstRow; row < this.endRow; row++) {
      for (let edge = firstInRow[row]; edge !== 0; edge = nextInRow[edge - 1]) active[count++] = (edge - 1) * FIELDS;
      firstInRow[row] = 0;

      const total = count;
      const few = total <= FEW_CROSSINGS;
      count = 0;
      for (let index = 0; index < total; index++) {
        const edge = active[index];
        const x = edges[edge + X] + ((row + 0.5 - edges[edge + Y]) * edges[edge + RUN]) / edges[edge + DROP];
        const column = x <= 0 ? 0 : x >= width ? width : Math.ceil(x - 0.5) | 0;
        const crossing = (column << 1) | edges[edge + RISES];
        let place = index;
        for (; few && place > 0 && crossings[place - 1] > crossing; place--) crossings[place] = crossings[place - 1];
        crossings[place] = crossing;
        if (row + 1 < edges[edge + END_ROW]) active[count++] = edge;
      }
      if (!few) crossings.subarray(0, total).sort();

      for (let index = 0, winding = 0, start = 0; index < total; index++) {
        const column = crossings[index] >> 1;
        if ((winding & insideBits) === 0) start = column;
        winding += (crossings[index] & 1) * 2 - 1;
        if ((winding & insideBits) === 0 && column > start) span(row, start, column);
      }
    }
  }
}

/** The x at which an edge reaches `y`, in fixed point with as many digits as it takes. */
function exactCrossing(values: number[]): number {
  const ONE = 2 ** 54;
  const [x0, y0, x1, y1, y] = values.map(
    (value) => BigInt(Math.trunc(value)) * BigInt(ONE) + BigInt(Math.round((value % 1) * ONE)),
  );
  return Number(x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) / ONE;
}
