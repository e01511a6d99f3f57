/** After a change that is meant to alter pictures: node test/determinism/scenes.js 1 > test/determinism/hashes.json */
import { delimiter } from 'node:path';
import { renderModel } from 'ninua';
import { expect, it } from 'vitest';
import { runNode } from '../support/command.ts';
import { corpus, describeIf, describeWithShared } from '../support/needs.ts';
import committed from './hashes.json';

function hashes(args, node?) {
  const { stdout, stderr } = runNode(['test/determinism/scenes.js', ...args], { node });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

it.each(['1', '2', '5'])('gives the committed pixels on %s threads', (threads) => {
  expect(hashes([threads])).toEqual(committed);
});

it('gives them on a heap that is not shared', () => {
  expect(hashes(['2', 'unshared'])).toEqual(committed);
});

describeIf(process.env.NINUA_NODES, 'NINUA_NODES, a list of node programs')('other versions of Node', () => {
  it('give them too', () => {
    const nodes = process.env.NINUA_NODES.split(delimiter);
    expect(nodes.map((node) => runNode(['--version'], { node }).stdout.slice(0, 3))).toEqual(['v20', 'v22', 'v24']);
    for (const node of nodes) expect(hashes(['2'], node), node).toEqual(committed);
  });
});

describeWithShared('real models', () => {
  it.each(['DamagedHelmet.glb', 'Sponza/Sponza.gltf'])('%s is the same file on 1, 2 and 5 threads', async (model) => {
    const options = { size: '400x300', env: corpus('fidelity/environments/spruit_sunrise_1k_HDR.hdr') };
    const files = [];
    for (const threads of [1, 2, 5])
      files.push(Buffer.from((await renderModel(corpus('gltf', model), { ...options, threads })).bytes));
    expect([files[1].equals(files[0]), files[2].equals(files[0])]).toEqual([true, true]);
  });
});
