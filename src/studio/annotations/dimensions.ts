/** Overall sizes, drawn as on a technical drawing: beside the edges that form the outline of the part's box. */
import { type Bounds, cornersOf } from '../../math/bounds.js';
import { atan2 } from '../../math/elementary.js';
import type { Vector2 } from '../../math/vector.js';
import { roundedSize } from '../measures/file-space.js';
import type { FileView } from './file-view.js';
import { dot2, length2, type Marks, moved } from './marks.js';

/** In ems: from the box to the dimension line, how far extension lines pass that, their gap to the part, and an arrowhead. */
const [OFFSET, OVERSHOOT, GAP, ARROW] = [1.2, 0.3, 0.25, 0.65];

interface Place {
  readonly ends: Vector2[];
  readonly along: Vector2;
  /** The direction of the extension lines, and that at right angles to the edge. */
  readonly outwards: Vector2;
  readonly normal: Vector2;
  readonly score: number;
}

/** The best of the box's four edges along `axis`, each of which can be extended along either other axis. */
function placeFor(axis: number, bounds: Bounds, view: FileView): Place | undefined {
  const corners = cornersOf(bounds);
  const points = corners.map((corner) => view.project(corner));
  if (!points.every((point) => point !== undefined)) return undefined;
  const places = corners.flatMap((corner, index) =>
    [(axis + 1) % 3, (axis + 2) % 3].flatMap((other): Place[] => {
      if (index & (1 << axis) || view.isEndOn(other)) return [];
      const [along, outwards] = [
        view.direction(corner, axis),
        view.direction(corner, other, index & (1 << other) ? 1 : -1),
      ];
      const side = Math.sign(along[0] * outwards[1] - along[1] * outwards[0]);
      const normal: Vector2 = [-along[1] * side, along[0] * side];
      const isOutline = points.every((point) => dot2(moved(point, points[index], -1), normal) < 0.5);
      if (!isOutline || dot2(normal, outwards) < 0.2) return [];
      // Below or to the right, where the label and the triad are not.
      const score = 2 * normal[1] + 1.5 * normal[0] * Math.abs(normal[0]) + dot2(normal, outwards);
      return [{ ends: [points[index], points[index | (1 << axis)]], along, outwards, normal, score }];
    }),
  );
  return places.sort((a, b) => b.score - a.score)[0];
}

/** How far in from the box an extension line runs before it meets the part, or 0 if it does not. */
function distanceToPart(marks: Marks, from: Vector2, outwards: Vector2): number {
  const { width, height } = marks.size;
  for (let distance = 0; distance < Math.max(width, height); distance++)
    if (marks.touchesPart(...moved(from, outwards, -distance))) return distance;
  return 0;
}

export function addDimensions(marks: Marks, view: FileView, bounds: Bounds): void {
  const { em } = marks;
  for (const [axis, size] of roundedSize(bounds).entries()) {
    const place = size > 0 && !view.isEndOn(axis) && placeFor(axis, bounds, view);
    if (!place) continue;
    const { ends, along, outwards, normal } = place;
    const offset = (OFFSET * em) / dot2(normal, outwards);
    for (const end of ends) {
      const inset = view.isSquareOn ? distanceToPart(marks, end, outwards) : 0;
      marks.line(moved(end, outwards, GAP * em - inset), moved(end, outwards, offset + OVERSHOOT * em));
    }

    // Arrowheads that have no room between the extension lines point at them from outside.
    const [start, end] = ends.map((point) => moved(point, outwards, offset));
    const span = length2(moved(end, start, -1));
    const inwards = span < 2.6 * ARROW * em ? -1 : 1;
    const tail = inwards < 0 ? 1.4 * ARROW * em : 0;
    marks.line(moved(start, along, -tail), moved(end, along, tail));
    marks.arrowhead(start, moved([0, 0], along, -inwards), ARROW * em);
    marks.arrowhead(end, moved([0, 0], along, inwards), ARROW * em);

    // Text reads from below or from the right.
    const angle = Math.round(atan2(along[1], along[0]) * 10) / 10;
    const rotation = angle >= 80 ? angle - 180 : angle < -100 ? angle + 180 : angle;
    const middle = moved(start, along, span / 2);
    const places = [0.95, 1.5, 2.1].flatMap((out) =>
      [0, 1, -1, 2, -2].map((aside) => moved(moved(middle, normal, out * em), along, aside * em)),
    );
    marks.text(view.space.format(size), places, { rotation });
  }
}
