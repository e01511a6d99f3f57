import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Camera, createBox, Framebuffer, Group, pick, render, renderModel, trace } from 'ninua';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { box as boxBetween } from '../parts/solids.js';
import { folderWith, ninua } from '../support/command.js';
import { objOf } from '../support/models.js';
import { decode, difference, testScene } from '../support/pictures.js';

const [MIN, MAX] = [
  [1, 2, -1],
  [3, 3, 0.5],
];
const box = Buffer.from(objOf(boxBetween(MIN, MAX)));

const fileOf = ({ outputs }, name) => outputs.find((output) => output.name === name).bytes;
const floatsOf = (npy) => new Float32Array(npy.slice(10 + npy[8] + 256 * npy[9]).buffer);
const offBox = (point) =>
  Math.abs(Math.max(...point.map((value, axis) => Math.max(MIN[axis] - value, value - MAX[axis]))));

/** Each pixel's point in the file's coordinates, as a user of nerfstudio's conventions would work it out. */
function unproject(transforms, frame, depths) {
  const { fl_x, fl_y, cx, cy, w, transform_matrix: rows } = { ...frame, ...transforms };
  const { scale, offset } = transforms.ninua;
  return [...depths.entries()]
    .filter(([, depth]) => depth > 0)
    .map(([at, depth]) => {
      const spread = transforms.camera_model === 'ORTHOPHOTO' ? 1 : depth;
      const local = [
        (spread * ((at % w) + 0.5 - cx)) / fl_x,
        (-spread * (Math.floor(at / w) + 0.5 - cy)) / fl_y,
        -depth,
        1,
      ];
      const world = rows.slice(0, 3).map((row) => row.reduce((sum, entry, index) => sum + entry * local[index], 0));
      return { point: world.map((value, axis) => (value - offset[axis]) / scale), depth: depth / scale };
    });
}

describe('written cameras', () => {
  const lens = { size: '96x64', intrinsics: [140, 110, 38.25, 36] };

  it.each([
    { ...lens, poses: 5 },
    { ...lens, poses: 3, center: true, normalize: true, seed: 4 },
    { ...lens, turntable: 3 },
    { size: '96x64', turntable: 3, ortho: true, trim: true },
  ])('put depth on the box within 0.5 mm a metre, with %j', async (options) => {
    const result = await renderModel(box, { ...options, pass: ['depth', 'camera'] });
    const transforms = JSON.parse(Buffer.from(fileOf(result, 'render.transforms.json')).toString());
    expect(transforms).toEqual(result.cameras);
    expect(transforms.frames).toHaveLength(options.poses ?? options.turntable);
    for (const frame of transforms.frames) {
      const points = unproject(
        transforms,
        frame,
        floatsOf(fileOf(result, frame.file_path.replace('png', 'depth.npy'))),
      );
      expect(points.length).toBeGreaterThan(200);
      expect(Math.max(...points.map(({ point, depth }) => offBox(point) / depth))).toBeLessThan(5e-4);
    }
  });

  it("are in nerfstudio's pixel convention, half a pixel from OpenCV's", async () => {
    expect((await renderModel(box, lens)).cameras).toMatchObject({
      fl_x: 140,
      fl_y: 110,
      cx: 38.75,
      cy: 36.5,
      w: 96,
      h: 64,
    });
  });

  it('have a frame for each view of a sheet', async () => {
    const { cameras } = await renderModel(box, { size: '100', sheet: true });
    expect(cameras.frames.map(({ cx, cy }) => [cx, cy])).toEqual([
      [25, 25],
      [75, 25],
      [25, 75],
      [75, 75],
    ]);
  });

  it.each([['--intrinsics', '140,110,38.25,36'], ['--ortho']])(
    'give the same files when fed back, with %s',
    (...flags) => {
      const cwd = folderWith({ 'box.obj': box });
      const first = ['--poses', '4', '--size', '96x64', '--seed', '1', ...flags, '--pass', 'camera', '-o', 'a/v.png'];
      expect(ninua(['render', 'box.obj', ...first], cwd).stderr).toBe('');
      expect(ninua(['render', 'box.obj', '--poses', 'a/v.transforms.json', '-o', 'b/v.png'], cwd).stderr).toBe('');
      for (const name of ['v-000.png', 'v-003.png'])
        expect(readFileSync(join(cwd, 'b', name))).toEqual(readFileSync(join(cwd, 'a', name)));
    },
  );
});

describe('spread poses', () => {
  const eyesOf = async (options) => {
    const { frames } = (await renderModel(box, { size: '16', center: true, ...options })).cameras;
    return frames.map(({ transform_matrix: rows }) => rows.slice(0, 3).map((row) => row[3]));
  };
  const nearestGaps = (eyes) =>
    eyes.map((a) =>
      Math.min(...eyes.filter((b) => b !== a).map((b) => Math.hypot(...a.map((value, axis) => value - b[axis])))),
    );

  it.each([
    [-90, 90],
    [0, 60],
    [30, 30],
  ])('are even, at one distance, from %i to %i degrees up', async (...elevation) => {
    const eyes = await eyesOf({ poses: 24, elevation });
    const distance = Math.hypot(...eyes[0]);
    for (const eye of eyes) {
      expect(Math.hypot(...eye)).toBeCloseTo(distance, 9);
      const degrees = (Math.asin(eye[1] / distance) * 180) / Math.PI;
      expect(degrees > elevation[0] - 1e-6 && degrees < elevation[1] + 1e-6).toBe(true);
    }
    expect(Math.max(...nearestGaps(eyes)) / Math.min(...nearestGaps(eyes))).toBeLessThan(1.5);
  });

  it('jitter by the seed alone', async () => {
    const [one, again, two] = await Promise.all([1, 1, 2].map((seed) => eyesOf({ poses: 4, seed, jitter: 10 })));
    expect(one).toEqual(again);
    expect(one).not.toEqual(two);
  });
});

describe('a file of poses', () => {
  // Blender's world, with Z up: six metres along -Y, looking along +Y.
  const blender = {
    camera_angle_x: 0.6,
    frames: [
      {
        transform_matrix: [
          [1, 0, 0, 0],
          [0, 0, -1, -6],
          [0, 1, 0, 0],
          [0, 0, 0, 1],
        ],
      },
    ],
  };

  it("may be the original NeRF's", async () => {
    const common = { size: '64', center: true };
    const read = await renderModel(box, { ...common, poses: blender, posesUp: 'z' });
    const placed = await renderModel(box, { ...common, eye: [0, 0, 6], fov: (0.6 * 180) / Math.PI });
    expect(difference(await decode(read.bytes), await decode(placed.bytes)).largest).toBeLessThanOrEqual(1);
  });

  it('warns of distortion', async () => {
    const { warnings } = await renderModel(box, { size: '16', center: true, poses: { ...blender, k1: 0.1 } });
    expect(warnings).toEqual(["the poses' lens distortion is not drawn"]);
  });

  it.each([
    ['{"frames": [{}], "fl_x": 9}', /frame 0: transform_matrix must be 3 or 4 rows/],
    [JSON.stringify({ ...blender, camera_angle_x: 40 }), /camera_angle_x must be in radians/],
    [JSON.stringify({ ...blender, camera_model: 'OPENCV_FISHEYE' }), /must be a pinhole camera/],
    ['{"frames": [', /p\.json: /],
  ])('names the fault in %s', async (text, message) => {
    await expect(renderModel(box, { poses: join(folderWith({ 'p.json': text }), 'p.json') })).rejects.toThrow(message);
  });
});

describe('more passes', () => {
  const head = { size: '32', view: 'right', ortho: true, color: [0.2, 0.4, 0.8] };
  const middle = 16 * 32 + 16;

  it('have the base colour, the normal as the camera sees it, and a mask', async () => {
    const result = await renderModel(box, { ...head, pass: ['base-color', 'camera-normal', 'mask'], previews: false });
    expect(result.outputs.map(({ name }) => name.slice(7))).toEqual([
      'png',
      'base-color.npy',
      'camera-normal.npy',
      'mask.png',
    ]);
    const at = (name) => [...floatsOf(fileOf(result, `render.${name}.npy`)).subarray(middle * 3, middle * 3 + 3)];
    expect(at('base-color')).toEqual([0.2, 0.4, 0.8].map(Math.fround));
    expect(at('camera-normal')).toEqual([0, 0, 1].map((value) => expect.closeTo(value, 6)));
    const mask = await sharp(fileOf(result, 'render.mask.png')).toColourspace('b-w').raw().toBuffer();
    expect([mask[0], mask[middle], new Set(mask).size]).toEqual([0, 255, 2]);
  });

  it('have depth as a 16-bit PNG, with its scale', async () => {
    const result = await renderModel(box, { size: '32', pass: ['depth', 'depth16'] });
    const png = fileOf(result, 'render.depth16.png');
    const { integer_depth_scale: step, frames } = result.cameras;
    expect((await sharp(png).metadata()).comments).toEqual([{ keyword: 'integer_depth_scale', text: String(step) }]);
    expect([step, frames[0].depth_file_path]).toEqual([0.001, 'render.depth16.png']);
    const raw = await sharp(png).toColourspace('grey16').raw({ depth: 'ushort' }).toBuffer();
    for (const [at, depth] of floatsOf(fileOf(result, 'render.depth.npy')).entries())
      expect(Math.abs(raw.readUInt16LE(at * 2) * step - depth)).toBeLessThan(step * 0.51);
  });
});

describe("a Camera in OpenCV's terms", () => {
  const intrinsics = { fx: 70, fy: 50, cx: 20.5, cy: 28, width: 64, height: 48 };
  const pose = {
    rotation: [
      [0.8, 0, -0.6],
      [0, -1, 0],
      [-0.6, 0, -0.8],
    ],
    translation: [0.3, -0.2, 5],
  };

  function setUp() {
    const scene = testScene();
    createBox(scene, { size: 2 });
    const rig = new Group(scene, { position: [4, 1, 0], rotation: [10, 50, 0] });
    return { scene, camera: new Camera(rig, { intrinsics }).setOpenCvPose(pose), frame: new Framebuffer(64, 48) };
  }

  it('projects and picks by the pinhole equations', () => {
    const { scene, camera, frame } = setUp();
    const point = [0.5, 0.25, 1];
    const [x, y, z] = pose.rotation.map((row, axis) =>
      row.reduce((sum, entry, at) => sum + entry * point[at], pose.translation[axis]),
    );
    const place = [(70 * x) / z + 20.5 + 0.5, (50 * y) / z + 28 + 0.5];
    expect(camera.project(point, frame)).toEqual([...place, z].map((value) => expect.closeTo(value, 9)));
    expect(pick(scene, camera, ...place, frame).point).toEqual(point.map((value) => expect.closeTo(value, 5)));
  });

  it('gives back what it took, and converts a field of view', () => {
    const { scene, camera, frame } = setUp();
    expect(camera.intrinsicsFor(frame)).toEqual(intrinsics);
    expect(camera.openCvPose().translation).toEqual(pose.translation.map((value) => expect.closeTo(value, 9)));
    expect(camera.openCvPose().rotation.flat()).toEqual(pose.rotation.flat().map((value) => expect.closeTo(value, 9)));
    expect(new Camera(scene, { fov: 90 }).intrinsicsFor(frame)).toMatchObject({
      fy: expect.closeTo(24, 9),
      cx: 31.5,
      cy: 23.5,
    });
  });

  it('is honoured alike by both renderers', async () => {
    const { scene, camera, frame } = setUp();
    const traced = new Framebuffer(64, 48);
    await render(scene, camera, frame);
    await trace(scene, camera, traced, { samples: 32 });
    expect(difference(frame, traced).rms).toBeLessThan(3);
  });
});
