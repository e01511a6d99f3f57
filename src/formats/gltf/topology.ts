import type { PrimitiveMode } from '../../scene/nodes/mesh.js';

/** How one of glTF's seven modes lists its primitives. */
export interface Topology {
  readonly mode: PrimitiveMode;
  /** How many primitives `count` vertices make. */
  primitives(count: number): number;
  /** Which of the vertices a primitive's corner is. Plain lists have none. */
  vertexOf?(primitive: number, corner: number, count: number): number;
}

export const TOPOLOGIES: Record<number, Topology> = {
  0: { mode: 'points', primitives: (count) => count },
  1: { mode: 'lines', primitives: (count) => Math.floor(count / 2) },
  2: {
    mode: 'lines',
    primitives: (count) => (count > 1 ? count : 0),
    vertexOf: (line, end, count) => (line + end) % count,
  },
  3: { mode: 'lines', primitives: (count) => Math.max(0, count - 1), vertexOf: (line, end) => line + end },
  4: { mode: 'triangles', primitives: (count) => Math.floor(count / 3) },
  5: {
    mode: 'triangles',
    primitives: (count) => Math.max(0, count - 2),
    // Every other triangle of a strip is listed backwards, to keep the winding.
    vertexOf: (triangle, corner) => triangle + (triangle % 2 === 1 && corner > 0 ? 3 - corner : corner),
  },
  6: {
    mode: 'triangles',
    primitives: (count) => Math.max(0, count - 2),
    vertexOf: (triangle, corner) => (corner === 2 ? 0 : triangle + corner + 1),
  },
};
