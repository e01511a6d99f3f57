// Solids with known measures, as positions and faces.

export function box([x0, y0, z0], [x1, y1, z1]) {
  const positions = [0, 1, 2, 3, 4, 5, 6, 7].map((at) => [at & 1 ? x1 : x0, at & 2 ? y1 : y0, at & 4 ? z1 : z0]);
  const quads = [
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
  ];
  return {
    positions,
    faces: quads.flatMap(([a, b, c, d]) => [
      [a, b, c],
      [a, c, d],
    ]),
  };
}

/** Along z from 0 to `length`. Its faces are the outer wall, the top, the inner wall and the bottom, in that order. */
export function tube(inner, outer, length, sides = 96) {
  const profile = [
    [outer, 0],
    [outer, length],
    [inner, length],
    [inner, 0],
  ];
  const turns = Array.from({ length: sides }, (_, side) => (2 * Math.PI * side) / sides);
  const positions = profile.flatMap(([radius, z]) =>
    turns.map((turn) => [radius * Math.cos(turn), radius * Math.sin(turn), z]),
  );
  const at = (ring, side) => (ring % 4) * sides + (side % sides);
  const faces = profile.flatMap((_, ring) =>
    turns.flatMap((_, side) => [
      [at(ring, side), at(ring, side + 1), at(ring + 1, side + 1)],
      [at(ring, side), at(ring + 1, side + 1), at(ring + 1, side)],
    ]),
  );
  return { positions, faces };
}

export const insideOut = ({ positions, faces }) => ({ positions, faces: faces.map((face) => face.toReversed()) });
export const trianglesOf = (...solids) =>
  solids.flatMap(({ positions, faces }) => faces.map((face) => face.map((vertex) => positions[vertex])));
export const HOLLOW_BOX = [box([0, 0, 0], [10, 8, 6]), insideOut(box([2, 2, 1], [8, 6, 5]))];
