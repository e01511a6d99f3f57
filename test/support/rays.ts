/** A seeded generator of numbers from 0 up to 1. */
export function randomNumbers(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
}

export const minus = (a, b) => a.map((part, axis) => part - b[axis]);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const unit = (a) => a.map((part) => part / Math.hypot(...a));

/** Every triangle of some meshes, as three corners in world space. */
export function worldTriangles(meshes) {
  return meshes.flatMap((mesh) => {
    const [positions, matrix] = [mesh.positions.read(), mesh.worldMatrix()];
    const indices = mesh.indices?.read() ?? Array.from({ length: positions.length / 3 }, (_, vertex) => vertex);
    const corner = (at) =>
      [0, 1, 2].map((row) =>
        [0, 1, 2].reduce(
          (sum, axis) => sum + matrix[axis * 4 + row] * positions[indices[at] * 3 + axis],
          matrix[12 + row],
        ),
      );
    return Array.from({ length: indices.length / 3 }, (_, triangle) => ({
      mesh,
      triangle,
      corners: [0, 1, 2].map((at) => corner(triangle * 3 + at)),
    }));
  });
}

/** Tests every triangle, in double precision. `margin` is how far inside its triangle the hit is. */
export function bruteForce(triangles, origin, direction) {
  let nearest = null;
  for (const { mesh, triangle, corners } of triangles) {
    const [edge1, edge2, offset] = [corners[1], corners[2], origin].map((point) => minus(point, corners[0]));
    const [p, q] = [cross(direction, edge2), cross(offset, edge1)];
    const [u, v, distance] = [dot(offset, p), dot(direction, q), dot(edge2, q)].map((value) => value / dot(edge1, p));
    if (Math.min(u, v, 1 - u - v, distance) >= 0 && distance < (nearest?.distance ?? Infinity))
      nearest = { mesh, triangle, distance, u, v, normal: unit(cross(edge1, edge2)) };
  }
  return nearest;
}
