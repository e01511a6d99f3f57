/** A page with a view of a box, for tests in each browser. */
import { afterAll, beforeAll } from 'vitest';
import { servePages } from '../../bench/support/browser.js';
import { useFirefox } from './firefox.js';
import { describeWithProgram } from './needs.js';
import { useChromium, withNinua } from './pages.js';

/** Runs in Node and in the page. The box's front face has a surface for each of its two triangles. */
export function build({ Scene, Camera, createBox, Surface, SurfaceMulti }) {
  const scene = new Scene();
  const box = createBox(scene, { name: 'box' });
  box.surface = new SurfaceMulti(box);
  for (const [identifier, start, length] of [
    ['rest', 0, 12],
    ['upper', 12, 3],
    ['lower', 15, 3],
  ])
    new Surface(box.surface, { identifier, start, length });
  return { scene, box, camera: new Camera(scene, { position: [0, 0, 4] }) };
}

/** The page gets `view`, `scene`, `box`, `camera`, `ninua`, the list `draws`, and `ticks(count)` to wait with. */
function useViews(open) {
  let server: Awaited<ReturnType<typeof servePages>>;
  beforeAll(async () => {
    server = await servePages();
  });
  afterAll(() => server.close());

  return async function openView({ style = 'display: block; width: 100vw; height: 100vh', ...context } = {}) {
    const page = await open(server.address, { viewport: { width: 400, height: 240 }, ...context });
    await withNinua(
      page,
      `(ninua, style) => {
        const canvas = document.body.appendChild(document.createElement('canvas'));
        canvas.style.cssText = style;
        Object.assign(window, { ninua, draws: [] }, (${build})(ninua));
        window.ticks = async (count) => { while (count--) await new Promise(requestAnimationFrame); };
        window.view = new ninua.View(canvas, scene, camera);
        view.on('draw', ({ width, height }) => draws.push([width, height]));
        return view.settled();
      }`,
      style,
    );
    return Object.assign(page, { run: (body) => page.evaluate(`(async () => { ${body} })()`) });
  };
}

/** `body` gets a function that opens a view, and whether the browser can be touched and its network held up. */
export function describeViews(title, body) {
  for (const [program, use] of Object.entries({ chromium: useChromium, 'firefox-esr': useFirefox }))
    describeWithProgram(program)(`${title} in ${program}`, () => body(useViews(use()), program === 'chromium'));
}

/** Returns a function that puts fingers down at its first list of places, moves them through the rest, and lifts them. */
export async function fingersOn(page) {
  const input = await page.context().newCDPSession(page);
  return async (...steps) => {
    await page.run(
      `window.lifted = new Promise((done) => addEventListener('touchend', ({ touches }) => touches.length || done()))`,
    );
    for (const [index, points] of [...steps, []].entries()) {
      const type = index === 0 ? 'touchStart' : points.length ? 'touchMove' : 'touchEnd';
      await input.send('Input.dispatchTouchEvent', { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    }
    return page.run('await lifted; await ticks(2); return [...view.controls.spherical, scrollY]');
  };
}
