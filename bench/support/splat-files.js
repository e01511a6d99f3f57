// Generated Gaussian splats as a standard PLY file.
const numbered = (prefix, length) => Array.from({ length }, (_, at) => prefix + at);

/** The properties that the training code writes, in its order. */
export const splatProperties = (degree) => [
  ...['x', 'y', 'z', 'nx', 'ny', 'nz'],
  ...numbered('f_dc_', 3),
  ...numbered('f_rest_', 3 * degree * (degree + 2)),
  ...['opacity', ...numbered('scale_', 3), ...numbered('rot_', 4)],
];

export const splatHeader = (count, names, format = 'binary_little_endian') =>
  `ply\nformat ${format} 1.0\nelement vertex ${count}\n${names.map((name) => `property float ${name}\n`).join('')}end_header\n`;

/** Numbers from -1 to 1, the same every time. */
export function seeded(seed = 1) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31;
  };
}

/** A torus of splats in no order, which cover it many times over whatever their number. Yields the file in pieces. */
export function* splatTorus(count, degree, overlap = 2) {
  const [names, random, size] = [splatProperties(degree), seeded(), Math.log(overlap / Math.sqrt(count))];
  yield Buffer.from(splatHeader(count, names));
  for (let done = 0; done < count; done += 10_000) {
    const rows = new Float32Array(Math.min(10_000, count - done) * names.length);
    for (let at = 0; at < rows.length; at += names.length) {
      const [u, v, tail] = [Math.PI * random(), Math.PI * random(), at + names.length - 8];
      const ring = 1 + 0.4 * Math.cos(v);
      rows.set([ring * Math.cos(u), 0.4 * Math.sin(v), ring * Math.sin(u)], at);
      rows.set([Math.sin(9 * u), Math.cos(5 * v), Math.sin(u + v)], at + 6);
      for (let place = at + 9; place < tail; place++) rows[place] = 0.15 * random();
      rows.set([1 + 2 * random(), ...[0, 0, -1].map((less) => size + less + random() / 2)], tail);
      rows.set([random(), random(), random(), random()], tail + 4);
    }
    yield Buffer.from(rows.buffer);
  }
}
