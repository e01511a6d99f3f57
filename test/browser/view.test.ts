import * as ninua from 'ninua';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { servePages } from '../../bench/support/browser.js';
import { describeWithProgram } from '../support/needs.js';
import { useChromium, withNinua } from '../support/pages.js';

/** Runs in Node and in the page. The box's front face has a surface for each of its two triangles. */
function build({ Scene, Camera, createBox, Surface, SurfaceMulti }) {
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

const close = (values) => values.map((value) => expect.closeTo(value, 5));

describeWithProgram('chromium')('View', () => {
  const open = useChromium();
  let server: Awaited<ReturnType<typeof servePages>>;
  beforeAll(async () => {
    server = await servePages();
  });
  afterAll(() => server.close());

  /** The page gets `view`, `scene`, `box`, `camera`, `ninua`, the list `draws`, and `ticks(count)` to wait with. */
  async function openView({ style = 'display: block; width: 100vw; height: 100vh', ...context } = {}) {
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
  }

  it('shows what render gives in Node, and draws again only after a change', async () => {
    const page = await openView();
    expect(await page.run('await ticks(5); return draws')).toEqual([[400, 240]]);
    const shown = await page.run(`box.rotation = [20, 30, 0];
      await view.configure({ background: 'navy' }).settled();
      await ticks(5);
      return btoa(Array.from(view.canvas.getContext('2d').getImageData(0, 0, 400, 240).data, (byte) => String.fromCharCode(byte)).join(''))`);
    const [{ scene, box, camera }, frame] = [build(ninua), new ninua.Framebuffer(400, 240)];
    box.rotation = [20, 30, 0];
    await ninua.render(scene, camera, frame, { background: 'navy' });
    expect(Buffer.from(shown, 'base64').equals(Buffer.from(frame.pixels))).toBe(true);
    expect(await page.run('return draws.length')).toBe(2);
  });

  it('follows its size and the pixel density, and waits while it is hidden', async () => {
    const page = await openView({ deviceScaleFactor: 2 });
    const size = 'await view.settled(); return [view.canvas.width, view.canvas.height]';
    expect(await page.run(size)).toEqual([800, 480]);
    await page.setViewportSize({ width: 150, height: 200 });
    await page.waitForFunction('innerWidth === 150');
    expect(await page.run(size)).toEqual([300, 400]);
    expect(await page.run(`view.configure({ pixelRatio: 1 }); ${size}`)).toEqual([150, 200]);
    const hidden = `view.canvas.style.display = 'none'; await ticks(2); draws.length = 0; box.scale = 2; await ticks(3);`;
    expect(await page.run(`${hidden} return draws`)).toEqual([]);
    expect(await page.run(`view.canvas.style.display = 'block'; await view.settled(); return draws.length`)).toBe(1);
  });

  it.each([
    ['', [300, 150]],
    ['width: 100%', [400, 200]],
  ])('keeps the layout of a canvas styled "%s"', async (style, size) => {
    const page = await openView({ style, deviceScaleFactor: 2 });
    const sizes = await page.run(
      'await ticks(4); const c = view.canvas; return [c.clientWidth, c.clientHeight, c.width / 2]',
    );
    expect(sizes).toEqual([...size, size[0]]);
  });

  it('orbits, pans and zooms by mouse and keyboard', async () => {
    const page = await openView();
    const place = () => page.run('return [...camera.position, ...view.controls.target]');
    const drag = async (right, down, button = 'left') => {
      await page.mouse.move(200, 120);
      await page.mouse.down({ button });
      await page.mouse.move(200 + right, 120 + down, { steps: 2 });
      await page.mouse.up({ button });
    };
    await drag(-90, 0);
    expect(await place()).toEqual(close([4, 0, 0, 0, 0, 0]));
    await drag(30, 20, 'right');
    expect(await page.run('return camera.project([0, 0, 0], view.canvas.getBoundingClientRect())')).toEqual(
      close([230, 140, 4]),
    );
    await page.mouse.wheel(0, -100);
    await expect.poll(() => page.run('return view.controls.spherical[2]')).toBeLessThan(3.7);
    await page.run('camera.position = [0, 0, 4]; view.controls.target = [0, 0, 0]');
    for (const key of ['ArrowLeft', 'ArrowDown', '-']) await page.keyboard.press(key);
    expect(await page.run('return view.controls.spherical')).toEqual(close([6, 84, 4.6]));
    await drag(0, 110);
    expect(await page.run('return view.controls.spherical')).toEqual(close([6, 0, 4.6]));
    const before = await place();
    await page.run('view.controls.enabled = false');
    await drag(40, -40);
    expect(await place()).toEqual(before);
  });

  it('orbits with one finger and zooms with two, without scrolling the page', async () => {
    const page = await openView({ hasTouch: true });
    await page.run(`document.body.style.height = '3000px'; view.configure({ gestures: 'greedy' })`);
    const input = await page.context().newCDPSession(page);
    const touch = async (...steps) => {
      await page.run(
        `window.lifted = new Promise((done) => addEventListener('touchend', ({ touches }) => touches.length || done()))`,
      );
      for (const [index, points] of [...steps, []].entries()) {
        const type = index === 0 ? 'touchStart' : points.length ? 'touchMove' : 'touchEnd';
        await input.send('Input.dispatchTouchEvent', { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
      }
      return page.run('await lifted; await ticks(2); return [...view.controls.spherical, scrollY]');
    };
    expect(await touch([[200, 200]], [[200, 170]], [[200, 140]])).toEqual(close([0, 150, 4, 0]));
    expect(
      await touch(
        [
          [170, 120],
          [230, 120],
        ],
        [
          [140, 120],
          [260, 120],
        ],
      ),
    ).toEqual(close([0, 150, 2, 0]));
  });

  it('names the mesh and surface under the pointer, and takes no drag for a click', async () => {
    const page = await openView({
      style: 'width: 300px; height: 200px; padding: 10px 40px; border: 5px solid',
      deviceScaleFactor: 2,
    });
    await page.run(`window.clicks = [];
      view.on('click', ({ mesh, surface, hit, x, y }) => clicks.push([mesh?.name, surface?.identifier, hit?.point[2], x, y]));
      await view.settled()`);
    for (const [x, y] of [
      [130, 80],
      [170, 120],
      [10, 10],
    ])
      await page.mouse.click(45 + x, 15 + y);
    await page.mouse.down();
    await page.mouse.move(195, 115);
    await page.mouse.up();
    expect(await page.run('return clicks')).toEqual([
      ['box', 'upper', 0.5, 130, 80],
      ['box', 'lower', 0.5, 170, 120],
      [undefined, undefined, undefined, 10, 10],
    ]);
  });

  it('answers the first press at once, before the controls, however slow the network is', async () => {
    const page = await openView();
    await page.run(`window.pressed = [];
      view.on('pointerdown', ({ mesh }) => { pressed.push(mesh?.name); view.controls.enabled = !mesh; });
      await view.settled()`);
    await page.route('**', () => {});
    await page.mouse.move(200, 120);
    await page.mouse.down();
    await page.mouse.move(110, 120);
    await page.mouse.up();
    expect(await page.run('return [pressed, camera.position]')).toEqual([['box'], [0, 0, 4]]);
  });

  it('draws slow frames coarser while the camera moves, then sharp, then refines until the next change', async () => {
    const page = await openView();
    const { moving, last, log } = await page.run(`const log = [];
      view.configure({
        draw: (frame) => new Promise((done) => setTimeout(done, frame.width * frame.height / 800)),
        refine: async (frame, { signal }) => { log.push(frame.width); signal.onabort = () => log.push('aborted'); },
      });
      const stop = view.on('frame', () => view.controls.orbit(1, 0));
      while (draws.length < 7) await ticks(1);
      stop();
      const moving = draws.at(-1)[0];
      await view.settled();
      const last = draws.at(-1);
      view.on('frame', () => box.turn([0, 1, 0]));
      while (log.length < 2) await ticks(1);
      return { moving, last, log }`);
    expect(moving).toBeLessThanOrEqual(200);
    expect([last, log]).toEqual([
      [400, 240],
      [400, 'aborted'],
    ]);
  });

  it('runs tweens in step with its time, once however many views there are, and not while paused', async () => {
    const page = await openView();
    const { moved, passed, whilePaused } = await page.run(`
      const views = [view, new ninua.View(document.body.appendChild(document.createElement('canvas')), scene, camera)];
      let now = performance.now();
      performance.now = () => now;
      const step = (milliseconds) => {
        now += milliseconds;
        return Promise.all(views.map((each) => new Promise((done) => each.on('frame', done))));
      };
      await step(0);
      ninua.tween(box, { by: { 'position.x': 1000 }, duration: 1000, ease: 'linear' });
      let passed = 0;
      const stop = view.on('frame', ({ delta }) => { passed += delta; });
      for (const milliseconds of [100, 20, 300, 9000]) await step(milliseconds);
      const moved = box.position[0];
      stop();
      const other = new ninua.Scene();
      const paused = new ninua.View(document.createElement('canvas'), other, new ninua.Camera(other));
      paused.paused = true;
      const zoom = ninua.tween(paused.camera, { to: { fov: 10 }, duration: 0.01 });
      await ticks(2);
      await step(100);
      await ticks(2);
      const whilePaused = paused.camera.fov;
      paused.paused = false;
      await step(100);
      await zoom.finished;
      return { moved, passed, whilePaused }`);
    // The long gap counts for half a second.
    expect([moved, passed]).toEqual(close([0.92, 0.92]));
    expect(whilePaused).toBe(45);
  });

  it('shows statistics, outlives errors, and ends with its scene', async () => {
    const page = await openView();
    await page.run('box.copyInstance(scene); view.configure({ statistics: true })');
    await page.getByText(/^12 triangles\s[\d.]+ ms at 400×240\s[\d.]+ MB, 1 thread$/).waitFor();
    const errors = await page.run(`const errors = [];
      view.on('error', (error) => errors.push(error.message));
      const stop = view.on('frame', () => { stop(); throw new Error('mine'); });
      camera.near = -1;
      await view.settled().catch((error) => errors.push(error.message));
      camera.near = 0.1;
      draws.length = 0;
      await view.settled();
      return [...errors, draws.length]`);
    expect(errors).toEqual(['mine', ...Array(2).fill(expect.stringMatching(/near/)), 1]);
    expect(await page.run('scene.destroy(); await ticks(2); return [view.destroyed, document.body.innerText]')).toEqual(
      [true, ''],
    );
    await page.mouse.wheel(0, 100);
  });
});
