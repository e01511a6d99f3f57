import fc from 'fast-check';
import { Framebuffer } from 'ninua';
import { describe, expect, it } from 'vitest';

const [WIDTH, HEIGHT] = [23, 17];

function frameWith(contours, flipped = false) {
  const frame = Object.assign(new Framebuffer(WIDTH, HEIGHT), { flipped });
  for (const [first, ...rest] of contours) {
    frame.moveTo(...first);
    for (const point of rest) frame.lineTo(...point);
  }
  return frame;
}

/** Rows of text, top first, for the pixels where `isLit(x, y)` in drawing coordinates. */
function sketch(isLit, flipped = false) {
  const row = (y) => Array.from({ length: WIDTH }, (_, x) => (isLit(x, y) ? '#' : '.')).join('');
  return Array.from({ length: HEIGHT }, (_, y) => row(flipped ? HEIGHT - 1 - y : y)).join('\n');
}

const inked = ({ pixels }) => sketch((x, y) => pixels[(y * WIDTH + x) * 4] !== 255);

/** In exact arithmetic: the pixel nearest the line in each column, with ties going away from the lower end. */
function isOnLine(from, to, pixel) {
  const [a, b, p] = [from, to, pixel].map((point) => point.map((value) => BigInt(Math.floor(value))));
  const size = (value) => (value < 0n ? -value : value);
  const [u, v] = size(b[1] - a[1]) > size(b[0] - a[0]) ? [1, 0] : [0, 1];
  const [start, end] = a[u] <= b[u] ? [a, b] : [b, a];
  if (p[u] < start[u] || p[u] > end[u]) return false;
  const [run, rise] = [end[u] - start[u], end[v] - start[v]];
  if (run === 0n) return p[v] === start[v];
  const miss = 2n * ((p[v] - start[v]) * run - (p[u] - start[u]) * rise) * (rise < 0n ? -1n : 1n);
  return miss > -run && miss <= run;
}

/** In exact arithmetic, for coordinates in quarters: the signed crossings at or left of a pixel's centre. */
function windingAt(contours, x, y) {
  const [px, py] = [BigInt(4 * x + 2), BigInt(4 * y + 2)];
  let winding = 0;
  for (const contour of contours) {
    const points = contour.map((point) => point.map((value) => BigInt(4 * value)));
    for (const [index, to] of points.entries()) {
      const from = points.at(index - 1);
      const [top, bottom] = from[1] < to[1] ? [from, to] : [to, from];
      const isLeft = (bottom[0] - top[0]) * (py - top[1]) <= (px - top[0]) * (bottom[1] - top[1]);
      if (top[1] <= py && py < bottom[1] && isLeft) winding += top === from ? 1 : -1;
    }
  }
  return winding;
}

const quarters = (reach) => fc.integer({ min: -4 * reach, max: 4 * (reach + 20) }).map((value) => value / 4);
const coordinate = fc.oneof({ arbitrary: quarters(0), weight: 5 }, quarters(30), quarters(100_000));
const point = fc.tuple(coordinate, coordinate);
const contours = (most) =>
  fc.array(fc.array(point, { minLength: 1, maxLength: most, size: 'max' }), { minLength: 1, maxLength: 3 });

describe('stroke', () => {
  it('lights the pixels of the reference, in either direction, clipped and flipped', () => {
    fc.assert(
      fc.property(contours(4), fc.boolean(), (path, flipped) => {
        const isLit = (x, y) => path.some((run) => run.slice(1).some((to, at) => isOnLine(run[at], to, [x, y])));
        const expected = sketch(isLit, flipped);
        expect(inked(frameWith(path, flipped).stroke())).toBe(expected);
        const backwards = path.map((run) => run.toReversed());
        expect(inked(frameWith(backwards, flipped).stroke())).toBe(expected);
      }),
      { numRuns: 300 },
    );
  });

  it.each([1e9, 1e14])('clips a line that ends %d pixels away without moving it', (distance) => {
    const slope = fc.integer({ min: -1000, max: 1000 });
    fc.assert(
      fc.property(quarters(0), quarters(0), slope, slope, fc.boolean(), (x, y, dx, dy, bothEnds) => {
        const away = (sign) => [x + (sign * dx * distance) / 997, y + (sign * dy * distance) / 997];
        const ends = [bothEnds ? away(-1) : [x, y], away(1)];
        expect(inked(frameWith([ends]).stroke())).toBe(sketch((px, py) => isOnLine(...ends, [px, py])));
      }),
    );
  });

  it('closes a contour, goes on from its start, and lays a translucent colour on once', () => {
    const frame = new Framebuffer(8, 8);
    frame.color = [0, 0, 0, 128];
    frame.moveTo(1, 1).lineTo(5, 1).lineTo(5, 5).closePath().lineTo(1, 7).stroke();
    const greys = [frame.getPixel(1, 1), frame.getPixel(5, 1), frame.getPixel(3, 3), frame.getPixel(1, 6)];
    expect(greys.map(([red]) => red)).toEqual([127, 127, 127, 127]);
  });
});

describe('fill', () => {
  it.each(['nonzero', 'evenodd'])('%s lights the pixels of the reference, clipped and flipped', (rule) => {
    fc.assert(
      fc.property(fc.oneof(contours(6), contours(40)), fc.boolean(), (path, flipped) => {
        const isLit = (x, y) => (rule === 'nonzero' ? windingAt(path, x, y) : windingAt(path, x, y) % 2) !== 0;
        expect(inked(frameWith(path, flipped).fill(rule))).toBe(sketch(isLit, flipped));
      }),
      { numRuns: 120 },
    );
  });

  it('covers each pixel exactly once with the triangles of a fan', () => {
    const inside = fc.tuple(...[WIDTH, HEIGHT].map((max) => fc.double({ min: 0, max, noNaN: true })));
    const rim = [-1.3, -0.7, 9.1, -0.7, 30.7, -0.7, 30.7, 19.9, 11.3, 19.9, -1.3, 19.9];
    fc.assert(
      fc.property(inside, (hub) => {
        const frame = new Framebuffer(WIDTH, HEIGHT);
        frame.color = [0, 0, 0, 128];
        for (let at = 0; at < rim.length; at += 2) {
          frame.clearPath().moveTo(...hub);
          frame.lineTo(rim.at(at - 2), rim.at(at - 1));
          frame.lineTo(rim[at], rim[at + 1]).fill();
        }
        expect(new Set(frame.toRGB())).toEqual(new Set([127]));
      }),
    );
  });

  it.each([1e9, 1e13, 1e200, Number.MAX_VALUE])('keeps an edge in place when a corner is %d away', (far) => {
    const wedge = [
      [0, 0],
      [-far, -far / 2],
      [-far, far],
      [far, far / 2],
    ];
    const bothSides = [
      [-far, -far / 2],
      [-far, far],
      [far, far / 2],
    ];
    for (const contour of [wedge, bothSides])
      expect(inked(frameWith([contour]).fill())).toBe(sketch((x, y) => y + 0.5 > (x + 0.5) / 2));
  });

  it('blends as source-over does', () => {
    const rgba = fc.tuple(fc.nat(255), fc.nat(255), fc.nat(255), fc.oneof(fc.constant(255), fc.nat(255)));
    fc.assert(
      fc.property(rgba, rgba, (top, bottom) => {
        const frame = new Framebuffer(2, 1).reset(bottom);
        frame.color = top;
        const [above, below] = [top[3], (bottom[3] * (255 - top[3])) / 255];
        const mixed = (value, at) =>
          at === 3 ? above + below : (value * above + bottom[at] * below) / (above + below);
        const result = frame.moveTo(0, 0).lineTo(9, 0).lineTo(0, 9).fill().getPixel(1, 0);
        for (const [at, value] of (above + below > 0 ? top.map(mixed) : bottom).entries())
          expect(Math.abs(result[at] - value)).toBeLessThan(0.5001);
      }),
      { numRuns: 1000 },
    );
  });
});
