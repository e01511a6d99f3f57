import { Camera, createBox, DirectionalLight, Framebuffer, fitCamera, Group, pick, render, Scene, trace } from 'ninua';
import { describe, expect, it } from 'vitest';

const close = (values) => values.map((value) => expect.closeTo(value, 6));

async function pixelsOf(scene, camera, frame = new Framebuffer(32, 32)) {
  await render(scene, camera, frame, { threads: 1 });
  return frame.pixels;
}

describe('a target', () => {
  function furnished() {
    const [library, room] = [new Scene(), new Scene()];
    const box = createBox(library);
    new Group(room, { position: [10, 0, 0] }).add(box);
    return { library, room, box };
  }

  it('is followed where it is in the scene that is drawn', async () => {
    const { library, room, box } = furnished();
    const expected = await pixelsOf(room, new Camera(room, { position: [0, 0, 5] }).lookAt([10, 0, 0]));
    for (const parent of [room, library]) {
      const camera = new Camera(parent, { position: [0, 0, 5], target: box });
      expect(await pixelsOf(room, camera)).toEqual(expected);
      expect(pick(room, camera, 16, 16, { width: 32, height: 32 })?.mesh).toBe(box);
      expect((await trace(room, camera, new Framebuffer(8, 8), { samples: 1, threads: 1 })).visible).toBe(true);
    }
  });

  it('is followed in each scene by a node that is in several', async () => {
    const { library, room, box } = furnished();
    const rod = room.add(createBox(library, { size: [0.1, 0.1, 4], position: [0, 0, 0], target: box }));
    box.position = [0, 0, 10];
    expect(library.bounds.min[0]).toBeCloseTo(-0.5);
    expect(room.bounds.min[0]).toBeCloseTo(-2.05 * Math.SQRT1_2);
    const camera = new Camera(room, { position: [0, 8, 1] }).lookAt([0, 0, 0]);
    const followed = await pixelsOf(room, camera);
    Object.assign(rod, { target: null, rotation: [0, 45, 0] });
    expect(followed).toEqual(await pixelsOf(room, camera));
  });

  it('is followed to the same one of its places in a copy of the scene', () => {
    const scene = new Scene();
    const [left, right] = [-5, 5].map((x) => new Group(scene, { position: [x, 0, 0] }));
    const box = left.add(createBox(right));
    new DirectionalLight(scene, { name: 'sun', target: box });
    for (const each of [scene, scene.copy(), scene.copyInstance()])
      expect(each.find('sun').worldMatrix().slice(8, 11)).toEqual(close([1, 0, 0]));
  });
});

describe('fitCamera', () => {
  /** The empty pixels to the left, top, right and bottom. */
  async function borders(scene, camera, frame) {
    const [pixels, { width, height }] = [await pixelsOf(scene, camera, frame), frame];
    const covered = Array.from({ length: width * height }, (_, at) => at).filter((at) => pixels[at * 4 + 3] > 0);
    const [xs, ys] = [covered.map((at) => at % width), covered.map((at) => Math.floor(at / width))];
    return [Math.min(...xs), Math.min(...ys), width - 1 - Math.max(...xs), height - 1 - Math.max(...ys)];
  }

  it.each([
    [{}, {}],
    [{ rotation: [20, 50, 30], fov: 70 }, {}],
    [{ fit: 'width', aspect: 0.5 }, { view: 'iso' }],
    [{ projection: 'orthographic', fit: 'width' }, { view: 'top' }],
  ])('centres a subject within the margin, for %j and %j', async (lens, options) => {
    const scene = new Scene();
    const box = createBox(new Group(scene, { position: [40, 3, -7] }), { size: [1, 3, 2] });
    const camera = new Camera(new Group(scene, { position: [1, 2, 3], rotation: [0, 30, 0] }), lens);
    const frame = new Framebuffer(200, 100);
    const [left, top, right, bottom] = await borders(
      scene,
      fitCamera(camera, box, frame, { margin: 10, ...options }),
      frame,
    );
    expect(Math.max(Math.abs(left - right), Math.abs(top - bottom))).toBeLessThanOrEqual(2);
    expect(Math.abs(Math.min(left / 2, top) - 10)).toBeLessThanOrEqual(1);
  });

  it('stands where trigonometry says, and keeps a target in the middle', () => {
    const scene = new Scene();
    const [box, square] = [createBox(scene, { size: 2 }), { width: 1, height: 1 }];
    const camera = new Camera(scene, { fov: 90 });
    expect(fitCamera(camera, box, square, { margin: 0 }).position[2]).toBeCloseTo(2, 2);
    Object.assign(camera, { position: [1, 0, 9], target: new Group(scene, { position: [1, 0, 0] }) });
    expect(fitCamera(camera, box, square, { margin: 0 }).position).toEqual(
      [1, 0, 3].map((at) => expect.closeTo(at, 2)),
    );
    expect(() => fitCamera(camera, new Group(scene), square)).toThrow('nothing to fit');
  });
});
