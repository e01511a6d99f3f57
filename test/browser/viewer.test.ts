import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sharpPicture, startViewer, whenLoaded } from '../../bench/support/viewer.js';
import { folderWith, ninua } from '../support/command.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium } from '../support/pages.js';
import { BALL_OF_POINTS, GROWING_TRIANGLE, instancesOfSquare } from '../support/viewer-models.js';
import { countDifferences, pixelsOf, pixelsOfCommand, pixelsOfPage } from '../support/viewer-pictures.js';

const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n';
const PAINT = 'newmtl paint\nKd 1 0 0\n';
const PHONE = { width: 360, height: 640 };

const isOutline = (...color) => color.join() === '255,180,84';

/** The places on the canvas whose red, green and blue pass a test. */
async function placesOf(page, test) {
  const [pixels, width] = [await pixelsOfPage(page), await page.locator('canvas').evaluate((canvas) => canvas.width)];
  return Array.from({ length: pixels.length / 4 }, (_, at) => at)
    .filter((at) => test(...pixels.subarray(at * 4, at * 4 + 3)))
    .map((at) => [at % width, Math.floor(at / width)]);
}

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

  const contextFor = (viewport) => ({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });

  async function openViewer(args, cwd?, viewport = { width: 740, height: 600 }) {
    const page = await open(await serve(args, cwd), contextFor(viewport));
    await whenLoaded(page);
    return withHelpers(page);
  }

  function withHelpers(page) {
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
        return pixelsOf(await download.path());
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
    const facts = await page.locator('#details').boundingBox();
    expect(facts.y + facts.height).toBeLessThanOrEqual(601);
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
    expect(countDifferences(await pixelsOfCommand(command, folder), saved)).toBeLessThan(100);
    expect(existsSync(join(folder, 'hit'))).toBe(false);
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

  it('draws a folder of splats as the command does, selects them, and says why it cannot trace them', async () => {
    const folder = folderWith({});
    const page = await openViewer([corpus('splat/playbot-8k')], folder, PHONE);
    expect(await page.textContent('#summary')).toBe('8,406 splats');
    const [command, saved] = [await page.command(), await page.savedPixels()];
    expect(countDifferences(await pixelsOfCommand(command, folder), saved)).toBeLessThan(100);
    await page.mouse.click(180, 250);
    await expect.poll(() => page.textContent('#details')).toContain('Splats8,406');
    await page.locator('[name=trace]').check();
    await expect.poll(() => page.textContent('body')).toContain('cannot be path traced');
  });

  it('shows, saves and copies one picture of a point cloud and of its pass, and selects it', async () => {
    const folder = folderWith({ 'ball.ply': BALL_OF_POINTS });
    const page = await openViewer(['ball.ply', '--limit', 'triangles=5e6'], folder, PHONE);
    for (const file of ['out.png', 'out.depth.png']) {
      const [command, saved] = [await page.command(), await page.savedPixels()];
      expect(command).toContain('--limit triangles=5000000');
      expect(countDifferences(await pixelsOfCommand(command, folder, file), saved)).toBeLessThan(100);
      await expect.poll(async () => countDifferences(await pixelsOfPage(page), saved)).toBe(0);
      expect([...saved.subarray(0, 4)]).toEqual([0x1d, 0x20, 0x26, 255]);
      await page.getByLabel('Depth').check();
    }
    await page.mouse.click(180, 250);
    await expect.poll(() => page.textContent('#details')).toContain('Points2,000');
    await expect.poll(async () => (await placesOf(page, isOutline)).length).toBeGreaterThan(0);
  });

  it('marks one appearance over a trace that it keeps', async () => {
    const page = await openViewer(['pair.dae'], folderWith({ 'pair.dae': instancesOfSquare(2) }), {
      width: 721,
      height: 130,
    });
    // Which leaves few pixels to trace.
    await page.locator('canvas').evaluate(({ style }) => Object.assign(style, { width: '60px', height: '40px' }));
    await page.keyboard.press('f');
    await page.getByLabel('Path tracing').check();
    await page.getByText('Path traced with 256 samples').waitFor();
    const traced = await pixelsOfPage(page);
    const places = await placesOf(page, (red) => red > 100);
    const columns = places.map(([column]) => column);
    await page.locator('#tracing').evaluate((notice) => {
      new MutationObserver(() => notice.remove()).observe(notice, { childList: true });
    });
    const rightmost = Math.max(...columns);
    const [x, y] = places.filter(([column]) => column === rightmost - 3)[3];
    await page.mouse.click(x, 54 + y);
    await expect.poll(async () => (await placesOf(page, isOutline)).length).toBeGreaterThan(0);
    const marked = (await placesOf(page, isOutline)).map(([column]) => column);
    expect(Math.min(...marked)).toBeGreaterThan(Math.min(...columns) + 10);
    expect(await page.locator('#tree [aria-pressed=true]').count()).toBe(1);
    await page.getByLabel('Statistics').check();
    await page.getByText(/MB, \d+ thread/).waitFor();
    await page.mouse.click(1, 55);
    await expect.poll(async () => (await pixelsOfPage(page)).equals(traced)).toBe(true);
    expect(await page.locator('#tracing').count()).toBe(1);
  });

  it('fits a whole clip above the bar, and gives the size of the pose', async () => {
    const page = await openViewer(['grow.gltf'], folderWith({ 'grow.gltf': GROWING_TRIANGLE }), {
      width: 360,
      height: 400,
    });
    const [bar, slider] = [await page.locator('#playback').boundingBox(), await page.getByLabel('Time').boundingBox()];
    expect(slider.width).toBeGreaterThan(280);
    await page.getByLabel('Scene').check();
    await page.locator('#tree .node').last().click();
    expect(await page.textContent('#details')).toContain('1 × 1 × 0 m');
    await page.expectNewPicture(() => page.getByLabel('Time').fill('1'));
    expect(await page.textContent('#details')).toContain('4 × 4 × 0 m');
    const saved = await page.savedPixels();
    const rows = [...saved.keys()]
      .filter((at) => at % 4 === 0 && saved[at] > 0x30)
      .map((at) => Math.floor(at / 4 / 360));
    expect(rows[0]).toBeGreaterThan(0);
    expect(54 + rows.at(-1)).toBeLessThan(bar.y);
    expect(rows.at(-1) - rows[0]).toBeGreaterThan((bar.y - 54) * 0.7);
  });

  it('works by keyboard, names and rings every control, and scrolls to the marked row', async () => {
    const page = await openViewer(['row.dae'], folderWith({ 'row.dae': instancesOfSquare(12) }), PHONE);
    const orbit = async () =>
      /--orbit (\S+)/
        .exec(await page.command())[1]
        .split(',')
        .map(Number);
    const [theta, , radius] = await orbit();
    for (const key of ['ArrowLeft', '-', '-', '-']) await page.keyboard.press(key);
    const turned = await orbit();
    expect([turned[0], turned[2]]).toEqual([theta + 6, expect.closeTo(radius * 1.15 ** 3, 2)]);
    await page.keyboard.press('f');
    await page.getByRole('slider', { name: 'Exposure' }).press('ArrowLeft');
    const fitted = await orbit();
    expect([fitted[0], fitted[2] < radius * 1.1]).toEqual([theta + 6, true]);

    await expect.poll(async () => (await pixelsOfPage(page)).equals(await page.savedPixels())).toBe(true);
    const [x, y] = (await placesOf(page, (red) => red > 100)).sort(([a], [b]) => b - a)[15];
    await page.mouse.click(x, 54 + y);
    const snapshots = [await page.locator('body').ariaSnapshot()];
    await page.getByLabel('Scene').check();
    const marked = page.locator('#tree [aria-pressed=true]');
    const [row, tree] = [await marked.boundingBox(), await page.locator('#tree').boundingBox()];
    expect([row.y >= tree.y - 1, row.y + row.height <= Math.min(tree.y + tree.height, PHONE.height) + 1]).toEqual([
      true,
      true,
    ]);

    await marked.focus();
    const focusAfter = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.evaluate('document.activeElement.firstChild.textContent');
    };
    expect(await focusAfter('Home')).toBe('row.dae');
    expect(await focusAfter('ArrowLeft', 'ArrowDown')).toBe('row.dae');
    expect(await focusAfter('ArrowRight', 'ArrowRight', 'ArrowDown', 'ArrowDown', 'ArrowUp')).toBe('place1');
    snapshots.push(await page.locator('body').ariaSnapshot());
    expect(snapshots.join('\n')).not.toMatch(/- (?:button|slider|checkbox|radio|combobox)(?! ")/);
    // This button has the colour of the ring, which shows only if it is outside.
    await page.locator('#save').focus();
    expect(await page.locator('#save').evaluate((button) => getComputedStyle(button).outlineOffset)).toBe('2px');
  });

  it('holds to --limit, opens a model beside a bad environment, clears old errors, and names a stopped server', async () => {
    const files = {
      'model.obj': `mtllib paint.mtl\n${TRIANGLE}f 3 2 1\n`,
      'paint.mtl': PAINT,
      'bad.hdr': '#?RADIANCE',
    };
    const server = await startViewer(['model.obj', '--limit', 'triangles=1', '--env', 'bad.hdr'], folderWith(files));
    onTestFinished(server.close);
    const page = withHelpers(await open(server.address, contextFor(PHONE)));
    const problem = async () => ((await page.isVisible('#error')) ? page.textContent('#problem') : '');
    await expect.poll(problem).toMatch(/"triangles" limit of 1/);
    await expect.poll(problem).toMatch(/bad.hdr/);

    await page.drop({ 'mine.obj': TRIANGLE, 'worse.hdr': '#?RADIANCE' });
    await page.getByText(/^1 triangle/).waitFor();
    await expect.poll(problem).toMatch(/^worse.hdr[^\n]*$/);
    await page.drop({ 'good.hdr': '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\nxxxxxxxx' });
    await expect.poll(() => page.inputValue('#environment')).toBe('good.hdr');
    expect(await problem()).toBe('');
    await page.command();
    expect(await page.evaluate('notice')).toMatch(/needs mine.obj and good.hdr in the folder/);

    server.close();
    await expect
      .poll(() =>
        fetch(server.address).then(
          () => true,
          () => false,
        ),
      )
      .toBe(false);
    await page.drop({ 'ball.ply': BALL_OF_POINTS });
    await expect.poll(problem).toMatch(/is ninua view still running/);
    // More requests may still be failing.
    await page.close();
    expect(page.problems.splice(0).filter((text) => !text.includes('ERR_CONNECTION'))).toEqual([]);
  });
});
