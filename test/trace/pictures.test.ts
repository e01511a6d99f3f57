import {
  Camera,
  createSphere,
  createTorus,
  Framebuffer,
  memoryUsage,
  PointLight,
  Scene,
  Shaders,
  Texture,
  trace,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { difference, draw, evenLight, square, squareCamera, testScene } from '../support/pictures.js';
import { cornellBox, dressed, matte, traced } from '../support/traced.js';

function checks(scene) {
  const pixels = Array.from({ length: 64 }, (_, at) =>
    (at + (at >> 3)) % 2 ? [230, 200, 40, 255] : [30, 60, 200, 0],
  ).flat();
  return new Texture(scene, { image: { width: 8, height: 8, pixels }, magFilter: 'nearest' });
}

/** One of everything. */
function busyScene(scene) {
  const camera = Object.assign(cornellBox(scene, { glass: true }), { aperture: 0.1, focusDistance: 3.5 });
  scene.environment = null;
  new PointLight(scene, { position: [0.5, 0.5, 0.5] });
  square(scene, { baseColorMap: checks(scene), alphaMode: 'mask' }, { scale: [0.3, 0.3, 1], position: [0.5, 0.2, 0] });
  square(
    scene,
    { baseColor: [1, 0, 1, 0.5], alphaMode: 'blend' },
    { scale: [0.3, 0.3, 1], position: [-0.5, 0.2, 0.6] },
  );
  return camera;
}

describe('pixels', () => {
  it('are the same for any number of threads, and with previews', async () => {
    const scene = testScene();
    const camera = busyScene(scene);
    const pictures = [];
    for (const options of [{ threads: 1 }, { threads: 2 }, { threads: 5, preview: true }])
      pictures.push(await traced(scene, camera, [101, 67], { samples: 11, denoise: true, ...options }));
    expect(new Set(pictures[0].frame.pixels).size).toBeGreaterThan(200);
    for (const { frame, radiance } of pictures.slice(1)) {
      expect(Buffer.from(frame.pixels).equals(Buffer.from(pictures[0].frame.pixels))).toBe(true);
      expect(Buffer.from(radiance.buffer).equals(Buffer.from(pictures[0].radiance.buffer))).toBe(true);
    }
  });

  it('show the scene as it was at the call, and leave no memory behind', async () => {
    const before = memoryUsage().bytes;
    const scene = new Scene();
    const camera = busyScene(scene);
    const torus = createTorus(scene, { scale: [0.5, 0.5, 0.5] });
    const expected = await traced(scene, camera, 40, { samples: 4 });
    const pending = traced(scene, camera, 40, { samples: 4 });
    torus.positions.write(torus.positions.read().map((value) => value * 1.3));
    const changed = traced(scene, camera, 40, { samples: 4 });
    scene.destroy();
    expect((await pending).frame.pixels).toEqual(expected.frame.pixels);
    expect(difference((await changed).frame, expected.frame).rms).toBeGreaterThan(5);
    expect(memoryUsage().bytes).toBe(before);
  });

  it.each([{}, { background: 'teal' }, { skybox: true, tone: 'aces', exposure: 2 }])(
    'agree with the rasterizer on a convex shape, given %j',
    async (options) => {
      const scene = testScene({ fog: { color: 'white', density: 0.03 } });
      // The rasterizer reads a texture once for each pixel, so unfiltered texels would have hard edges in it alone.
      const baseColorMap = Object.assign(checks(scene), { magFilter: 'linear' });
      dressed(createSphere(scene, { radius: 1, segments: 64 }), { baseColorMap, metallic: 0, roughness: 0.5 });
      new PointLight(scene, { intensity: 9, position: [2, 1, 3] });
      const camera = new Camera(scene, { position: [1, 1, 3] }).lookAt([0, 0, 0]);
      const { frame } = await traced(scene, camera, [160, 120], { samples: 32, denoise: true, ...options });
      const drawn = await draw(scene, camera, [160, 120], options);
      expect(difference(frame, drawn).rms).toBeLessThan(3.5);
      expect(Math.abs(frame.pixels[3] - drawn.pixels[3])).toBe(0);
    },
  );

  it('antialias the edge of something far brighter than white', async () => {
    const scene = testScene();
    evenLight(scene, 0);
    square(scene, matte([0, 0, 0]));
    square(scene, { ...matte(), emissive: [1, 1, 1], emissiveStrength: 50 }, { position: [1, 0, 1] });
    const { frame, at } = await traced(scene, squareCamera(scene), 1, { samples: 64, tone: 'linear', denoise: true });
    expect(at(0, 0)[0]).toBeCloseTo(25, 3);
    expect(Math.abs(frame.pixels[0] - 128)).toBeLessThan(12);
  });

  it('keep unlit colours exact, and blend them without noise', async () => {
    const scene = testScene();
    square(scene, { unlit: true, baseColor: '#ff8040' }, { position: [-1, 0, 0] });
    square(scene, { unlit: true, baseColor: [0, 0, 0, 0.2], alphaMode: 'blend' }, { position: [0, -1, 1] });
    const { frame } = await traced(scene, squareCamera(scene), 2, { samples: 3, denoise: true, tone: 'aces' });
    expect(Array.from(frame.pixels)).toEqual([255, 128, 64, 255, 0, 0, 0, 0, 231, 115, 57, 255, 0, 0, 0, 51]);
  });

  it("keep to the camera's near, far and meshes, and pass through back faces", async () => {
    const scene = testScene();
    const [, second, third] = ['red', 'lime', 'blue'].map((baseColor, z) =>
      square(scene, { unlit: true, baseColor }, { position: [0, 0, -z] }),
    );
    square(scene, {}, { position: [0, 0, 1], rotation: [0, 180, 0] });
    const seen = async (options) =>
      (await traced(scene, Object.assign(squareCamera(scene), options), 1, { samples: 1 })).at(0, 0);
    expect(await seen({})).toEqual([1, 0, 0, 1]);
    expect(await seen({ near: 10.5 })).toEqual([0, 1, 0, 1]);
    expect(await seen({ meshes: [third] })).toEqual([0, 0, 1, 1]);
    expect(await seen({ meshes: [second], far: 10.5 })).toEqual([0, 0, 0, 0]);
  });

  it('blur by the circle of confusion away from the plane in focus', async () => {
    const scene = testScene();
    square(scene, { unlit: true }, { position: [1, 0, -1] });
    const edgeWidth = async (focusDistance) => {
      // A pixel is 1 cm wide at the edge.
      const camera = new Camera(scene, { fov: (360 / Math.PI) * Math.atan(0.005), aperture: 0.4, focusDistance });
      const { radiance } = await traced(scene, camera, [64, 1], { samples: 4096 });
      return radiance.filter((alpha, at) => at % 4 === 3 && alpha > 0 && alpha < 1).length;
    };
    expect([await edgeWidth(1), await edgeWidth(2), await edgeWidth(0.5)]).toEqual([0, 20, 40]);
  });
});

describe('the denoiser', () => {
  it('brings 8 samples much nearer to 512, and keeps the mean', async () => {
    const scene = testScene();
    const camera = cornellBox(scene);
    const [truth, noisy, smooth] = [
      await traced(scene, camera, 96, { samples: 512 }),
      await traced(scene, camera, 96, { samples: 8 }),
      await traced(scene, camera, 96, { samples: 8, denoise: true }),
    ];
    expect(difference(smooth.frame, truth.frame).rms).toBeLessThan(0.6 * difference(noisy.frame, truth.frame).rms);
    expect(smooth.mean(0, 30)[0] / noisy.mean(0, 30)[0]).toBeCloseTo(1, 1.4);
  });

  it('spreads no glint into the sky', async () => {
    const scene = testScene();
    evenLight(scene, 0.1);
    dressed(createSphere(scene, { radius: 0.6 }), { metallic: 1, roughness: 0.3 });
    new PointLight(scene, { position: [2, 0, -3], intensity: 1e4 });
    const picture = (options) => traced(scene, squareCamera(scene), 64, { samples: 16, ...options });
    const [bare, noisy, smooth] = [
      await picture({}),
      await picture({ skybox: true }),
      await picture({ skybox: true, denoise: true }),
    ];
    const skyOf = ({ radiance }) => radiance.filter((_, at) => bare.radiance[at | 3] === 0);
    expect(skyOf(noisy).length).toBeGreaterThan(64 * 64 * 2);
    expect(Buffer.from(skyOf(smooth).buffer).equals(Buffer.from(skyOf(noisy).buffer))).toBe(true);
  });

  it('leaves a texture sharp', async () => {
    const scene = testScene();
    evenLight(scene, 1);
    square(scene, { ...matte(), baseColorMap: checks(scene) });
    const { frame } = await traced(scene, squareCamera(scene), 16, { samples: 8, denoise: true });
    expect(difference(frame, await draw(scene, squareCamera(scene), 16)).largest).toBeLessThan(6);
  });
});

describe('a trace', () => {
  it('reports progress, with the picture so far in the frame', async () => {
    const [scene, frame, steps] = [testScene(), new Framebuffer(16, 16), []];
    const onProgress = ({ done, total }) => steps.push([done, total, frame.pixels.some((byte) => byte !== 255)]);
    const result = await trace(scene, cornellBox(scene), frame, { samples: 10, preview: true, onProgress });
    expect(steps).toEqual([1, 2, 4, 8, 10].map((done) => [done, 10, true]));
    expect(result).toEqual({ samples: 10, visible: true, warnings: [] });
  });

  it('ends with its time, and gives the picture of the samples that it took', async () => {
    const scene = testScene();
    const camera = cornellBox(scene);
    const { samples, frame } = await traced(scene, camera, 64, { seconds: 0.2 });
    expect(samples).toBeLessThan(65536);
    expect(frame.pixels).toEqual((await traced(scene, camera, 64, { samples })).frame.pixels);
  });

  it('stops when aborted, and leaves the frame and the heap as they were', async () => {
    const [scene, frame, controller] = [testScene(), new Framebuffer(256, 256), new AbortController()];
    const camera = cornellBox(scene);
    await traced(scene, camera, 1, { samples: 1 });
    const before = memoryUsage().bytes;
    const onProgress = () => setTimeout(() => controller.abort(new Error('enough')), 5);
    await expect(
      trace(scene, camera, frame, { samples: 60_000, signal: controller.signal, onProgress }),
    ).rejects.toThrow('enough');
    expect(frame.pixels.every((byte) => byte === 255)).toBe(true);
    expect(memoryUsage().bytes).toBe(before);
  });

  it('reports no progress after an abort that comes during a preview', async () => {
    const [scene, frame, controller, steps] = [testScene(), new Framebuffer(4, 4), new AbortController(), []];
    frame.pixels.set = () => controller.abort('enough');
    const options = { preview: true, signal: controller.signal, onProgress: (step) => steps.push(step) };
    await expect(trace(scene, cornellBox(scene), frame, options)).rejects.toBe('enough');
    expect(steps).toEqual([]);
  });

  it('warns of custom shaders, and uses the material', async () => {
    const scene = testScene();
    const mesh = square(scene, { unlit: true, baseColor: 'red' }, { name: 'wall' });
    mesh.shaders = new Shaders(mesh, { fragment: 'void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }' });
    const { warnings, at } = await traced(scene, squareCamera(scene), 1, { samples: 1 });
    expect(warnings).toEqual([expect.stringMatching(/wall.*custom shaders.*material/)]);
    expect(at(0, 0)).toEqual([1, 0, 0, 1]);
  });

  it('draws an empty scene, and refuses bad options', async () => {
    const scene = testScene();
    const camera = new Camera(scene);
    const { visible, frame } = await traced(scene, camera, 1, { background: '#123456', denoise: true });
    expect([visible, ...frame.pixels]).toEqual([false, 0x12, 0x34, 0x56, 255]);
    await expect(trace(scene, camera, frame, { samples: 0 })).rejects.toThrow('samples must be a whole number above 0');
    await expect(trace(scene, camera, frame, { samples: 1e9 })).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await expect(trace(scene, camera, frame, { style: 'edges' })).rejects.toThrow('unknown option "style"');
  });
});
