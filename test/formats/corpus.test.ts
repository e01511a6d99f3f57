import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inspectModel } from 'ninua';
import { expect, test } from 'vitest';
import { folderWith } from '../support/command.js';
import { corpus, describeWithProgram, describeWithShared } from '../support/needs.js';
import { difference, pictureOf } from '../support/pictures.js';

const models = ['obj', 'dae', 'stl', 'ply'].flatMap((kind) =>
  (existsSync(corpus(kind)) ? readdirSync(corpus(kind), { recursive: true }) : [])
    .filter((path) => /\.(obj|dae|zae|stl|ply)$/i.test(path as string))
    .map((path) => `${kind}/${path}`),
);
const WITHOUT_MESHES = ['cameras.dae', 'lights.dae'];
const drawable = models.filter((path) => !WITHOUT_MESHES.includes(basename(path)));

/** assimp exports no point cloud, and takes a list of strips for one face, so for these its bounds are compared. */
const BOUNDS_ONLY = {
  'obj/point_cloud.obj': { triangles: 0, points: 3 },
  'ply/points.ply': { triangles: 0, points: 4 },
  'ply/pond.0.ply': { triangles: 0, points: 70_051 },
  // A closed surface without handles has twice as many triangles as vertices, less four.
  'ply/igea.ply': { triangles: 2 * 134_345 - 4 },
};

/** What assimp reads, once it has written it out as plain triangles in world space. */
function assimpSays(path) {
  const flat = join(folderWith(), 'flat.obj');
  // It cannot read a colour that starts with a space.
  const trimmed = () => join(folderWith({ 'a.dae': readFileSync(path, 'utf8').replace(/>\s+/g, '>') }), 'a.dae');
  execFileSync(
    'assimp',
    ['export', path.endsWith('library_animation_clips.dae') ? trimmed() : path, flat, '-tri', '-ptv'],
    { stdio: 'ignore' },
  );
  const lines = readFileSync(flat, 'latin1')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const vertices = lines.filter(([keyword]) => keyword === 'v');
  const size = [1, 2, 3].map((axis) => {
    const values = Float64Array.from(vertices, (vertex) => Number(vertex[axis])).sort();
    return values[values.length - 1] - values[0];
  });
  return { triangles: lines.filter(([keyword]) => keyword === 'f').length, size };
}

describeWithProgram('assimp')('the corpus against assimp', () => {
  test.each(drawable.filter((path) => !(path in BOUNDS_ONLY)))('%s has the same triangles and size', async (path) => {
    const { triangles, bounds } = await inspectModel(corpus(path), path.startsWith('stl') ? { up: 'y' } : {});
    const theirs = assimpSays(corpus(path));
    expect(triangles).toBe(theirs.triangles);
    for (const axis of [0, 1, 2])
      expect((bounds.max[axis] - bounds.min[axis] - theirs.size[axis]) / Math.max(...theirs.size)).toBeCloseTo(0, 3);
  });

  test.each(Object.entries(BOUNDS_ONLY))('%s has the same bounds', async (path, counts) => {
    const report = execFileSync('assimp', ['info', corpus(path), '--raw'], { encoding: 'utf8' });
    const theirs = Array.from(report.matchAll(/imum point +\((.*)\)/g), ([, numbers]) =>
      numbers.split(' ').map(Number),
    );
    const info = await inspectModel(corpus(path));
    expect(info).toMatchObject(counts);
    expect([info.bounds.min, info.bounds.max]).toEqual(
      theirs.map((corner) => corner.map((value) => expect.closeTo(value, 4))),
    );
  });
});

describeWithShared('the corpus', () => {
  test.each(drawable)('%s renders with its textures', async (path) => {
    const root = corpus(path.slice(0, 3));
    const { pixels } = await pictureOf(corpus(path), { size: '48x48', root });
    expect(pixels.some((byte, at) => at % 4 === 3 && byte > 0)).toBe(true);
    expect((await inspectModel(corpus(path), { root })).warnings.join()).not.toMatch(/^texture|library "/);
  });

  test('files of only cameras or lights load them', async () => {
    expect(await inspectModel(corpus('dae/lights.dae'))).toMatchObject({ triangles: 0, lights: 4, warnings: [] });
    expect(await inspectModel(corpus('dae/cameras.dae'))).toMatchObject({ triangles: 0, warnings: [] });
  });

  test.each([
    ['dae/duck.zae', 'dae/duck/duck.dae'],
    ['ply/fuze/fuze.ply', 'ply/fuze/fuze_ascii.ply'],
    ['stl/Spider_ascii.stl', 'stl/Spider_binary.stl'],
    ['ply/bun_zipper.ply', 'obj/stanford-bunny.obj'],
  ])('%s looks like %s', async (one, other) => {
    expect(difference(await pictureOf(corpus(one)), await pictureOf(corpus(other))).rms).toBeLessThan(1);
  });
});
