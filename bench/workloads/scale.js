// Whether time and memory grow no faster than the job: a model and a picture, each against one a tenth as large.
import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { ms, printTable, renderApart } from '../support/measure.js';
import { output } from '../support/places.js';

/** A rippled sheet as a binary PLY without normals, written a row at a time. */
function writeSheet(path, triangles) {
  const cells = Math.ceil(Math.sqrt(triangles / 2));
  const [side, file] = [cells + 1, openSync(path, 'w')];
  const vertices = `element vertex ${side * side}\nproperty float x\nproperty float y\nproperty float z`;
  const faces = `element face ${2 * cells * cells}\nproperty list uchar int vertex_indices`;
  writeSync(file, `ply\nformat binary_little_endian 1.0\n${vertices}\n${faces}\nend_header\n`);
  for (let row = 0; row < side; row++) {
    const line = new Float32Array(side * 3);
    for (let column = 0; column < side; column++) {
      const [x, z] = [column / cells - 0.5, row / cells - 0.5];
      line.set([x, 0.03 * Math.cos(50 * Math.hypot(x, z)), z], column * 3);
    }
    writeSync(file, line);
  }
  for (let row = 0; row < cells; row++) {
    const line = Buffer.alloc(cells * 26, 3);
    for (let column = 0, a = row * side; column < cells; column++, a++) {
      for (const [corner, vertex] of [a, a + side, a + 1, a + 1, a + side, a + side + 1].entries())
        line.writeInt32LE(vertex, column * 26 + corner * 4 + (corner < 3 ? 1 : 2));
    }
    writeSync(file, line);
  }
  closeSync(file);
}

/** The whole command, from a new process to the PNG. */
function measure(triangles, side) {
  const [model, picture] = ['ply', 'png'].map((extension) => output('scale', `${triangles}-${side}.${extension}`));
  writeSheet(model, triangles);
  const figures = renderApart([model, '--size', side, '-o', picture]);
  rmSync(model);
  return figures;
}

export default async function scale() {
  const pairs = {
    '10 million triangles, 1024x1024': [measure(1e6, 1024), measure(1e7, 1024)],
    '8192x8192, 100,000 triangles': [measure(1e5, 2590), measure(1e5, 8192)],
  };
  const rows = Object.entries(pairs).map(([Job, [tenth, whole]]) => ({
    Job,
    'Time, a tenth': ms(tenth[0]),
    Time: ms(whole[0]),
    'Time grows': `${(whole[0] / tenth[0]).toFixed(1)}x`,
    'Peak, a tenth': `${Math.round(tenth[1])} MB`,
    Peak: `${Math.round(whole[1])} MB`,
    'Peak grows': `${(whole[1] / tenth[1]).toFixed(1)}x`,
  }));
  printTable('Ten times the job, from file to PNG (pictures in out/scale)', rows);
}
