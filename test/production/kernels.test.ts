import { expect, it } from 'vitest';
import { runScript, WITH_GC } from '../support/command.js';

it('keeps a bounded number of kernels however many kinds of material it meets, and remakes one that it dropped', () => {
  const { stdout, stderr } = runScript(
    `import { Camera, createBox, Framebuffer, Material, pick, render, Scene, Texture, trace } from 'ninua';
    const made = [];
    WebAssembly.Module = class extends WebAssembly.Module { constructor(bytes) { super(bytes); made.push(new WeakRef(this)); } };
    const [WRAPS, FILTERS] = [['repeat', 'clamp', 'mirror'], ['nearest', 'linear']];
    const samplers = WRAPS.flatMap((wrapU) => WRAPS.flatMap((wrapV) => FILTERS.flatMap((magFilter) => FILTERS.flatMap((minFilter) =>
      [...FILTERS, 'none'].map((mipmapFilter) => ({ wrapU, wrapV, magFilter, minFilter, mipmapFilter }))))));
    async function draw(sampler) {
      const scene = new Scene();
      const box = createBox(scene, { size: 9, position: [0, 0, -5] });
      box.material = new Material(box, { unlit: true, alphaMode: 'mask' });
      box.material.baseColorMap = new Texture(box.material, { image: { width: 1, height: 1, pixels: Uint8Array.of(200, 100, 50, 255) }, ...sampler });
      const [camera, drawn, traced] = [new Camera(scene), new Framebuffer(64, 64), new Framebuffer(4, 4)];
      await render(scene, camera, drawn, { threads: 2 });
      await trace(scene, camera, traced, { samples: 1, denoise: false, threads: 2 });
      const seen = [drawn.getPixel(40, 40), traced.getPixel(2, 2), pick(scene, camera, 2, 2, traced).mesh === box].join();
      scene.destroy();
      return seen;
    }
    const seen = new Set([await draw(samplers[0])]);
    const atFirst = made.length;
    for (const sampler of [...samplers, samplers[0]]) seen.add(await draw(sampler));
    await new Promise(setImmediate);
    gc();
    console.log(JSON.stringify({ seen: [...seen], made: made.length, kept: made.filter((module) => module.deref()).length - atFirst }));`,
    WITH_GC,
  );
  expect(stderr).toBe('');
  const { seen, made, kept } = JSON.parse(stdout);
  expect(seen).toEqual(['200,100,50,255,200,100,50,255,true']);
  expect(made).toBeGreaterThan(500);
  expect(kept).toBeLessThanOrEqual(256);
});
