import { readFileSync } from 'node:fs';
import {
  Camera,
  createSphere,
  DirectionalLight,
  Environment,
  Framebuffer,
  loadEnvironment,
  Material,
  PointLight,
  render,
  SpotLight,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { corpus, describeWithShared } from '../support/needs.ts';
import { draw, evenLight, square, squareCamera, testScene, toByte, toLinear } from '../support/pictures.ts';

const MATTE = { specular: 0, roughness: 1 };
const radiance = async (scene, camera = squareCamera(scene), options = {}) =>
  (await draw(scene, camera, 1, { tone: 'linear', samples: 1, ...options })).getPixel(0, 0).slice(0, 3).map(toLinear);
const expectWithin = (actual, expected, share) => expect(Math.abs(actual / expected - 1)).toBeLessThan(share);

function darkScene(material) {
  const scene = testScene();
  evenLight(scene, 0);
  square(scene, material);
  return scene;
}

describe('a thin film', () => {
  // Airy's formula for green light, head on. A quarter of a wave dulls a denser base, and brightens a thinner one.
  it.each([
    [1.33, 4],
    [2.2, 1.5],
  ])('of index %f on a base of %f reflects as waves do', async (film, base) => {
    const [top, bottom] = [(1 - film) / (1 + film), (film - base) / (film + base)];
    const f0 = ((base - 1) / (base + 1)) ** 2;
    for (const waves of [0.02, 0.25, 0.5]) {
      const scene = testScene();
      evenLight(scene, 1);
      const thickness = (waves * 555) / film;
      const layer = { iridescence: 1, iridescenceIor: film, iridescenceThickness: [thickness, thickness] };
      square(scene, { metallic: 1, roughness: 0, baseColor: [f0, f0, f0], ...layer });
      const [red, green, blue] = await radiance(scene);
      const cross = 2 * top * bottom * Math.cos(4 * Math.PI * waves);
      const expected = (top ** 2 + bottom ** 2 + cross) / (1 + (top * bottom) ** 2 + cross);
      expect(Math.abs(0.2126 * red + 0.7152 * green + 0.0722 * blue - expected)).toBeLessThan(0.02);
    }
  });
});

describe('a white furnace', () => {
  const lobes = {
    plastic: {},
    metal: { metallic: 1 },
    'half metal': { metallic: 0.5 },
    'high index': { ior: 2.5 },
    'weak specular': { specular: 0.4 },
    'specular-glossiness': { ior: 0, specularColor: [0.5, 0.5, 0.5] },
    'clear coat': { clearcoat: 1, clearcoatRoughness: 0.4 },
    sheen: { sheenColor: [1, 1, 1], sheenRoughness: 0.3 },
    'thin glass': { transmission: 1 },
    'solid glass': { transmission: 1, thickness: 1, dispersion: 2 },
    'brushed metal': { metallic: 1, anisotropy: 0.8 },
    'a film on white metal': { metallic: 1, iridescence: 1 },
    'all layers': {
      clearcoat: 0.7,
      sheenColor: [0.5, 0.5, 0.5],
      sheenRoughness: 0.6,
      transmission: 0.5,
      metallic: 0.3,
      anisotropy: 0.5,
    },
  };
  const extremes = async (material) => {
    const scene = testScene();
    evenLight(scene, 0.5);
    const sphere = createSphere(scene, { radius: 0.98 });
    sphere.material = new Material(sphere, material);
    const values = (await draw(scene, squareCamera(scene), 48, { tone: 'linear', skybox: true })).toRGB();
    return [Math.min(...values), Math.max(...values)];
  };

  it.each(Object.entries(lobes))('hides %s', async (_, lobe) => {
    for (const roughness of [0, 0.3, 0.7, 1]) {
      for (const value of await extremes({ ...lobe, roughness }))
        expect(Math.abs(value - toByte(0.5))).toBeLessThan(1.6);
    }
  });

  it('gets no more light back from a film on plastic, which colours its reflection', async () => {
    const [least, most] = await extremes({ iridescence: 1, iridescenceIor: 1.8 });
    expect([least < toByte(0.5) - 2, most < toByte(0.5) + 1]).toEqual([true, true]);
  });

  // The surroundings' share comes from tables. This checks the lobes that lights use, by summing over directions.
  it.each(['plastic', 'metal', 'clear coat', 'sheen', 'brushed metal'])(
    'is matched by many lights on %s',
    async (name) => {
      const scene = darkScene({ ...lobes[name], roughness: 0.6, clearcoatRoughness: 0.6, sheenRoughness: 0.6 });
      const count = 1500;
      for (let index = 0; index < count; index++) {
        const [z, angle] = [(index + 0.5) / count, index * Math.PI * (3 - Math.sqrt(5))];
        const position = [Math.sqrt(1 - z * z) * Math.cos(angle), Math.sqrt(1 - z * z) * Math.sin(angle), z];
        new DirectionalLight(scene, { position, intensity: (0.5 * 2 * Math.PI) / count }).lookAt([0, 0, 0]);
      }
      for (const position of [
        [0, 0, 5],
        [3, 1, 3],
        [1, 5, 2],
      ]) {
        const [red] = await radiance(scene, new Camera(scene, { position, fov: 1 }).lookAt([0, 0, 0]));
        expectWithin(red, 0.5, name === 'brushed metal' ? 0.06 : 0.02);
      }
    },
  );
});

describe('punctual lights', () => {
  it("follow Lambert's law", async () => {
    const scene = darkScene({ ...MATTE, baseColor: [0.8, 0.4, 0.2] });
    new DirectionalLight(scene, { intensity: Math.PI, color: [1, 1, 0.5], rotation: [60, 0, 0] });
    (await radiance(scene)).forEach((value, channel) => {
      expectWithin(value, [0.4, 0.2, 0.05][channel], 0.02);
    });
  });

  it('fall off with the square of the distance, and fade out at their range', async () => {
    const scene = darkScene(MATTE);
    const light = new PointLight(scene, { intensity: 2 * Math.PI, position: [0, 0, 2] });
    expectWithin((await radiance(scene))[0], 0.5, 0.01);
    light.range = 2.5;
    expectWithin((await radiance(scene))[0], 0.5 * (1 - 0.8 ** 4), 0.01);
  });

  it.each([
    [5, 1],
    [
      30,
      ((Math.cos(Math.PI / 6) - Math.cos((2 * Math.PI) / 9)) / (Math.cos(Math.PI / 9) - Math.cos((2 * Math.PI) / 9))) **
        2,
    ],
    [45, 0],
  ])('shine in a cone: %i degrees off the axis', async (angle, share) => {
    const scene = darkScene(MATTE);
    new SpotLight(scene, {
      intensity: Math.PI / 2,
      position: [0, 0, 1],
      rotation: [0, angle, 0],
      innerAngle: 20,
      outerAngle: 40,
    });
    expect((await radiance(scene))[0]).toBeCloseTo(0.5 * share, 2);
  });

  it("give a smooth non-metal the highlight of glTF's formula", async () => {
    const scene = darkScene({ baseColor: [0, 0, 0], roughness: 0.4 });
    new DirectionalLight(scene, { intensity: 3 });
    expectWithin((await radiance(scene))[0], (3 * 0.04) / (4 * Math.PI * 0.4 ** 4), 0.015);
  });
});

describe('maps', () => {
  const texel = (parent, ...pixels) => new Texture(parent, { image: { width: 1, height: 1, pixels } });

  it('add emission and take away occluded surroundings', async () => {
    const scene = testScene();
    evenLight(scene, 0.5);
    const maps = { emissiveMap: texel(scene, 188, 0, 0, 255), occlusionMap: texel(scene, 51, 0, 0, 255) };
    square(scene, { ...MATTE, ...maps, emissive: [0.25, 1, 1], emissiveStrength: 2, occlusionStrength: 0.5 });
    const [red, green] = await radiance(scene);
    expectWithin(green, 0.3, 0.015);
    expectWithin(red, 0.3 + 0.5 * toLinear(188), 0.015);
  });

  it.each([
    ['plain', {}, [1, 1, 1]],
    ['given tangents', { tangents: [0, 1, 2, 3].flatMap(() => [1, 0, 0, 1]) }, [1, 1, 1]],
    ['flat faces', { normals: null }, [1, 1, 1]],
    ['mirrored UVs', { uvs: [1, 0, 0, 0, 0, 1, 1, 1] }, [-1, 1, 1]],
    ['a mirrored mesh', { scale: [-1, 1, 1] }, [-1, 1, 1]],
    ['a back face', { rotation: [0, 180, 0] }, [1, -1, 1]],
  ])('bend normals with +X right and +Y up: %s', async (_, mesh, signs) => {
    const scene = testScene();
    square(scene, { doubleSided: true, normalMap: texel(scene, 164, 182, 237, 255) }, mesh);
    const { normal } = await render(scene, squareCamera(scene), new Framebuffer(1, 1), { passes: ['normal'] });
    [2 / 7, 3 / 7, 6 / 7].forEach((part, axis) => {
      expect(normal[axis]).toBeCloseTo(part * signs[axis], 2);
    });
  });
});

describe('transmission', () => {
  const behindGlass = async (glass) => {
    const scene = testScene();
    evenLight(scene, 0);
    square(scene, { baseColor: [0, 0, 0], emissive: [0.8, 0.8, 0.8] }, { position: [0, 0, -3] });
    square(scene, { transmission: 1, roughness: 0, ...glass }, { scale: 2 });
    return radiance(scene);
  };

  it('passes what the surface does not reflect, tinted by its colour', async () => {
    const [red, green] = await behindGlass({ baseColor: [1, 0.5, 1] });
    expectWithin(red, 0.8 * 0.96, 0.02);
    expectWithin(green, 0.4 * 0.96, 0.02);
  });

  it("absorbs by Beer's law over the thickness in world units", async () => {
    const [red] = await behindGlass({ thickness: 0.5, attenuationColor: [0.5, 1, 1], attenuationDistance: 0.5 });
    expectWithin(red, 0.8 * 0.96 * 0.25, 0.02);
  });
});

describe('tone mapping', () => {
  const mapped = async (emissive, options) =>
    (await radiance(darkScene({ baseColor: [0, 0, 0], emissive }), undefined, options)).map(toByte);
  const neutral = (color) => {
    const least = Math.min(...color);
    const shifted = color.map((value) => value - (least < 0.08 ? least - 6.25 * least * least : 0.04));
    const peak = Math.max(...shifted);
    if (peak < 0.76) return shifted;
    const lowered = 1 - 0.24 ** 2 / (peak + 0.24 - 0.76);
    const kept = 1 / (0.15 * (peak - lowered) + 1);
    return shifted.map((value) => ((value * lowered) / peak) * kept + lowered * (1 - kept));
  };
  const times = (rows, color) =>
    rows.map((weights) => weights.reduce((sum, weight, at) => sum + weight * color[at], 0));
  const aces = (color) => {
    const inner = times(
      [
        [0.59719, 0.35458, 0.04823],
        [0.076, 0.90834, 0.01566],
        [0.0284, 0.13383, 0.83777],
      ],
      color.map((value) => value / 0.6),
    );
    const fitted = inner.map((v) => (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081));
    return times(
      [
        [1.60475, -0.53108, -0.07367],
        [-0.10208, 1.10813, -0.00605],
        [-0.00327, -0.07276, 1.07602],
      ],
      fitted,
    ).map((value) => toLinear(255 * Math.max(value, 0) ** (1 / 2.2)));
  };

  it.each(Object.entries({ neutral, aces, linear: (color) => color }))(
    '%s follows its formula, after exposure',
    async (tone, reference) => {
      for (const color of [
        [0.02, 0.1, 0.3],
        [0.2, 0.25, 0.3],
        [3, 0.5, 0.1],
        [20, 20, 20],
      ]) {
        const expected = reference(color.map((value) => value * 1.5));
        (await mapped(color, { tone, exposure: 1.5 })).forEach((value, channel) => {
          expect(Math.abs(value - toByte(Math.max(expected[channel], 0)))).toBeLessThan(0.6);
        });
      }
    },
  );
});

describe('environments', () => {
  const directionAt = (u, v) => [
    Math.sin(Math.PI * v) * Math.cos(2 * Math.PI * (u - 0.5)),
    Math.cos(Math.PI * v),
    Math.sin(Math.PI * v) * Math.sin(2 * Math.PI * (u - 0.5)),
  ];
  const eachDirection = (width, height, visit) =>
    Array.from({ length: width * height }, (_, at) =>
      visit(directionAt(((at % width) + 0.5) / width, (Math.floor(at / width) + 0.5) / height), at),
    );
  const AXES = [
    [1, 0, 0],
    [-1, 0, 0],
    [0, 1, 0],
    [0, -1, 0],
    [0, 0, 1],
    [0, 0, -1],
    [0.6, -0.48, 0.64],
  ];

  it('shows each direction as the sky and in a mirror, and turns about +Y', async () => {
    const scene = testScene();
    scene.environment = new Environment(scene, {
      width: 256,
      height: 128,
      pixels: eachDirection(256, 128, (d) => d.map((part) => 0.5 + 0.4 * part)).flat(),
    });
    const expectColorOf = (color, direction) =>
      direction.map((part, axis) => expect(Math.abs(color[axis] - 0.5 - 0.4 * part)).toBeLessThan(0.012));
    for (const direction of AXES) {
      expectColorOf(await radiance(scene, new Camera(scene).lookAt(direction), { skybox: true }), direction);
      const mirror = square(scene, { metallic: 1, roughness: 0 }).lookAt(direction);
      expectColorOf(await radiance(scene, new Camera(scene, { position: direction }).lookAt([0, 0, 0])), direction);
      mirror.destroy();
    }
    scene.environment.rotation = 90;
    expectColorOf(await radiance(scene, new Camera(scene).lookAt([1, 0, 0]), { skybox: true }), [0, 0, 1]);
  });

  describeWithShared('real ones', () => {
    it.each(['lightroom_14b', 'spruit_sunrise_1k_HDR', 'aircraft_workshop_01_1k'])(
      'light a matte surface as the sum over all pixels of %s does',
      async (name) => {
        const scene = testScene();
        scene.environment = await loadEnvironment(scene, corpus(`fidelity/environments/${name}.hdr`));
        const { width, height } = scene.environment;
        const pixels = scene.environment.read();
        const sums = AXES.map(() => 0);
        eachDirection(width, height, ([x, y, z], at) => {
          const flux = (pixels[at * 3 + 1] * Math.sqrt(1 - y * y) * 2 * Math.PI) / (width * height);
          for (let axis = 0; axis < AXES.length; axis++)
            sums[axis] += flux * Math.max(0, x * AXES[axis][0] + y * AXES[axis][1] + z * AXES[axis][2]);
        });
        for (const [axis, normal] of AXES.entries()) {
          const surface = square(scene, MATTE).lookAt(normal);
          const [, green] = await radiance(scene, new Camera(scene, { position: normal }).lookAt([0, 0, 0]), {
            exposure: 0.7 / sums[axis],
          });
          // A sun of a few pixels is the hardest case for a sampled blur.
          expectWithin(green, 0.7, name.includes('sunrise') ? 0.07 : 0.025);
          surface.destroy();
        }
      },
    );

    it('are read as three.js reads them', async () => {
      const { HDRLoader } = await import('three/addons/loaders/HDRLoader.js');
      const { FloatType } = await import('three');
      const bytes = new Uint8Array(readFileSync(corpus('fidelity/environments/spruit_sunrise_1k_HDR.hdr')));
      const theirs = new HDRLoader()
        .setDataType(FloatType)
        .parse(bytes.buffer)
        .data.filter((_, at) => at % 4 !== 3);
      const ours = (await loadEnvironment(testScene(), bytes)).read();
      expect(ours.every((value, at) => Math.abs(value - theirs[at]) <= 0.005 * value)).toBe(true);
    });
  });

  it('reads flat .hdr pixels, CRLF headers and flipped rows, and refuses every truncation', async () => {
    const file = Buffer.concat([
      Buffer.from('#?RGBE\r\n\r\n+Y 2 +X 2\r\n'),
      Buffer.from([128, 64, 0, 129, 1, 1, 1, 1, 128, 128, 128, 127, 0, 0, 0, 0]),
    ]);
    const scene = testScene();
    expect([...(await loadEnvironment(scene, file)).read()]).toEqual([0.25, 0.25, 0.25, 0, 0, 0, 1, 0.5, 0, 1, 0.5, 0]);
    for (let length = 0; length < file.length; length++) {
      await expect(loadEnvironment(scene, file.subarray(0, length))).rejects.toMatchObject({ name: 'NinuaError' });
    }
  });

  it('defaults to a studio that tints nothing', async () => {
    const scene = testScene();
    const sphere = createSphere(scene, { radius: 1 });
    sphere.material = new Material(sphere, { metallic: 0.5, roughness: 0.2 });
    const rgb = (await draw(scene, squareCamera(scene), 32)).toRGB();
    expect([rgb.every((value, at) => value === rgb[at - (at % 3)]), new Set(rgb).size > 50]).toEqual([true, true]);
  });
});
