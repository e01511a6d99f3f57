/** Compares the shapes of two models, whatever the order of their vertices. */
import { mat4 } from 'gl-matrix';
import { Mesh } from 'ninua';

/** The corners of every visible triangle in its pose, in the scene's space. */
export function worldCorners(model) {
  const points = [];
  for (const mesh of model.findAll((node) => node instanceof Mesh)) {
    const { positions, indices, pose } = mesh.drawnGeometry();
    const values = positions.view(Float32Array).slice();
    const used = indices ? new Set(indices.view(Uint32Array)) : Array(values.length / 3).keys();
    const vertices = [...used];
    for (const path of mesh.paths().filter(({ nodes }) => nodes.every(({ visible }) => visible !== false))) {
      const m = mesh.worldMatrix(path);
      // A skin is posed in a space of its own.
      if (pose?.skin) mat4.multiply(m, mat4.multiply(m, m, mat4.invert([], pose.skin.meshWorld)), pose.skin.space);
      for (const vertex of vertices) {
        const [x, y, z] = values.subarray(vertex * 3);
        points.push([0, 1, 2].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row]));
      }
    }
  }
  return points;
}

/** How far the loneliest of `points` is from all of `others`. */
function farthest(points, others) {
  const sorted = others.toSorted((a, b) => a[0] - b[0]);
  let worst = 0;
  for (const [x, y, z] of points) {
    let [low, high, best] = [0, sorted.length, Infinity];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle][0] < x) low = middle + 1;
      else high = middle;
    }
    for (const step of [1, -1])
      for (
        let at = step > 0 ? low : low - 1;
        sorted[at] && Math.abs(sorted[at][0] - x) < best && best > worst;
        at += step
      )
        best = Math.min(best, Math.hypot(sorted[at][0] - x, sorted[at][1] - y, sorted[at][2] - z));
    worst = Math.max(worst, best);
  }
  return worst;
}

/** The Hausdorff distance between two sets of points, as a share of the second's longest side. */
export function mismatch(points, truth) {
  const sides = [0, 1, 2].map(
    (axis) =>
      truth.reduce((most, at) => Math.max(most, at[axis]), -Infinity) -
      truth.reduce((least, at) => Math.min(least, at[axis]), Infinity),
  );
  return Math.max(farthest(points, truth), farthest(truth, points)) / Math.max(...sides);
}
