import { ISOLATING, launchChromium, servePages, WEBGL_FLAGS } from '../support/browser.js';
import { median, ms, printTable, ratio } from '../support/measure.js';
import { corpus, output } from '../support/places.js';
import { startViewer, whenLoaded } from '../support/viewer.js';
import { CUBE_PAGE, createSite, gzippedBytesOf, serveSite } from '../support/vite-site.js';

const SIZE = { width: 1280, height: 720 };
const [MODEL, ENV] = ['gltf/DamagedHelmet.glb', 'fidelity/environments/lightroom_14b.hdr'];
const [WARM_UP, PICTURES, STEP_DEGREES] = [8, 36, 10];

/** Drags the canvas one step further after each picture, for one full turn. Returns each picture's time and width. */
async function orbit(page, degreesPerHeight) {
  await page.mouse.move(100, 300);
  await page.mouse.down();
  const pictures = await page.evaluate(
    ({ count, step }) =>
      new Promise((resolve) => {
        const seen = [];
        const drag = () => {
          const place = { clientX: 100 + (seen.length + 1) * step, clientY: 300 };
          const event = new PointerEvent('pointermove', {
            ...place,
            pointerId: 1,
            pointerType: 'mouse',
            buttons: 1,
            bubbles: true,
          });
          document.querySelector('canvas').dispatchEvent(event);
        };
        window.onPicture = (width) => {
          if (seen.push({ at: performance.now(), width }) <= count) drag();
          else resolve(seen.slice());
        };
        drag();
      }),
    { count: WARM_UP + PICTURES, step: (STEP_DEGREES * SIZE.height) / degreesPerHeight },
  );
  const timed = pictures.slice(WARM_UP);
  return { time: (timed.at(-1).at - timed[0].at) / PICTURES, width: median(timed.map(({ width }) => width)) };
}

async function timeViewer(browser, address, isSharp) {
  const page = await browser.newPage({ viewport: SIZE, permissions: ['clipboard-read', 'clipboard-write'] });
  await page.addInitScript(() => {
    const { putImageData } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.putImageData = function (image, x, y) {
      putImageData.call(this, image, x, y);
      window.onPicture?.(image.width);
    };
  });
  await page.goto(address);
  // The window is as much larger as the panels take.
  const { width, height } = await page.locator('canvas').boundingBox();
  await page.setViewportSize({ width: 2 * SIZE.width - width, height: 2 * SIZE.height - height });
  await whenLoaded(page);
  await page.getByLabel('Coarse in motion').setChecked(!isSharp);
  await page.click('#fit');
  await page.click('#copy');
  await page.locator('#toast').waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  await page.locator('#toast').waitFor({ state: 'hidden' });
  const result = await orbit(page, 240);
  if (isSharp) await page.screenshot({ path: output('viewer', 'ninua.png') });
  await page.close();
  return { ...result, command };
}

/** With the camera of the viewer's own command. */
async function timePeer(command) {
  const flag = (name) => new RegExp(`--${name}[ =](\\S+)`).exec(command)[1].split(',').map(Number);
  const [[theta, phi, radius], target] = [flag('orbit'), flag('target')];
  const [round, down] = [theta, phi].map((degrees) => (degrees * Math.PI) / 180);
  const back = [Math.sin(down) * Math.sin(round), Math.cos(down), Math.sin(down) * Math.cos(round)];
  const eye = target.map((part, axis) => part + radius * back[axis]);
  const [server, browser] = [await servePages(), await launchChromium(WEBGL_FLAGS.SwiftShader)];
  try {
    const page = await browser.newPage({ viewport: SIZE });
    await page.goto(server.address);
    const view = JSON.stringify({ ...SIZE, model: MODEL, env: ENV, eye, target, background: '#1d2026' });
    const renderer = await page.evaluate(`import('/pages/three-orbit.js').then(({ showModel }) => showModel(${view}))`);
    if (!renderer.includes('SwiftShader')) throw new Error(`asked for SwiftShader, but Chromium used ${renderer}`);
    const result = await orbit(page, 360);
    await page.screenshot({ path: output('viewer', 'three.png') });
    return result;
  } finally {
    await browser.close();
    server.close();
  }
}

async function cubeBytes(browser) {
  const site = createSite({ 'cube.html': CUBE_PAGE });
  const server = await serveSite(site.root, 'cube.html', 'production', ISOLATING);
  try {
    return await gzippedBytesOf(await browser.newPage(), server.address);
  } finally {
    await server.close();
    site.remove();
  }
}

export default async function viewer({ peers }) {
  const [server, browser] = [await startViewer([corpus(MODEL), '--env', corpus(ENV)]), await launchChromium()];
  const results = {};
  let bytes;
  try {
    results['ninua, full resolution'] = await timeViewer(browser, server.address, true);
    results['ninua, coarse in motion (the default)'] = await timeViewer(browser, server.address, false);
    bytes = await cubeBytes(browser);
  } finally {
    await browser.close();
    server.close();
  }
  const peer = peers && (await timePeer(Object.values(results)[0].command));
  const rows = Object.entries({ ...results, ...(peer && { 'three.js on SwiftShader': peer }) }).map(
    ([name, { time, width }]) => ({
      Viewer: name,
      Frame: ms(time),
      Width: width,
      ...(peer && { Lead: ratio(peer.time, time) }),
    }),
  );
  printTable('One turn round DamagedHelmet at 1280x720 with 4 samples (pictures in out/viewer)', rows);
  console.log(`\nA page that draws a lit cube, built by Vite, loads ${(bytes / 1000).toFixed(1)} kB gzipped.`);
}
