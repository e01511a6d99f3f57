import {
  Camera,
  createBox,
  createGroundShadow,
  createPlane,
  createSphere,
  DirectionalLight,
  Group,
  Material,
  PointLight,
  SpotLight,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { difference, draw, evenLight, testScene, toLinear } from '../support/pictures.js';

const SOURCE = [-2, 3, -1];
const LIGHTS = {
  directional: (parent) => new DirectionalLight(parent, { position: SOURCE, intensity: 3 }),
  spot: (parent) => new SpotLight(parent, { position: SOURCE, intensity: 50, innerAngle: 50, outerAngle: 55 }),
  'wide spot': (parent) => new SpotLight(parent, { position: SOURCE, intensity: 50, innerAngle: 70, outerAngle: 85 }),
  point: (parent) => new PointLight(parent, { position: SOURCE, intensity: 50 }),
};

function darkScene() {
  const scene = testScene();
  evenLight(scene, 0);
  return scene;
}

async function withAndWithout(scene, camera, light, size = 200) {
  const bare = await draw(scene, camera, size, { tone: 'linear' });
  light.castShadow = true;
  return { bare, shadowed: await draw(scene, camera, size, { tone: 'linear' }) };
}

/** How far the ray from `point` along `towards` passes from `centre`. */
function missDistance(point, towards, centre) {
  const offset = centre.map((value, axis) => value - point[axis]);
  const along = offset.reduce((sum, value, axis) => sum + value * towards[axis], 0) / Math.hypot(...towards);
  return Math.sqrt(Math.hypot(...offset) ** 2 - along * along);
}

describe.each(Object.keys(LIGHTS))('a %s light', (kind) => {
  it.each([6, 5000])('casts the analytic shadow of a ball on a floor %d m wide', async (size) => {
    const scene = darkScene();
    createPlane(scene, { size });
    const centre = [-0.8, 1.2, -0.4];
    createSphere(scene, { position: centre, radius: 0.4 });
    const camera = new Camera(scene, { position: [0, 1.5, 4], fov: 50 }).lookAt([0, 0, 0]);
    const { bare, shadowed } = await withAndWithout(scene, camera, LIGHTS[kind](scene).lookAt([0, 0, 0]));
    const found = { lit: 0, dark: 0, wrong: 0 };
    for (let x = -1.2; x <= 1.2; x += 0.02) {
      for (let z = -1.2; z <= 1.2; z += 0.02) {
        const towards = kind === 'directional' ? SOURCE : [SOURCE[0] - x, SOURCE[1], SOURCE[2] - z];
        const miss = missDistance([x, 0, z], towards, centre) - 0.4;
        if (Math.abs(miss) < 0.07) continue;
        const [column, row] = camera.project([x, 0, z], bare);
        const expected = miss > 0 ? bare.getPixel(column, row)[0] : 0;
        found[Math.abs(shadowed.getPixel(column, row)[0] - expected) > 1 ? 'wrong' : expected > 0 ? 'lit' : 'dark']++;
      }
    }
    expect(found.wrong).toBe(0);
    expect(Math.min(found.lit, found.dark)).toBeGreaterThan(500);
  });

  it.each([1e-3, 1, 1e3])('leaves no acne on convex things of size %d', async (scale) => {
    for (const create of [createSphere, createBox, (parent) => createPlane(parent, { rotation: [0, 0, -45] })]) {
      const scene = darkScene();
      const stage = new Group(scene, { scale });
      create(stage);
      const light = LIGHTS[kind](stage).lookAt([0, 0, 0]);
      if (kind !== 'directional') light.intensity *= scale * scale;
      const camera = new Camera(stage, { position: [-1, 2, -1.5] }).lookAt([0, 0, 0]);
      const { bare, shadowed } = await withAndWithout(scene, camera, light, 100);
      expect(bare.getPixel(50, 50)[0]).toBeGreaterThan(40);
      // Facets that turn away at the terminator are truly in shadow, but next to no light falls there.
      const lost = bare.pixels.filter((value, at) => value > 70 && value - shadowed.pixels[at] > 2);
      expect(lost.length).toBe(0);
    }
  });

  // The filter reaches two texels, about a pixel here, so a wall thinner than that lets a faint hairline through.
  it.each([
    [0.03, 0],
    [0.001, 2],
  ])('leaves no gap at the foot of a wall %d m thick', async (thickness, allowed) => {
    const scene = darkScene();
    createPlane(scene, { size: 6 });
    createBox(scene, { size: [thickness, 1, 2], position: [-thickness / 2, 0.5, 0] });
    const camera = new Camera(scene, { position: [2.5, 2.5, 0] }).lookAt([0, 0, 0]);
    const { bare, shadowed } = await withAndWithout(scene, camera, LIGHTS[kind](scene).lookAt([0, 0, 0]), 300);
    const acrossFoot = (frame) => [0, 1, 2, 3, 4, 5].map((down) => toLinear(frame.getPixel(150, 148 + down)[0]));
    const full = Math.max(...acrossFoot(bare));
    expect(full).toBeGreaterThan(0.2);
    expect(acrossFoot(shadowed).filter((light) => light > 0).length).toBeLessThanOrEqual(allowed);
    expect(Math.max(...acrossFoot(shadowed))).toBeLessThan(full / 2);
  });
});

it('lights every wall of a room from a point light inside it, with no seams', async () => {
  const scene = darkScene();
  createBox(scene, { size: [4, 3, 5], material: new Material(scene, { doubleSided: true }) });
  const light = new PointLight(scene, { position: [0.5, 1, -0.3], intensity: 6 });
  for (const corner of [-1, 1]) {
    light.castShadow = false;
    const camera = new Camera(scene, { fov: 130 }).lookAt([corner, corner, corner]);
    const { bare, shadowed } = await withAndWithout(scene, camera, light);
    const { rms, largest } = difference(bare, shadowed);
    // Only in the very corners does the filter reach the next wall.
    expect(rms).toBeLessThan(0.3);
    expect(largest).toBeLessThan(16);
  }
});

it('takes shadows from what is out of view, but not from clear texels or meshes that cast none', async () => {
  const scene = darkScene();
  createPlane(scene, { size: 4 });
  const material = new Material(scene, { alphaMode: 'mask' });
  const image = { width: 2, height: 1, pixels: [9, 9, 9, 255, 9, 9, 9, 0] };
  material.baseColorMap = new Texture(material, { image, quality: 'nearest' });
  const roof = createPlane(scene, { size: 4, position: [0, 9, 0], material });
  new DirectionalLight(scene, { rotation: [-90, 0, 0], castShadow: true });
  const camera = new Camera(scene, { position: [0, 3, 0], rotation: [-90, 0, 0] });
  const lit = async () => draw(scene, camera, 20).then((frame) => [5, 15].map((x) => frame.getPixel(x, 10)[0] > 0));
  expect(await lit()).toEqual([false, true]);
  roof.castShadow = false;
  expect(await lit()).toEqual([true, true]);
});

it('puts a black ground shadow under the model, fading to a clear background', async () => {
  const scene = testScene();
  const model = new Group(scene);
  createBox(model, { size: 0.5, position: [1, 0.25, 1] });
  createBox(model, { size: 0.5, position: [-1, 0.75, -1] });
  const shadow = await createGroundShadow(scene, model);
  const camera = new Camera(scene, { position: [0, 6, 0], rotation: [-90, 0, 0], meshes: [shadow] });
  const frame = await draw(scene, camera, 100);
  const at = (x, z) => frame.getPixel(...camera.project([x, 0, z], frame));
  expect(at(1, 1).slice(0, 3)).toEqual([0, 0, 0]);
  const [touching, beside, raised, away] = [at(1, 1), at(1.35, 1), at(-1, -1), at(1, -1)].map((pixel) => pixel[3]);
  expect(touching).toBeGreaterThan(180);
  for (const partial of [beside, raised]) expect(partial > 10 && partial < touching / 2).toBe(true);
  expect(away).toBe(0);
});
