import { copyFileSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { ms, printTable, ratio, run, timeEach } from '../support/measure.js';
import { corpus, output, project } from '../support/places.js';

const SMALL_MODELS = ['Box', 'BoxTextured', 'BoxVertexColors', 'Duck', 'OrientationTest'];
const COUNT = 50;

export default async function batch() {
  const models = Array.from({ length: COUNT }, (_, index) => {
    const name = SMALL_MODELS[index % SMALL_MODELS.length];
    const path = output('batch', 'models', `${name}-${index}.glb`);
    copyFileSync(corpus('gltf', `${name}.glb`), path);
    return path;
  });
  const rows = [];
  for (const size of ['256x256', '1024x1024']) {
    const render = (files, folder) =>
      run(process.execPath, [
        project('dist/cli.js'),
        'render',
        ...files,
        '--size',
        size,
        '-o',
        output('batch', `${folder}/`),
      ]);
    const [together] = await timeEach(1, () => render(models, 'together'));
    const [apart] = await timeEach(1, () => {
      for (const model of models) render([model], 'apart');
    });
    for (const model of models) {
      const read = (folder) => readFileSync(output('batch', folder, `${basename(model, '.glb')}.render.png`));
      if (!read('together').equals(read('apart'))) throw new Error(`the two pictures of ${model} differ`);
    }
    rows.push({
      Size: size,
      'One command': ms(together),
      'Separate commands': ms(apart),
      Lead: ratio(apart, together),
    });
  }
  printTable(`${COUNT} small models (pictures in out/batch)`, rows);
}
