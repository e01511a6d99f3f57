import { expect, it, onTestFinished } from 'vitest';
import { launchChromium, servePages } from '../../bench/support/browser.js';
import { describeWithProgram } from '../support/needs.js';

/** Runs in the page. A square with a canvas as its texture moves right for three frames. */
const PROGRAM = `(async () => {
  const [THREE, { NinuaRenderer }] = await Promise.all([import('three'), import('ninua/three')]);
  const renderer = new NinuaRenderer();
  renderer.setSize(40, 10);
  document.body.append(renderer.domElement);
  const paint = document.createElement('canvas').getContext('2d');
  paint.fillStyle = 'lime';
  paint.fillRect(0, 0, 300, 150);
  const square = new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial({ map: new THREE.CanvasTexture(paint.canvas) }));
  const camera = new THREE.OrthographicCamera(-0.5, 3.5, 0.5, -0.5, -1, 1);
  await new Promise((resolve) => renderer.setAnimationLoop(() => {
    square.position.x++;
    const drawn = renderer.render(square, camera);
    if (square.position.x < 3) return;
    renderer.setAnimationLoop(null);
    resolve(drawn);
  }));
  const shown = renderer.domElement.getContext('2d');
  return {
    webgl: Boolean(document.createElement('canvas').getContext('webgl2')),
    greens: [5, 15, 25, 35].map((x) => shown.getImageData(x, 5, 1, 1).data[1]),
  };
})()`;

describeWithProgram('chromium')('in a browser without WebGL', () => {
  it('shows the frames of its animation loop on its domElement', async () => {
    const [server, browser] = await Promise.all([servePages(), launchChromium()]);
    onTestFinished(() => browser.close().then(server.close));
    const page = await browser.newPage();
    await page.goto(server.address);
    expect(await page.evaluate(PROGRAM)).toEqual({ webgl: false, greens: [0, 0, 0, 255] });
  });
});
