import type { Vector2 } from '../../math/vector.js';
import { AXIS_NAMES } from '../measures/file-space.js';
import type { FileView } from './file-view.js';
import { length2, type Marks, moved } from './marks.js';

/** In ems: the size of a letter, and from an arm's tip to the letter's middle. */
const [LETTER, TO_LETTER] = [0.9, 0.55];

/** Draws the file's axes in a square at the bottom left, which is `side` pixels wide. One that is seen end on is left out. */
export function addTriad(marks: Marks, view: FileView, side: number): void {
  const { em, palette, size } = marks;
  const axes = [0, 1, 2].filter((axis) => !view.isEndOn(axis));
  const arms = axes.map((axis) => view.arm(axis));
  const letterAt = (arm: Vector2, length: number): Vector2 =>
    moved([0, 0], arm, length + (TO_LETTER * em) / length2(arm));
  const spans = (length: number): number[][] =>
    [0, 1].map((part) => {
      const reaches = [0, ...arms.map((arm) => letterAt(arm, length)[part])];
      return [Math.min(...reaches), Math.max(...reaches)];
    });
  let length = 2 * em;
  while (length > em / 2 && spans(length).some(([low, high]) => high - low > side - 1.1 * em)) length -= em / 16;
  const [x, y] = spans(length).map(([low, high]) => (side - low - high) / 2);
  const origin: Vector2 = [x, size.height - side + y];

  for (const [index, arm] of arms.entries()) {
    const [color, direction] = [palette.axes[axes[index]], moved([0, 0], arm, 1 / length2(arm))];
    const tip = moved(origin, arm, length);
    marks.line(origin, moved(tip, direction, -0.2 * em), color);
    marks.arrowhead(tip, direction, Math.min(0.5 * em, length * length2(arm)), color);
    const places = [0, 0.4, 0.8].map((further) =>
      moved(moved(origin, letterAt(arm, length), 1), direction, further * em),
    );
    marks.text(AXIS_NAMES[axes[index]].toUpperCase(), places, { size: LETTER * em, color });
  }
}
