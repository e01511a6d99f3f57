import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { renderModel } from 'ninua';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ISOLATING } from '../../bench/support/browser.js';
import { project } from '../../bench/support/places.js';
import { CUBE_PAGE, createSite, gzippedBytesOf, serveSite } from '../../bench/support/vite-site.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium } from '../support/pages.js';

const MODEL = corpus('gltf/TextureSettingsTest.glb');
const MODEL_PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="module">
  import { renderModel } from 'ninua';
  import address from './model.glb?url';
  window.picture = renderModel(address, { size: '96', threads: 2 }).then(({ bytes }) => [...bytes]);
</script>`;

const pixelsOf = async (file) =>
  createHash('sha1')
    .update(await sharp(Buffer.from(file)).raw().toBuffer())
    .digest('hex');

describeWithProgram('chromium')('the packed package under Vite', () => {
  const open = useChromium();
  let site: ReturnType<typeof createSite>;
  beforeAll(() => {
    site = createSite({
      'cube.html': CUBE_PAGE,
      'model.html': MODEL_PAGE,
      'model.glb': readFileSync(MODEL),
      'index.html': `<!doctype html><link rel="icon" href="data:,"><script type="module">
        import { loadEnvironment, loadModel, Scene } from 'ninua';
        const loads = [loadModel(new Scene(), 'model.glb'), loadEnvironment(new Scene(), 'room.hdr')];
        window.failures = Promise.all(loads.map((load) => load.catch(({ code, message }) => code + ' ' + message)));
      </script>`,
      'rain.html': readFileSync(project('examples/rain/index.html')),
      'main.js': `${readFileSync(project('examples/rain/main.js'))}\nObject.assign(window, { view, rain, switches });`,
    });
  });
  afterAll(() => site.remove());

  async function serve(page, mode, headers = ISOLATING) {
    const server = await serveSite(site.root, page, mode, headers);
    onTestFinished(async () => {
      await server.close();
      expect(server.warnings).toEqual([]);
    });
    return server.address;
  }

  it.each(['development', 'production'])('decodes and draws on workers, as Node does, in %s', async (mode) => {
    const page = await open(await serve('model.html', mode));
    const { bytes } = await renderModel(MODEL, { size: '96' });
    expect(await pixelsOf(await page.evaluate('picture'))).toBe(await pixelsOf(bytes));
    await expect.poll(() => page.workers().length).toBeGreaterThan(0);
  });

  it('says that a web page came back for a file that a build left out', async () => {
    const page = await open(await serve('index.html', 'production'));
    expect(await page.evaluate('failures')).toEqual(
      Array(2).fill(expect.stringMatching(/^FILE_NOT_FOUND .*a web page came back.*public\/.*\?url/)),
    );
  });

  it('draws a lit cube with at most 100 kB', async () => {
    const page = await open('about:blank');
    expect(await gzippedBytesOf(page, await serve('cube.html', 'production'))).toBeLessThanOrEqual(100_000);
    const [red, green, , alpha] = await page.evaluate(
      '[...view.canvas.getContext("2d").getImageData(150, 75, 1, 1).data]',
    );
    expect([red > 2 * green, alpha]).toEqual([true, 255]);
  });

  it('runs the rain example, whose lanterns answer the pointer', async () => {
    const page = await open('about:blank', { viewport: { width: 500, height: 310 } });
    await page.goto(await serve('rain.html', 'development', {}));
    await page.getByText(/triangles/).waitFor();
    const redness = async () => {
      const shot = await page.screenshot({ clip: { x: 204, y: 193, width: 14, height: 14 } });
      const { channels } = await sharp(shot).stats();
      return channels[0].mean - channels[2].mean;
    };
    await expect.poll(redness).toBeGreaterThan(100);
    // A drop is held in front of the lantern for the click.
    await page.evaluate(() => {
      const [[lantern], [drop]] = [switches.keys(), rain.children];
      view.paused = true;
      drop.position = lantern.position.map((value, axis) => (value + view.camera.position[axis]) / 2);
      drop.scale = [30, 2, 30];
      view.on('click', () => {
        drop.destroy();
        view.paused = false;
      });
    });
    await page.mouse.click(211, 200);
    await expect.poll(redness).toBeLessThan(20);

    const onTurnedPhone = await page.evaluate(() => {
      const rim = [-1, 1].map(
        (side) => view.camera.project([3.74 * side, 0, -1.42 * side], { width: 310, height: 660 })[0],
      );
      const radii = [1e3, 1e-6].map((factor) => view.controls.zoom(factor) ?? Math.round(view.controls.spherical[2]));
      return [rim.map((x) => x > 0 && x < 310), radii];
    });
    expect(onTurnedPhone).toEqual([
      [true, true],
      [4, 30],
    ]);
  });
});
