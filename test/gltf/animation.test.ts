import {
  Clip,
  Framebuffer,
  Group,
  loadModel,
  Material,
  Mesh,
  memoryUsage,
  render,
  renderModel,
  Scene,
  Texture,
} from 'ninua';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { asGlb, triangle } from '../support/gltf.ts';
import { decode, draw, square, squareCamera, testScene } from '../support/pictures.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 5));

describe('a clip', () => {
  const sample = (track, time) => {
    const scene = testScene();
    const target = new Group(scene);
    new Clip(scene, { tracks: [{ target, property: 'position', times: [1, 3], ...track }] }).apply(time);
    return track.property ? target.rotation : target.position[0];
  };
  const values = [10, 0, 0, 20, 0, 0];

  it('steps, runs straight, and holds still outside its keys', () => {
    expect([0, 1, 2.9, 3, 9].map((time) => sample({ interpolation: 'step', values }, time))).toEqual([
      10, 10, 10, 20, 20,
    ]);
    expect([0, 1.5, 9].map((time) => sample({ values }, time))).toEqual([10, 12.5, 20]);
  });

  it('follows a cubic exactly, given its slopes in units a second', () => {
    const cube = [1, 3].flatMap((t) => [3 * t * t, t ** 3, 3 * t * t].flatMap((x) => [x, 0, 0]));
    expect([1.5, 2.25].map((time) => sample({ interpolation: 'cubic', values: cube }, time))).toEqual(
      near([1.5 ** 3, 2.25 ** 3]),
    );
  });

  it('turns the short way round at an even speed', () => {
    const turns = [0, 0, 0, 1, 0, 0, -Math.sin(Math.PI / 3), -Math.cos(Math.PI / 3)];
    expect(sample({ property: 'quaternion', values: turns }, 1.5)).toEqual(near([0, 0, 30]));
  });

  it('shows each step of a flip-book at its own time, which 32 bits do not hold exactly', () => {
    for (const fps of [24, 25, 30]) {
      const frames = Array.from({ length: 1000 }, (_, frame) => frame);
      const target = new Group(testScene());
      const track = { property: 'position.x', interpolation: 'step', values: frames } as const;
      const clip = new Clip(target, { tracks: [{ ...track, target, times: frames.map((frame) => frame / fps) }] });
      const shownAt = (time) => {
        clip.apply(time);
        return target.position[0];
      };
      expect(frames.map((frame) => shownAt(frame / fps))).toEqual(frames);
      expect(frames.map((frame) => shownAt((clip.duration * frame) / 999))).toEqual(frames);
    }
  });

  it('animates any number, colour, part or flag of any node', () => {
    const mesh = square(testScene(), {});
    const { material } = mesh;
    const tracks = [
      { target: mesh, property: 'visible', values: [0, 1] },
      { target: mesh, property: 'rotation.y', values: [0, 720] },
      { target: material, property: 'baseColor', values: [1, 0, 0, 0, 0, 1] },
      { target: material, property: 'baseColor.a', values: [1, 0] },
      { target: material, property: 'roughness', values: [0, 1] },
    ];
    const clip = new Clip(mesh, { tracks: tracks.map((track) => ({ ...track, times: [0, 4] })) });
    clip.apply(3);
    expect([mesh.visible, mesh.rotation, material.baseColor, material.roughness]).toEqual([
      false,
      [0, 540, 0],
      [0.25, 0, 0.75, 0.25],
      0.75,
    ]);
    clip.apply(4);
    expect(mesh.visible).toBe(true);
  });

  it("holds a cubic that swings out of an attribute's range, and refuses keys that are out of it", () => {
    const target = new Material(testScene());
    const clipOf = (values, property = 'roughness') =>
      new Clip(target.parents[0], { tracks: [{ target, property, interpolation: 'cubic', times: [0, 1], values }] });
    clipOf([0, 0.5, 9, 0, 1, 0]).apply(0.5);
    expect(target.roughness).toBe(1);
    expect(() => clipOf([0, 0.5, 0, 0, 2, 0])).toThrow('roughness must be');
    expect(() => clipOf([0, 0, 0, 0, 0, 0], 'position')).toThrow('position');
  });

  it('refuses keys that do not add up', () => {
    expect(() => sample({ values: [1, 2, 3] }, 0)).toThrow('the number of values');
    expect(() => sample({ times: [3, 1], values }, 0)).toThrow('never falling');
  });
});

/** The third vertex follows a joint that rises by 1 a second, and a morph target pushes the second along X. */
const rigged = asGlb(
  triangle((json, accessor) => {
    const [primitive] = json.meshes[0].primitives;
    primitive.attributes.JOINTS_0 = accessor(Uint8Array.of(0, 0, 0, 0, 0, 99, 0, 0, 1, 0, 0, 0), 'VEC4');
    primitive.attributes.WEIGHTS_0 = accessor([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0], 'VEC4');
    primitive.targets = [{ POSITION: accessor([0, 0, 0, 4, 0, 0, 0, 0, 0], 'VEC3') }];
    json.nodes = [{ mesh: 0, skin: 0, translation: [50, 0, 0] }, { children: [2] }, { name: 'tip' }];
    json.skins = [{ joints: [1, 2] }];
    const input = accessor([0, 2]);
    const samplers = [
      { input, output: accessor([0, 0, 0, 0, 2, 0], 'VEC3') },
      { input, output: accessor([0, 1]) },
    ];
    const channels = [
      { sampler: 0, target: { node: 2, path: 'translation' } },
      { sampler: 1, target: { node: 0, path: 'weights' } },
    ];
    json.animations = [{ name: 'Grow', samplers, channels }];
  }),
);

describe('a skinned, morphed model', () => {
  const meshOf = (model) => model.findAll((node) => node instanceof Mesh)[0];

  it("is placed by its joints, not by its own node's transform", async () => {
    const model = await loadModel(testScene(), rigged);
    expect(model.bounds).toEqual({ min: [0, 0, 0], max: [1, 1, 0] });
    model.animation('Grow').apply(1);
    expect(model.bounds.max).toEqual([3, 2, 0]);
  });

  it.each(['copy', 'copyInstance'])('gives a %s its own pose and clips', async (mode) => {
    const scene = testScene();
    const original = await loadModel(scene, rigged);
    const twin = original[mode](scene);
    twin.animation(0).apply(2);
    original.animation(0).apply(0.5);
    expect([original.bounds.max, twin.bounds.max]).toEqual([
      [2, 1.5, 0],
      [5, 3, 0],
    ]);
    expect(meshOf(twin).positions === meshOf(original).positions).toBe(mode === 'copyInstance');
    original.destroy();
    twin.position = [0, 10, 0];
    expect(twin.bounds.max).toEqual([5, 13, 0]);
  });

  it('forgets a destroyed joint, and frees its poses', async () => {
    const before = memoryUsage();
    const scene = new Scene();
    const model = await loadModel(scene, rigged);
    const camera = squareCamera(scene);
    const rest = await draw(scene, camera, 16);
    model.find('tip').position = [-1, 0, 0];
    expect((await draw(scene, camera, 16)).pixels).not.toEqual(rest.pixels);
    model.find('tip').destroy();
    model.animation(0).apply(0);
    expect([meshOf(model).joints[1], (await draw(scene, camera, 16)).pixels]).toEqual([null, rest.pixels]);
    scene.destroy();
    expect(memoryUsage()).toEqual(before);
  });

  it('turns normals and generated tangents with its joints', async () => {
    const normalOf = async (place) => {
      const scene = testScene();
      const mesh = square(scene, {});
      mesh.material = new Material(mesh, {
        normalMap: new Texture(scene, { image: { width: 1, height: 1, pixels: [164, 182, 237, 255] } }),
      });
      place(mesh, { rotation: [10, 30, 70], scale: [1, 2, 1] });
      return [...(await render(scene, squareCamera(scene), new Framebuffer(1, 1), { passes: ['normal'] })).normal];
    };
    const skinned = await normalOf((mesh, pose) =>
      Object.assign(mesh, { jointIndices: [0, 0, 0, 0], jointWeights: [1, 1, 1, 1], joints: [new Group(mesh, pose)] }),
    );
    expect(skinned).toEqual(near(await normalOf(Object.assign)));
  });

  it('plays a whole clip with a camera that holds still and shows every frame whole', async () => {
    const options = { animation: 'Grow', fps: 2, view: 'front', ortho: true, size: '64' };
    const { outputs } = await renderModel(rigged, options);
    expect(outputs.map(({ name }) => name)).toEqual([0, 1, 2, 3].map((frame) => `render-00${frame}.png`));
    const areas = await Promise.all(
      outputs.map(async ({ bytes }) =>
        (await decode(bytes)).pixels.reduce((sum, value, at) => sum + (at % 4 === 3 ? value : 0), 0),
      ),
    );
    areas.forEach((area, frame) => {
      expect(area / areas[3]).toBeCloseTo(((1 + frame) * (1 + frame / 2)) / 10, 1);
    });
    expect((await sharp((await renderModel(rigged, { ...options, format: 'gif' })).bytes).metadata()).delay).toEqual([
      500, 500, 500, 500,
    ]);
    expect((await renderModel(rigged, { ...options, time: 1 })).outputs).toHaveLength(1);
  });
});
