/** Pictures whose light is known from theory. */
import {
  Camera,
  createBox,
  createSphere,
  DirectionalLight,
  Environment,
  Group,
  PhongMaterial,
  PointLight,
  SpotLight,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { evenLight, square, squareCamera, testScene } from '../support/pictures.js';
import { cornellBox, dressed, matte, traced } from '../support/traced.js';

function expectNear(actual, expected, tolerance = 0.01) {
  expect(Math.abs(actual / expected - 1), `${actual} should be ${expected}`).toBeLessThan(tolerance);
}

function darkScene() {
  const scene = testScene();
  evenLight(scene, 0);
  return scene;
}

/** Sees only the middle of the default square, from between it and whatever is above. */
const spotCamera = (scene) => new Camera(scene, { projection: 'orthographic', height: 0.001, position: [0, 0, 0.01] });
const GLASS = { metallic: 0, roughness: 0, transmission: 1, thickness: 1 };

describe('a white object under even light of 1 averages 1', () => {
  const WHITE = {
    matte: matte(),
    plastic: { metallic: 0, roughness: 0.4 },
    mirror: { metallic: 1, roughness: 0 },
    'rough metal': { metallic: 1, roughness: 1 },
    'half metal': { metallic: 0.5, roughness: 0.5 },
    'clear coat': { metallic: 0, roughness: 0.8, clearcoat: 1, clearcoatRoughness: 0.2 },
    sheen: { metallic: 0, roughness: 0.8, sheenColor: [1, 1, 1], sheenRoughness: 0.5 },
    'brushed metal': { metallic: 1, roughness: 0.2, anisotropy: 0.5 },
    'thin glass': { ...GLASS, thickness: 0, roughness: 0.5 },
    glass: GLASS,
    'rough glass': { ...GLASS, roughness: 0.5 },
    'dispersive glass': { ...GLASS, dispersion: 2 },
    translucent: { ...matte([1, 1, 1, 0.5]), alphaMode: 'blend', doubleSided: true },
  };
  it.each(Object.keys(WHITE))('%s', async (name) => {
    const scene = testScene();
    evenLight(scene, 1);
    dressed(createSphere(scene, { radius: 1, segments: 96 }), WHITE[name]);
    const camera = new Camera(scene, { projection: 'orthographic', height: 1.6, position: [0, 0, 5] });
    const { mean } = await traced(scene, camera, 24, { samples: 128, bounces: 200, skybox: true });
    for (const value of mean()) expectNear(value, 1);
  });

  it('a heap of boxes, where light bounces many times', async () => {
    const scene = testScene();
    evenLight(scene, 1);
    for (let index = 0; index < 27; index++) {
      const position = [index % 3, Math.floor(index / 3) % 3, Math.floor(index / 9)].map((step) => (step - 1) * 0.7);
      dressed(createBox(scene, { size: 0.55, position, rotation: [index * 7, index * 3, 0] }), matte());
    }
    expectNear(
      (await traced(scene, squareCamera(scene), 32, { samples: 128, bounces: 500, skybox: true })).mean()[0],
      1,
    );
  });

  it.each([
    [0, 0.75],
    [1, 0.875],
    [200, 1],
  ])('a closed room that emits 1/2 and reflects 1/2, after %i bounces', async (bounces, expected) => {
    const scene = darkScene();
    dressed(createBox(scene, { size: 4 }), { ...matte([0.5, 0.5, 0.5]), emissive: [0.5, 0.5, 0.5], doubleSided: true });
    expectNear((await traced(scene, new Camera(scene, { fov: 90 }), 24, { samples: 64, bounces })).mean()[1], expected);
  });
});

describe('no surface shadows itself', () => {
  it.each(
    [1e-3, 1, 1e3].flatMap((size) => [
      [size, 0],
      [size, 6e6],
    ]),
  )('at a size of %d m, %d m from the origin', async (size, away) => {
    const scene = darkScene();
    const group = new Group(scene, {
      position: [away, away / 3, -away],
      rotation: [31, 47, 11],
      scale: [size, size, size],
    });
    const camera = new Camera(group, { fov: 1, position: [0, 0, 100] });
    // The front of a box, whose sides lie just behind its edges, is lit from 5 degrees above its plane.
    dressed(createBox(group, { size: 2 }), matte());
    new DirectionalLight(group, { intensity: Math.PI / Math.cos((85 * Math.PI) / 180), rotation: [0, 85, 0] });
    const { radiance } = await traced(scene, camera, 48, { samples: 4 });
    expect(Math.min(...radiance)).toBeGreaterThan(0.999);
    expect(Math.max(...radiance)).toBeLessThan(1.001);
  });

  it('and a millimetre still casts a shadow on a floor of 10 km', async () => {
    const scene = darkScene();
    square(scene, matte(), { scale: [5e3, 5e3, 1] });
    square(scene, matte(), { scale: [5e-4, 5e-3, 1], position: [0, 0, 1e-3] });
    new DirectionalLight(scene, { intensity: Math.PI * Math.SQRT2, rotation: [0, 45, 0] });
    const camera = new Camera(scene, { projection: 'orthographic', height: 5e-3, position: [0, 0, 0.1] });
    const { mean } = await traced(scene, camera, 20, { samples: 4, bounces: 0 });
    expect([0, 4, 8, 12, 16].map((x) => Number(mean(x, 0, x + 4)[0].toFixed(3)))).toEqual([1, 0, 1, 1, 1]);
  });
});

describe('light on a matte floor', () => {
  it('from several punctual lights adds up by the inverse square', async () => {
    const scene = darkScene();
    square(scene, matte());
    new PointLight(scene, { color: [1, 0, 0], intensity: 4 * Math.PI, position: [0, 0, 2] });
    new SpotLight(scene, { color: [0, 1, 0], intensity: 18 * Math.PI, position: [0, 0, 3] });
    new DirectionalLight(scene, { color: [0, 0, 1], intensity: 6 * Math.PI, rotation: [60, 0, 0] });
    const { mean } = await traced(scene, spotCamera(scene), 8, { samples: 256 });
    for (const channel of [0, 1, 2]) expectNear(mean()[channel], channel + 1);
  });

  /** The share of a point's view that a square takes, which is centred above it and `ratio` times as wide as twice its height. */
  const formFactor = (ratio) =>
    ((4 / Math.PI) * ratio * Math.atan(ratio / Math.hypot(1, ratio))) / Math.hypot(1, ratio);
  const lamp = (scene, material, half, z) =>
    square(
      scene,
      { ...matte([0, 0, 0]), ...material },
      { position: [0, 0, z], rotation: [180, 0, 0], scale: [half, half, 1] },
    );

  it.each([0.01, 1, 10])('from a glowing square of half-width %d is its form factor', async (half) => {
    const scene = darkScene();
    square(scene, matte());
    const glowing = lamp(scene, { emissive: [1, 1, 1], emissiveStrength: 5 }, half, 1);
    expectNear((await traced(scene, spotCamera(scene), 8, { samples: 256 })).mean()[0], 5 * formFactor(half));
    glowing.rotation = [0, 0, 0];
    expect((await traced(scene, spotCamera(scene), 8, { samples: 4 })).mean()[0]).toBe(0);
  });

  it('from emitters with different materials, maps and instances adds up', async () => {
    const scene = darkScene();
    square(scene, matte());
    const image = { width: 2, height: 1, pixels: [255, 255, 255, 255, 0, 0, 0, 255] };
    const emissiveMap = new Texture(scene, { image, magFilter: 'nearest', minFilter: 'nearest' });
    lamp(scene, { emissive: [1, 0, 0], emissiveMap }, 0.25, 1);
    const green = lamp(scene, { emissive: [0, 1, 0] }, 1, 2);
    Object.assign(green.copyInstance(scene), { position: [0, 0, 3], scale: [3, 3, 1] });
    const { mean } = await traced(scene, spotCamera(scene), 16, { samples: 512 });
    expectNear(mean()[0], formFactor(0.25) / 2, 0.02);
    expectNear(mean()[1], formFactor(1) - formFactor(0.25));
  });

  it('from a sun of one texel in a turned environment is found in few samples', async () => {
    const [scene, width, height] = [testScene(), 1024, 512];
    const pixels = new Float32Array(width * height * 3).fill(1e5, (200 * width + 700) * 3, (200 * width + 701) * 3);
    scene.environment = new Environment(scene, { width, height, pixels, rotation: 30 });
    square(scene, matte());
    const [down, round] = [(200.5 / height) * Math.PI, (700.5 / width - 0.5) * 2 * Math.PI - Math.PI / 6];
    const solidAngle = (2 * Math.PI * Math.PI * Math.sin(down)) / (width * height);
    const expected = (1e5 * solidAngle * Math.sin(down) * Math.sin(round)) / Math.PI;
    expectNear((await traced(scene, spotCamera(scene), 16, { samples: 256 })).mean()[0], expected, 0.02);
  });

  it.each([
    ['a cut-out', { baseColor: [0, 0, 0, 0.4], alphaMode: 'mask' }, {}, 1],
    ['a solid part of a cut-out', { baseColor: [0, 0, 0, 0.6], alphaMode: 'mask' }, {}, 0],
    ['a translucent sheet', { baseColor: [0, 0, 0, 0.25], alphaMode: 'blend' }, {}, 0.75],
    ['tinted glass', { baseColor: [0.5, 1, 1], transmission: 1 }, {}, 0.5],
    ['a mesh that casts no shadow', { baseColor: [0, 0, 0] }, { castShadow: false }, 1],
  ])('through %s', async (_, material, options, expected) => {
    const scene = darkScene();
    square(scene, matte());
    square(scene, { ...matte(), ...material }, { position: [0, 0, 1], ...options });
    new DirectionalLight(scene, { intensity: Math.PI });
    expect((await traced(scene, spotCamera(scene), 16, { samples: 128, bounces: 0 })).mean()[0]).toBeCloseTo(
      expected,
      2,
    );
  });

  it("is tinted by a Phong material's ambient colour, as when rasterized", async () => {
    const scene = testScene();
    evenLight(scene, 1);
    const mesh = square(scene, {});
    mesh.material = new PhongMaterial(mesh, {
      diffuseColor: [1, 1, 1],
      specularColor: [0, 0, 0],
      ambientColor: [0.5, 1, 1],
    });
    expectNear((await traced(scene, spotCamera(scene), 8, { samples: 128 })).mean()[0], 0.5);
  });
});

describe('glass', () => {
  const glow = (scene, options) => square(scene, { ...matte([0, 0, 0]), emissive: [1, 1, 1] }, options);

  it('absorbs by the length of the path inside it', async () => {
    const scene = darkScene();
    glow(scene, { position: [0, 0, -5] });
    const material = { ...GLASS, specular: 0, attenuationColor: [0.5, 0.8, 1], attenuationDistance: 1 };
    dressed(createBox(scene, { size: 2, position: [0, 0, -2] }), material);
    const { mean } = await traced(scene, spotCamera(scene), 8, { samples: 256 });
    for (const [channel, expected] of [0.25, 0.64, 1].entries()) expectNear(mean()[channel], expected);
  });

  it('passes (1 - R) / (1 + R) of the light head-on', async () => {
    const scene = darkScene();
    glow(scene, { position: [0, 0, -5] });
    dressed(createBox(scene, { size: 2, position: [0, 0, -2] }), GLASS);
    expectNear((await traced(scene, spotCamera(scene), 8, { samples: 256 })).mean()[0], 0.96 / 1.04, 0.005);
  });

  it("shifts an edge behind a tilted slab by Snell's law, and blue more than red", async () => {
    const scene = darkScene();
    glow(scene, { position: [5, 0, -3], scale: [5, 5, 1] });
    dressed(createBox(scene, { size: 1, scale: [9, 9, 1], rotation: [0, 45, 0] }), {
      ...GLASS,
      specular: 0,
      dispersion: 8,
    });
    const camera = new Camera(scene, { projection: 'orthographic', height: 2 / 32, position: [0, 0, 10] });
    const { mean } = await traced(scene, camera, [64, 2], { samples: 1024, bounces: 1 });
    const lit = mean(56, 0, 64);
    [1.4, 1.5, 1.6].forEach((ior, channel) => {
      const inside = Math.asin(Math.SQRT1_2 / ior);
      const shift = Math.sin(Math.PI / 4 - inside) / Math.cos(inside);
      expect(1 - (2 * mean()[channel]) / lit[channel]).toBeCloseTo(shift, 1.5);
    });
  });

  it('shows the background colour behind it', async () => {
    const scene = testScene();
    square(scene, { ...GLASS, thickness: 0, roughness: 0.3, specular: 0 });
    const { mean } = await traced(scene, spotCamera(scene), 8, { samples: 128, background: [0.2, 0.5, 1] });
    for (const [channel, expected] of [0.2, 0.5, 1].entries()) expectNear(mean()[channel], expected, 0.02);
  });
});

describe('the Cornell box', () => {
  it('has colour bleeding only with bounces, and soft shadows', async () => {
    const scene = testScene();
    const camera = cornellBox(scene);
    const [bounced, direct] = [
      await traced(scene, camera, 96, { samples: 64 }),
      await traced(scene, camera, 96, { samples: 64, bounces: 0 }),
    ];
    const redness = ({ mean }, ...box) => mean(...box)[0] / mean(...box)[1];
    expect(redness(direct, 22, 24, 26, 32)).toBeCloseTo(1, 3);
    expect(redness(bounced, 22, 24, 26, 32)).toBeGreaterThan(1.2);
    expect(redness(bounced, 70, 24, 74, 32)).toBeLessThan(0.95);

    // Along the floor, out of the tall box's shadow: a hard edge would take one pixel.
    const above = new Camera(scene, {
      projection: 'orthographic',
      height: 2,
      position: [0, -0.99, 0],
      rotation: [-90, 0, 0],
    });
    const floor = await traced(scene, above, 96, { samples: 64, bounces: 0 });
    const column = Array.from({ length: 50 }, (_, y) => floor.at(12, 30 + y)[0]);
    const brightest = Math.max(...column);
    expect(column[0]).toBeLessThan(0.05 * brightest);
    expect(column.filter((value) => value > 0.1 * brightest && value < 0.9 * brightest).length).toBeGreaterThan(8);
  });
});
