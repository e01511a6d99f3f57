/** Where side files may come from: packages, links, redirects and the search by name. */
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inspectModel, loadModel, Mesh } from 'ninua';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith, ninua } from '../support/command.js';
import { pngOf } from '../support/models.js';
import { testScene } from '../support/pictures.js';

const OBJ = 'mtllib a.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n';
const [WRONG, RIGHT] = await Promise.all([1, 2].map((width) => pngOf(width, 1, Array(width * 4).fill(255))));
const modelIn = (folder, map) => ({ [`${folder}/a.obj`]: OBJ, [`${folder}/a.mtl`]: `newmtl wood\nmap_Kd ${map}\n` });

/** True if the first file, a model, gets the right texture; otherwise its warnings. */
async function outcome(files, root?) {
  const folder = folderWith(files);
  const model = await loadModel(testScene(), join(folder, Object.keys(files)[0]), { root: root && join(folder, root) });
  return (
    model.findAll((node) => node instanceof Mesh)[0].material.diffuseMap?.image.width === 2 || model.warnings.join()
  );
}

describe.each(['model.config', 'package.xml'])('under a %s', (mark) => {
  const files = { [`p/${mark}`]: '', 'p/maps/wood.png': RIGHT, 'p/old/wood.png': WRONG };

  test.each(['../maps/wood.png', 'model://p/maps/wood.png', 'package://renamed/maps/wood.png'])(
    '%s is found',
    async (map) => expect(await outcome({ ...modelIn('p/meshes', map), ...files })).toBe(true),
  );

  test('a model may be three folders down, but not four', async () => {
    expect(await outcome({ ...modelIn('p/a/b/c', '../../../maps/wood.png'), ...files })).toBe(true);
    expect(await outcome({ ...modelIn('p/a/b/c/d', '../../../../maps/wood.png'), ...files })).toMatch(/--root/);
  });

  test('another package needs root', async () => {
    const two = { ...modelIn('p/meshes', 'model://q/maps/oak.png'), ...files, 'q/maps/oak.png': RIGHT };
    expect(await outcome(two)).toMatch(/--root/);
    expect(await outcome(two, '.')).toBe(true);
  });
});

describe('a texture that is not where the file says', () => {
  const model = modelIn('m', '/home/me/Wood.png');

  test('is found by its name, in the nearest allowed folder', async () => {
    expect(await outcome({ ...model, 'm/x/y/wood.PNG': RIGHT, 'other/wood.png': WRONG }, '.')).toBe(true);
    expect(await outcome({ ...model, 'other/wood.png': RIGHT }, '.')).toBe(true);
  });

  test('is not taken from outside, or if two have its name', async () => {
    expect(await outcome({ ...model, 'other/wood.png': RIGHT })).toMatch(/outside/);
    expect(await outcome({ ...model, 'm/x/wood.png': RIGHT, 'm/y/wood.png': RIGHT })).toMatch(/2 files have its name/);
  });

  test('is not reached through a link to a folder', async () => {
    const folder = folderWith({ ...modelIn('m', 'wood.png'), 'secret/wood.png': RIGHT });
    symlinkSync(join(folder, 'secret'), join(folder, 'm/link'));
    expect((await inspectModel(join(folder, 'm/a.obj'))).images).toBe(0);
  });
});

test('a refusal gives the root that mends it', () => {
  const folder = realpathSync(folderWith({ ...modelIn('x/y/z', '../../maps/wood.png'), 'x/maps/wood.png': RIGHT }));
  const info = (...flags) => JSON.parse(ninua(['info', 'x/y/z/a.obj', '--json', ...flags], folder).stdout);
  expect(info().warnings).toEqual([expect.stringMatching(/--root "x"$/)]);
  expect(info('--root', 'x')).toMatchObject({ images: 1, warnings: [] });
});

test('a model that is a link finds the files and links beside the link', async () => {
  const folder = folderWith({ 'blobs/1': OBJ, 'blobs/2': RIGHT, 'snapshot/a.mtl': 'newmtl wood\nmap_Kd maps/w.png\n' });
  mkdirSync(join(folder, 'snapshot/maps'));
  symlinkSync('../blobs/1', join(folder, 'snapshot/a.obj'));
  symlinkSync('../../blobs/2', join(folder, 'snapshot/maps/w.png'));
  expect(await inspectModel(join(folder, 'snapshot/a.obj'))).toMatchObject({ images: 1, warnings: [] });
});

test('after a redirect, side files are beside the final address', async () => {
  const files = { ...modelIn('/v2', 'wood.png'), '/v2/wood.png': RIGHT };
  const server = createServer(({ url }, response) => {
    const status = url === '/latest/a.obj' ? 302 : files[url] ? 200 : 404;
    response.writeHead(status, { connection: 'close', location: '/v2/a.obj' }).end(files[url]);
  });
  await new Promise<void>((ready) => server.listen(0, '127.0.0.1', ready));
  onTestFinished(() => void server.close());
  const url = new URL(`http://127.0.0.1:${server.address().port}/latest/a.obj`);
  expect(await inspectModel(url)).toMatchObject({ images: 1, warnings: [] });
});
