import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished } from 'vitest';
import { project } from '../../bench/support/places.js';
import { sharpPicture, startViewer, whenLoaded } from '../../bench/support/viewer.js';
import { folderWith, ninua } from '../support/command.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium } from '../support/pages.js';

const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n';
const PAINT = 'newmtl paint\nKd 1 0 0\n';

async function serve(args, cwd?) {
  const { address, close } = await startViewer(args, cwd);
  onTestFinished(close);
  return address;
}

describe('the server of ninua view', () => {
  const get = (address, path, options = {}) =>
    new Promise((resolve, reject) => {
      const onResponse = async (response) => resolve([response.statusCode, (await response.toArray()).join('')]);
      request(address, { path: new URL(address).pathname + path.slice(1), agent: false, ...options }, onResponse)
        .on('error', reject)
        .end();
    });

  it('serves the model and what it refers to, to loopback names, and nothing else', async () => {
    const model = `mtllib Paint.MTL\nmtllib ../outside.mtl\n${TRIANGLE}`;
    const folder = folderWith({
      'in/model.obj': model,
      'in/paint.mtl': PAINT,
      'in/notes.txt': 'private',
      'outside.mtl': PAINT,
    });
    const address = await serve(['in/model.obj'], folder);
    expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
    for (const token of ['', `${'0'.repeat(32)}/`])
      for (const path of ['/', '/model', '/session', '/viewer.js'])
        expect((await get(new URL(`/${token}`, address), path))[0]).toBe(403);
    expect(await get(address, '/model')).toEqual([200, model]);
    const listed = JSON.parse((await get(address, '/side-files'))[1]);
    expect(listed.map(({ reference, problem }) => [reference, problem?.code])).toEqual([
      ['Paint.MTL', undefined],
      ['../outside.mtl', 'FILE_FORBIDDEN'],
    ]);
    expect(await get(address, '/side-files/0')).toEqual([200, PAINT]);
    for (const path of [
      '/notes.txt',
      '/side-files/1',
      '/side-files/notes.txt',
      '/../cli.js',
      '/%2e%2e/cli.js',
      '/environment',
    ])
      expect((await get(address, path))[0], path).toBe(404);
    const statusFor = async (host) => (await get(address, '/model', { headers: { host } }))[0];
    expect(await Promise.all(['localhost:1', 'example.test', 'localhost.example.test'].map(statusFor))).toEqual([
      200, 403, 403,
    ]);
    expect((await get(address, '/model', { method: 'POST' }))[0]).toBe(405);

    const taken = ninua(['view', 'in/model.obj', '--port', new URL(address).port], folder);
    expect([taken.status, taken.stderr]).toEqual([1, expect.stringMatching(/port \d+: it is in use/)]);
  });

  it.each([
    [['absent.glb'], 1, /absent.glb: no such file/],
    [['package.json', '--port', '70000'], 2, /--port must be/],
    [['a.glb', 'b.glb'], 2, /one model/],
  ])('refuses %j', (args, status, message) => {
    expect(ninua(['view', ...args])).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  });
});

describeWithProgram('chromium')('the viewer', () => {
  const open = useChromium();

  async function openViewer(args, cwd?) {
    const context = { viewport: { width: 740, height: 600 }, permissions: ['clipboard-read', 'clipboard-write'] };
    const page = await open(await serve(args, cwd), context);
    await whenLoaded(page);
    return Object.assign(page, {
      async expectNewPicture(change) {
        const before = await sharpPicture(page);
        await change();
        await expect.poll(async () => (await sharpPicture(page)) !== before).toBe(true);
      },
      async command() {
        // The notice goes away by itself, so it is watched for from before the click.
        await page.locator('#toast').evaluate((toast) => {
          window.notice = new Promise((done) =>
            new MutationObserver(() => done(toast.textContent)).observe(toast, { childList: true }),
          );
        });
        await page.getByRole('button', { name: 'Copy command' }).click();
        expect(await page.evaluate('notice')).toMatch(/^Copied/);
        return page.evaluate(() => navigator.clipboard.readText());
      },
      async savedPixels() {
        const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save PNG').click()]);
        return sharp(await download.path())
          .raw()
          .toBuffer();
      },
      async drop(files) {
        const dataTransfer = await page.evaluateHandle((entries) => {
          const transfer = new DataTransfer();
          for (const [name, text] of entries) transfer.items.add(new File([text], name));
          return transfer;
        }, Object.entries(files));
        for (const type of ['dragover', 'drop']) await page.dispatchEvent('canvas', type, { dataTransfer });
      },
    });
  }

  it('loads a model, orbits, picks, resizes, plays, and survives a broken file', async () => {
    const page = await openViewer([corpus('gltf/CesiumMilkTruck-Draco/CesiumMilkTruck.gltf')]);
    expect(await page.textContent('#summary')).toBe('3,624 triangles');
    expect(await page.evaluate('crossOriginIsolated')).toBe(true);

    await page.expectNewPicture(async () => {
      await page.mouse.move(200, 300);
      await page.mouse.down();
      await page.mouse.move(100, 300, { steps: 2 });
      await page.mouse.up();
    });
    expect(await page.command()).toMatch(/--orbit 91\.\d+,63,/);

    await page.mouse.click(240, 320);
    expect(await page.textContent('#tree [aria-pressed=true]')).toBe('Cesium_Milk_TruckMesh');
    await page.expectNewPicture(() => page.locator('#tree .node').first().click());
    expect(await page.textContent('#details')).toContain('Triangles3,624');

    await page.setViewportSize({ width: 360, height: 640 });
    await expect.poll(() => page.locator('canvas').evaluate(({ width }) => width)).toBe(360);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);

    await page.drop({ 'broken.glb': 'glTF??' });
    await page
      .getByRole('alert')
      .getByText(/^broken.glb: the file is truncated/)
      .waitFor();
    expect(await page.title()).toContain('CesiumMilkTruck.gltf');

    const playAWhile = async () => {
      await page.getByRole('button', { name: 'Play' }).click();
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      await page.getByRole('button', { name: 'Pause' }).click();
      return page.textContent('#clock');
    };
    // The clip loops, and near either end the wheels are as they began.
    await page.expectNewPicture(() => expect.poll(playAWhile).toMatch(/^0\.[1-9]/));

    await page.drop({ 'paint.mtl': PAINT, 'mine.obj': `mtllib materials\\Paint.mtl\n${TRIANGLE}` });
    await page.getByText('1 triangle', { exact: true }).waitFor();
    expect([await page.isVisible('#error'), await page.isVisible('#playback')]).toEqual([false, false]);
  });

  it('keeps names as text, and copies a command that draws the picture it saves', async () => {
    const name = `-<img src=x onerror=alert(1)> it's "$(touch hit)" \`touch hit\` \\`;
    const gltf = JSON.parse(readFileSync(corpus('gltf/AnimatedTriangle/AnimatedTriangle.gltf'), 'utf8'));
    for (const item of [...gltf.nodes, ...gltf.meshes, ...gltf.animations]) item.name = name;
    const buffers = gltf.buffers.map(({ uri }) => [uri, readFileSync(corpus('gltf/AnimatedTriangle', uri))]);
    const folder = folderWith({ [`${name}.gltf`]: JSON.stringify(gltf), ...Object.fromEntries(buffers) });
    const env = corpus('fidelity/environments/lightroom_14b.hdr');
    const page = await openViewer(['--env', env, '--', `${name}.gltf`], folder);
    await expect.poll(() => page.inputValue('#environment')).toBe('lightroom_14b.hdr');
    await page.locator('#tree .node').last().click();
    expect([
      await page.textContent('#details dd'),
      await page.textContent('#clip'),
      await page.locator('img').count(),
    ]).toEqual([name, name, 0]);

    await page.getByLabel('Edges').check();
    await page.getByLabel('Tone').selectOption('ACES');
    await page.getByLabel('Background').selectOption('Environment');
    await page.locator('[name=stops]').fill('-1');
    await page.getByLabel('Time').fill('0.1');
    const [command, saved] = [await page.command(), await page.savedPixels()];
    const shell = `ninua() { "${process.execPath}" "${project('dist/cli.js')}" "$@"; }; ${command} -o out.png; test ! -e hit`;
    execFileSync('sh', ['-c', shell], { cwd: folder });
    const rendered = await sharp(join(folder, 'out.png')).raw().toBuffer();
    expect(rendered.length).toBe(saved.length);
    // The command's numbers are rounded, which may move an edge past a sample.
    expect(rendered.filter((byte, index) => Math.abs(byte - saved[index]) > 1).length).toBeLessThan(100);
  });

  it('shows passes and warnings, path-traces, and opens a dropped folder', async () => {
    const page = await openViewer(['model.obj'], folderWith({ 'model.obj': `mtllib absent.mtl\n${TRIANGLE}` }));
    expect(await page.textContent('#warning-list')).toMatch(/absent.mtl/);
    await page.expectNewPicture(() => page.getByLabel('Normal').check());
    const colors = new Set(new Uint32Array(new Uint8Array(await page.savedPixels()).buffer));
    expect(colors).toEqual(new Set([0xff26201d, 0xffff8080]));
    expect(await page.getByLabel('Path tracing').isDisabled()).toBe(true);

    await page.getByLabel('Colour').check();
    await page.getByLabel('Path tracing').check();
    await page.getByText(/Path trac.* \d+ samples/).waitFor();
    expect(await page.command()).toContain('--trace 256');
    await page.getByLabel('Path tracing').uncheck();
    await page.locator('#tracing').waitFor({ state: 'hidden' });

    const input = await page.context().newCDPSession(page);
    const data = { items: [], files: [corpus('gltf/AnisotropyBarnLamp-KTX2-Basisu')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'drop']) await input.send('Input.dispatchDragEvent', { type, x: 99, y: 99, data });
    await expect.poll(() => page.textContent('#summary')).toBe('10,203 triangles');
  });
});
