import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Framebuffer, inspectModel } from 'ninua';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../support/command.ts';
import { asGlb, asText, texturedTriangle, triangle } from '../support/gltf.ts';

const png = await new Framebuffer(2, 2).encode('png');

/** Serves `routes` on loopback: bytes, or a string to redirect to. */
async function serve(routes) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const route = routes[request.url];
    if (typeof route === 'string') response.writeHead(302, { location: route }).end();
    else response.writeHead(route ? 200 : 404).end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

describe('on disk', () => {
  const modelWith = (uri) =>
    folderWith({ 'models/a.glb': asGlb(texturedTriangle(uri)), 'models/maps/my é.png': png, 'secret.png': png });

  it.each(['maps/my%20%C3%A9.png', 'maps/my é.png', './maps/../maps/my é.png', 'MAPS\\My É.PNG'])(
    'finds %s',
    async (uri) => {
      const path = join(modelWith(uri), 'models/a.glb');
      for (const source of [path, pathToFileURL(path)])
        expect(await inspectModel(source)).toMatchObject({ images: 1, warnings: [] });
    },
  );

  it.each(['../secret.png', '%2e%2e/secret.png', '..\\secret.png', 'link.png'])(
    'reads %s only with a wider root',
    async (uri) => {
      const folder = modelWith(uri);
      symlinkSync('../secret.png', join(folder, 'models/link.png'));
      const path = join(folder, 'models/a.glb');
      expect(await inspectModel(path)).toMatchObject({
        images: 0,
        warnings: [expect.stringContaining("outside the model's folder")],
      });
      expect(await inspectModel(path, { root: folder })).toMatchObject({ images: 1, warnings: [] });
    },
  );

  it('refuses an absolute path outside', async () => {
    const secret = join(folderWith({ 'secret.png': png }), 'secret.png');
    for (const uri of [secret, pathToFileURL(secret).href])
      expect((await inspectModel(join(modelWith(uri), 'models/a.glb'))).images).toBe(0);
  });

  it('makes no network request', async () => {
    const { origin, requests } = await serve({ '/a.png': png });
    const { warnings } = await inspectModel(join(modelWith(`${origin}/a.png`), 'models/a.glb'));
    expect([warnings, requests]).toEqual([[expect.stringContaining('never causes a network request')], []]);
  });

  it('needs its buffers, whole', async () => {
    const file = triangle();
    const inspect = (files) => inspectModel(join(folderWith({ 'a.gltf': asText(file, 'a.bin'), ...files }), 'a.gltf'));
    expect((await inspect({ 'a.bin': file.binary })).triangles).toBe(1);
    await expect(inspect({})).rejects.toMatchObject({
      code: 'FILE_NOT_FOUND',
      message: expect.stringContaining('a.gltf: buffer "a.bin"'),
    });
    await expect(inspect({ 'a.bin': file.binary.subarray(0, 20) })).rejects.toThrow(
      '"a.bin" has only 20: it may be truncated',
    );
  });
});

describe('as bytes', () => {
  it('reads nothing but what resolve supplies, and never asks it to climb', async () => {
    const secret = join(folderWith({ 'secret.png': png }), 'secret.png');
    expect((await inspectModel(asGlb(texturedTriangle(secret)))).images).toBe(0);
    const asked = [];
    const resolve = (name) => (asked.push(name) && name === 'a.png' ? png : undefined);
    expect((await inspectModel(asGlb(texturedTriangle('../../maps/a.png')), { resolve })).images).toBe(1);
    expect(asked).toEqual(['maps/a.png', 'a.png']);
  });
});

describe('at a URL', () => {
  it.each([
    ['a b.png', 1],
    ['inside.png', 1],
    ['outside.png', 0],
    ['../secret.png', 0],
    ['..%2Fsecret.png', 0],
    ['/secret.png', 0],
  ])('%s gives %i images', async (uri, images) => {
    const routes = {
      '/m/a%20b.png': png,
      '/secret.png': png,
      '/m/inside.png': 'a%20b.png',
      '/m/outside.png': '/secret.png',
    };
    const { origin, requests } = await serve({ ...routes, '/m/a.glb': asGlb(texturedTriangle(uri)) });
    expect((await inspectModel(new URL(`${origin}/m/a.glb`))).images).toBe(images);
    expect(requests.filter((path) => !path.startsWith('/m/'))).toEqual([]);
  });

  it('keeps to its own origin, redirects included', async () => {
    const other = await serve({ '/m/a.png': png });
    const models = {
      '/m/a.glb': asGlb(texturedTriangle(`${other.origin}/m/a.png`)),
      '/m/b.glb': asGlb(texturedTriangle('b.png')),
    };
    const { origin } = await serve({ ...models, '/m/b.png': `${other.origin}/m/a.png` });
    for (const path of Object.keys(models)) expect((await inspectModel(new URL(origin + path))).images).toBe(0);
    expect(other.requests).toEqual([]);
  });

  it('takes a string for a path, and keeps a query out of messages', async () => {
    const { origin, requests } = await serve({});
    await expect(inspectModel(`${origin}/a.glb`)).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
    expect(requests).toEqual([]);
    await expect(inspectModel(new URL(`${origin}/a.glb?token=secret`))).rejects.toThrow(
      `${origin}/a.glb: the server answered 404`,
    );
  });
});
