import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import * as ninua from 'ninua';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { build, describeViews, fingersOn } from '../support/view-page.js';

const close = (values) => values.map((value) => expect.closeTo(value, 5));

describeViews('View', (openView, isChromium) => {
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

  it("draws again when a camera's or a mesh's target moves in another scene", async () => {
    const page = await openView();
    const counts = await page.run(`const mark = new ninua.Group(new ninua.Scene(), { position: [0, 0, 1] });
      const counts = [];
      for (const follower of [camera, box]) {
        follower.target = mark;
        await view.settled();
        draws.length = 0;
        mark.move([0.5, 0, 0]);
        await view.settled();
        counts.push(draws.length > 0);
        follower.target = null;
      }
      return counts`);
    expect(counts).toEqual([true, true]);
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

  it('is laid out like a plain canvas, whatever is done to its style, and leaves no style behind', async () => {
    const page = await openView({ deviceScaleFactor: 2 });
    const { plain, viewed } = await page.run(`view.destroy();
      const text = '<p>' + 'some words '.repeat(40) + '</p>';
      const row = 'display: flex; align-items: start';
      const layouts = [['', ''], ['', 'width: 100%'], ['', 'aspect-ratio: auto'], [row, ''], [row, 'width: 200px; height: 80px'],
        [row, 'flex: 1'], ['display: flex; flex-direction: column; height: 90px', ''], ['width: 100px', 'max-width: 100%']];
      async function sizes(isViewed) {
        document.body.innerHTML = layouts.map(([box, own]) =>
          '<div style="position: fixed; width: 390px;' + box + '"><canvas style="' + own + '"></canvas>' + text + '</div>').join('');
        const all = [...document.querySelectorAll('canvas')];
        const views = isViewed ? all.map((canvas) => new ninua.View(canvas, scene, camera, { draw: async () => {} })) : [];
        const log = [];
        const note = async (change) => {
          all.forEach(change);
          await Promise.all([ticks(3), ...views.map((each) => each.settled())]);
          log.push(all.map((canvas) => canvas.clientWidth + 'x' + canvas.clientHeight).join());
        };
        await note(() => {});
        for (const canvas of all) canvas.style = 'display: none';
        await ticks(2);
        await note((canvas, index) => { canvas.style = layouts[index][1]; });
        const style = document.body.appendChild(document.createElement('style'));
        style.textContent = 'canvas { aspect-ratio: 3 }';
        await note(() => {});
        style.textContent = '@layer utilities { .square { aspect-ratio: 1 } }';
        await note((canvas) => canvas.classList.add('square'));
        style.remove();
        for (const each of views) each.destroy();
        await note(() => {});
        return [...log, all.map((canvas) => [canvas.style.cssText, canvas.getAttribute('data-ninua')]), document.adoptedStyleSheets.length];
      }
      return { plain: await sizes(false), viewed: await sizes(true) }`);
    expect(plain[0]).toMatch(/^300x150,390x195,300x150,300x150,/);
    expect(viewed).toEqual(plain);
  });

  it('keeps the shape of the old frame until a resized one is drawn', async () => {
    const page = await openView({ style: 'display: block; width: 100px; height: 100px' });
    await page.run(`await view.configure({ background: 'white', exposure: 0 }).settled();
      view.configure({ draw: () => new Promise(() => {}) });
      view.canvas.style.width = '200px';
      await ticks(2)`);
    const { info } = await sharp(await page.screenshot())
      .trim()
      .toBuffer({ resolveWithObject: true });
    expect(info.width).toBeLessThan(100);
    expect(Math.abs(info.width - info.height)).toBeLessThanOrEqual(1);
  });

  it('rests while it is out of sight, unless it is waited for, and its statistics follow it', async () => {
    const page = await openView({ style: 'display: block; width: 200px; height: 100px; margin: 60px 30px 900px' });
    await page.run(`window.scroller = document.body.appendChild(document.createElement('div'));
      scroller.style = 'height: 200px; overflow: auto';
      scroller.append(view.canvas);
      view.configure({ statistics: true });
      window.panel = () => document.querySelector('.ninua-statistics')?.getBoundingClientRect();
      while (!panel()) await ticks(1);
      window.stop = view.on('frame', () => box.turn([0, 1, 0]))`);
    const scrolledTo = (top) =>
      page.run(`scroller.scrollTop = ${top};
        while (${top > 200} === Boolean(panel())) await ticks(1);
        for (let count = 0; count < 3; count++) await new Promise((done) => view.on('frame', done));
        draws.length = 0;
        for (let count = 0; count < 3; count++) await new Promise((done) => view.on('frame', done));
        return [draws.length > 0, ...(panel() ? [panel().left, panel().top].map(Math.round) : [])]`);
    expect(await scrolledTo(40)).toEqual([true, 38, 28]);
    expect(await scrolledTo(500)).toEqual([false]);
    expect(await page.run('stop(); await view.settled(); return draws.length')).toBe(1);
  });

  it('leaves the wheel to a long page until it is clicked, or is greedy', async () => {
    const page = await openView();
    await page.run(`document.body.style.height = '3000px';
      addEventListener('wheel', (event) => { wheeled(event.defaultPrevented); event.preventDefault(); }, { passive: false });
      view.canvas.style.width = '300px'`);
    const zooms = async () => {
      const before = await page.run(
        'window.wheel = new Promise((done) => { window.wheeled = done; }); return camera.position[2]',
      );
      await page.mouse.move(100, 100);
      await page.mouse.wheel(0, 50);
      const [isTaken, after] = await page.run('return [await wheel, camera.position[2]]');
      expect(after > before).toBe(isTaken);
      return isTaken;
    };
    expect(await zooms()).toBe(false);
    await page.mouse.click(100, 100);
    expect(await zooms()).toBe(true);
    await page.mouse.move(350, 100);
    expect(await zooms()).toBe(false);
    await page.run(`view.configure({ gestures: 'greedy' })`);
    expect(await zooms()).toBe(true);
  });

  if (isChromium)
    it('leaves an upright swipe to a long page until it is tapped, and takes a wobbly tap for a click', async () => {
      const page = await openView({ hasTouch: true });
      await page.run(`document.body.style.height = '3000px';
      window.log = [];
      for (const name of ['click', 'pointercancel']) view.on(name, ({ mesh }) => log.push(mesh?.name ?? name));
      await view.settled()`);
      const touch = await fingersOn(page);
      const swipe = async () => {
        const [, phi] = await touch([[200, 200]], [[200, 170]], [[200, 140]]);
        const isScrolled = await page.run(`let top;
        while (top !== scrollY) { top = scrollY; await ticks(10); }
        scrollTo(0, 0);
        await ticks(2);
        return top > 0`);
        return [Math.round(phi), isScrolled];
      };
      expect(await swipe()).toEqual([90, true]);
      expect(await touch([[200, 120]], [[204, 124]])).toEqual(close([0, 90, 4, 0]));
      await expect.poll(() => page.run('return log')).toEqual(['pointercancel', 'box']);
      expect(await swipe()).toEqual([150, false]);
      await page.run(`view.canvas.style.touchAction = 'pan-y'; await ticks(2)`);
      expect(await swipe()).toEqual([150, true]);
    });

  if (isChromium)
    it("lets a finger drag an object by the manual's recipe", async () => {
      const page = await openView({ hasTouch: true });
      const recipe = /```ts\n(let dragged[^`]*)```/.exec(readFileSync(project('docs/browser.md'), 'utf8'))[1];
      await page.run(`document.body.style.height = '3000px';
      ${transformSync(recipe, { loader: 'ts' }).code}
      await view.settled()`);
      const touch = await fingersOn(page);
      expect(await touch([[200, 120]], [[200, 90]], [[200, 60]])).toEqual(close([0, 90, 4, 0]));
      expect(await page.run('return [box.position[1] > 0.3, view.controls.enabled]')).toEqual([true, true]);
    });

  it('finds what is clicked under CSS zoom, among what is pickable', async () => {
    const page = await openView({ style: 'display: block; width: 100px; height: 80px; padding: 10px; zoom: 2' });
    await page.run(`window.clicks = [];
      ninua.createBox(scene, { name: 'veil', position: [0, 0, 1] });
      view.on('click', ({ mesh, x, y }) => clicks.push([mesh?.name, x, y]));
      await view.settled()`);
    await page.mouse.click(120, 100);
    await page.run('view.configure({ pickable: [box] })');
    await page.mouse.click(120, 100);
    expect(await page.run('return [...clicks, view.canvas.width]')).toEqual([['veil', 50, 40], ['box', 50, 40], 200]);
  });

  if (isChromium)
    it('shows nothing until it can pick, and picks an early click with the camera of its moment', async () => {
      const page = await openView();
      const held = [];
      await page.route('**', (route) => held.push(route));
      await page.run(`view.destroy();
      window.view = new ninua.View(view.canvas, scene, camera);
      window.log = [];
      view.on('draw', () => log.push('draw'));
      view.on('click', ({ mesh }) => log.push(mesh?.name));
      await ticks(5)`);
      await page.mouse.click(200, 120);
      expect(await page.run('camera.position = [9, 0, 4]; await ticks(3); return log')).toEqual([]);
      await page.route('**', (route) => route.continue());
      for (const route of held) await route.continue();
      expect(await page.run('await view.settled(); return log')).toEqual(['box', 'draw']);
    });

  it("first turns round the scene's middle from a moved group, refines by the manual, and outlives its error listener", async () => {
    const page = await openView();
    const target = await page.run(`const rig = new ninua.Group(scene, { position: [0, 0, 10], scale: 2 });
      return new ninua.View(document.createElement('canvas'), scene, new ninua.Camera(rig, { position: [0, 0, 1] })).controls.target`);
    expect(target).toEqual(close([0, 0, -5]));

    const recipe = /```ts\n(view.configure\(\{\s+refine[^`]*)```/.exec(
      readFileSync(project('docs/browser.md'), 'utf8'),
    )[1];
    const corner = await page.run(`view.configure({ background: 'navy', pixelRatio: 0.1 });
      await new Promise((done) => {
        const trace = (scene, camera, frame, options) => ninua.trace(scene, camera, frame, { ...options, samples: 1 }).then(done);
        ${recipe}
      });
      return [...view.canvas.getContext('2d').getImageData(0, 0, 1, 1).data]`);
    expect(corner).toEqual([0, 0, 128, 255]);

    const reported = await page.run(`const reported = [];
      addEventListener('error', (event) => { reported.push(event.error.message); event.preventDefault(); });
      view.configure({ refine: null });
      view.on('error', () => { throw new Error('again'); });
      const stop = view.on('frame', () => { stop(); throw new Error('mine'); });
      for (let count = 0; count < 20 && reported.length === 0; count++) await ticks(1);
      box.scale = 2;
      await view.settled();
      return reported`);
    expect(reported).toEqual(['again']);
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

  if (isChromium)
    it('orbits with one finger and zooms with two, without scrolling the page', async () => {
      const page = await openView({ hasTouch: true });
      await page.run(`document.body.style.height = '3000px'; view.configure({ gestures: 'greedy' })`);
      const touch = await fingersOn(page);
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

  if (isChromium)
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
    await expect
      .poll(() => page.run('return document.body.innerText'))
      .toMatch(/^12 triangles\s[\d.]+ ms at 400×240\s[\d.]+ MB, 1 thread$/);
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
