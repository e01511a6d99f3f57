import { readdirSync, readFileSync } from 'node:fs';
import {
  Camera,
  createBox,
  createPlane,
  createSphere,
  createTorus,
  DataArray,
  DirectionalLight,
  Framebuffer,
  Material,
  memoryUsage,
  render,
  Shaders,
  ShadersMulti,
  Surface,
  SurfaceMulti,
  Texture,
} from 'ninua';
import { describe, expect, test } from 'vitest';
import { project } from '../../bench/support/places.js';
import { runScript, WITH_GC } from '../support/command.js';
import { difference, draw, evenLight, square, squareCamera, testScene } from '../support/pictures.js';
import { drawScreen, PROJECT } from '../support/shaders.js';

const paint = (color) => `void main() { gl_FragColor = ${color}; }`;
const moveTo = (place) => `void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(${place}, 1.0); }`;
const pixelAt = ({ pixels, width }, x, y) => [...pixels.subarray((y * width + x) * 4, (y * width + x + 1) * 4)];

function withShaders(mesh, options) {
  mesh.shaders = new Shaders(mesh, options);
  return mesh;
}

/** A lit torus over a floor, with a camera that has the default near and far planes. */
function stage(change) {
  const scene = testScene();
  const floor = createPlane(scene, { size: 4, position: [0, -0.8, 0] });
  const torus = createTorus(scene, { rotation: [40, 0, 10], scale: [1, 1.5, -1] });
  torus.material = new Material(torus, { baseColor: 'orange', roughness: 0.4 });
  new DirectionalLight(scene, { position: [1, 3, 0.5], castShadow: true }).lookAt([0, 0, 0]);
  change(torus, floor);
  return { scene, camera: new Camera(scene, { position: [0.5, 1.5, 3] }).lookAt([0, -0.2, 0]) };
}

async function drawStage(change, options = {}) {
  const { scene, camera } = stage(change);
  const frame = new Framebuffer(96, 96);
  return {
    ...(await render(scene, camera, frame, { passes: ['depth', 'normal', 'id'], ...options })),
    pixels: frame.pixels,
  };
}

/** The share of values that differ by more than `tolerance`. */
const apart = (a, b, tolerance) => a.filter((value, at) => !(Math.abs(value - b[at]) <= tolerance)).length / a.length;

function expectAlike(found, wanted) {
  expect(apart(found.pixels, wanted.pixels, 3)).toBeLessThan(0.004);
  expect(apart(found.depth, wanted.depth, 1e-4)).toBeLessThan(0.002);
  expect(apart(found.normal, wanted.normal, 2e-3)).toBeLessThan(0.002);
  expect(apart(found.id, wanted.id, 0)).toBeLessThan(0.002);
}

describe('colours', () => {
  test.for([1, 4])('are final: every byte comes out as written, with %i samples', async (samples) => {
    const fragment = paint('vec4(floor(gl_FragCoord.x) / 255.0, 2.0, -1.0, 0.3)');
    const { pixels } = await drawScreen(fragment, { size: [256, 2], samples, tone: 'aces', exposure: 3 });
    expect([...pixels.subarray(0, 1024)]).toEqual(Array.from({ length: 256 }, (_, x) => [x, 255, 0, 255]).flat());
  });

  test('with derivatives show no seam between triangles under multisampling', async () => {
    const fragment = `varying vec2 vUv; ${paint('vec4(dFdx(vUv.x * vUv.y) * 90.0, dFdy(vUv.y * vUv.y) * 30.0, vUv.x, 1.0)')}`;
    const [one, four] = [
      await drawScreen(fragment, { size: [90, 70] }),
      await drawScreen(fragment, { size: [90, 70], samples: 4 }),
    ];
    expect(difference(one, four).largest).toBeLessThanOrEqual(1);
    expect(pixelAt(four, 44, 35)).toEqual([126, 109, 126, 255]);
  });

  test.for([
    ['blend', [255, 0, 0, 102]],
    ['mask', [0, 0, 0, 0]],
    ['opaque', [255, 0, 0, 255]],
  ])("have their alpha used as the material's mode %s says", async ([alphaMode, left]) => {
    const scene = testScene();
    const fragment =
      'void main() { if (surfaceUv.y > 0.5) discard; gl_FragColor = vec4(1, 0, 0, surfaceUv.x < 0.5 ? 0.4 : 1.0); }';
    withShaders(square(scene, { alphaMode }), { fragment });
    const frame = await draw(scene, squareCamera(scene), 4);
    expect([pixelAt(frame, 0, 0), pixelAt(frame, 3, 0), pixelAt(frame, 3, 3)]).toEqual([
      left,
      [255, 0, 0, 255],
      [0, 0, 0, 0],
    ]);
  });

  test.for(['materialColor', 'materialColor + dFdx(surfaceUv.x) * 1e-6'])(
    'of %s are those of the material',
    async (color) => {
      const inFog = (torus) => Object.assign(torus.parents[0], { fog: { color: 'skyblue', near: 1, far: 8 } });
      const options = { tone: 'aces', exposure: 1.5 };
      const shaded = await drawStage(
        (torus, floor) => [inFog(torus), [torus, floor].map((mesh) => withShaders(mesh, { fragment: paint(color) }))],
        options,
      );
      expect(difference(shaded, await drawStage(inFog, options)).largest).toBeLessThanOrEqual(1);
    },
  );

  test('show through glass', async () => {
    const scene = testScene();
    evenLight(scene, 0);
    withShaders(square(scene, {}), { fragment: paint('vec4(0.0, 0.6, 0.0, 1.0)') });
    square(scene, { transmission: 1, roughness: 0, metallic: 0, ior: 1, baseColor: 'white' }, { position: [0, 0, 1] });
    const [red, green] = pixelAt(await draw(scene, squareCamera(scene), 16, { tone: 'linear' }), 8, 8);
    expect([red, Math.round(green / 10)]).toEqual([0, 15]);
  });
});

describe('a vertex shader', () => {
  test('that only projects changes nothing', async () => {
    const shaded = await drawStage((...meshes) =>
      meshes.map((mesh) => withShaders(mesh, { vertex: `void main() { ${PROJECT} }` })),
    );
    expectAlike(shaded, await drawStage(() => {}));
  });

  test.for(['shaded', 'edges'])(
    'brings a mesh from out of sight, with its light, shadow and passes, in the style %s',
    async (style) => {
      const turned = (mesh) => Object.assign(mesh, { rotation: [0, 0, 0], scale: [1, 1, 1] });
      const shaded = await drawStage(
        (torus) =>
          withShaders(Object.assign(turned(torus), { position: [0, -0.5, 6] }), {
            vertex: moveTo('vec3(position.x, 0.5 - position.z, position.y - 6.0)'),
          }),
        { style },
      );
      const placed = await drawStage(
        (torus) => {
          Object.assign(turned(torus), { rotation: [90, 0, 0] });
          // A mesh with a vertex shader has no silhouettes.
          if (style === 'edges') withShaders(torus, { vertex: moveTo('position') });
        },
        { style },
      );
      expect(apart(shaded.pixels, placed.pixels, 12)).toBeLessThan(0.01);
      expectAlike({ ...shaded, pixels: placed.pixels }, placed);
    },
  );

  test('that spreads a floor has shadows fall on all of it', async () => {
    const shaded = await drawStage((torus, floor) => {
      withShaders(Object.assign(floor, { scale: [0.01, 1, 0.01] }), { vertex: moveTo('position * 100.0') });
      withShaders(Object.assign(torus, { scale: [0.01, 0.015, -0.01] }), { vertex: moveTo('position * 100.0') });
    });
    expectAlike(shaded, await drawStage(() => {}));
  });

  test('can give the normal that the material is lit with', async () => {
    const scene = testScene();
    withShaders(square(scene, {}, { scale: [2, 1, 1] }), {
      vertex: `void main() { materialNormal = vec3(6, 0, 4); ${PROJECT} }`,
    });
    const { normal } = await render(scene, squareCamera(scene), new Framebuffer(2, 2), { passes: ['normal'] });
    expect([...normal.subarray(0, 3)].map((value) => value.toFixed(4))).toEqual(['0.6000', '0.0000', '0.8000']);
  });

  test('keeps surfaces a millimetre apart in order, far from the origin and with the default near plane', async () => {
    const scene = testScene();
    const far = [1e7, 0, 0];
    for (const [z, color] of [
      [0.001, 'vec4(0, 1, 0, 1)'],
      [0, 'vec4(1, 0, 0, 1)'],
    ]) {
      withShaders(square(scene, {}, { position: [1e7, 0, z], scale: [40, 40, 1] }), {
        vertex: moveTo('position'),
        fragment: paint(color),
      });
    }
    const { pixels } = await draw(scene, new Camera(scene, { position: [1e7 + 5, 3, 20] }).lookAt(far), 32);
    expect(new Set(new Uint32Array(pixels.buffer))).toEqual(new Set([0xff00ff00]));
  });

  test('puts a sky box behind everything when the far plane is infinite', async () => {
    const scene = testScene();
    withShaders(square(scene, {}, { position: [0, 0, -5000], scale: [500, 500, 1] }), {
      fragment: paint('vec4(1, 0, 0, 1)'),
    });
    const sky = withShaders(createBox(scene), {
      vertex: 'void main() { gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww; }',
      fragment: paint('vec4(0, 0, 1, 1)'),
    });
    sky.material = new Material(sky, { doubleSided: true });
    const frame = await draw(scene, new Camera(scene), 16);
    expect([pixelAt(frame, 8, 8), pixelAt(frame, 0, 0)]).toEqual([
      [255, 0, 0, 255],
      [0, 0, 255, 255],
    ]);
  });

  test('sees the matrix of each instance', async () => {
    const scene = testScene();
    const first = withShaders(square(scene, {}, { scale: [1 / 16, 1, 1] }), {
      vertex: `varying float x; void main() { x = modelMatrix[3].x; ${PROJECT} }`,
      fragment: `varying float x; ${paint('vec4(x * 8.0 + 7.5, modelMatrix[3].x * -8.0 + 7.5, 0, 255) / 255.0')}`,
    });
    for (let column = 0; column < 16; column++)
      (column ? first.copyInstance(scene) : first).position = [(column - 7.5) / 8, 0, 0];
    const frame = await draw(scene, squareCamera(scene), 16);
    for (let column = 0; column < 16; column++)
      expect(pixelAt(frame, column, 5)).toEqual([column, 15 - column, 0, 255]);
  });
});

test('what is discarded casts no shadow and is not in the passes', async () => {
  const lid = (torus, width) => {
    torus.visible = false;
    return createPlane(torus.parents[0], { size: [width, 1], position: [(width - 2) / 2, 0, 0] });
  };
  const fragment = 'void main() { if (surfacePosition.x > 0.0) discard; gl_FragColor = materialColor; }';
  const cut = await drawStage((torus) => withShaders(lid(torus, 2), { fragment }), { samples: 1 });
  expectAlike(cut, await drawStage((torus) => lid(torus, 1), { samples: 1 }));
  expect(apart(cut.pixels, (await drawStage((torus) => lid(torus, 2), { samples: 1 })).pixels, 3)).toBeGreaterThan(
    0.05,
  );
});

test('what is discarded for its lit colour is missing from the picture and the passes alike', async () => {
  const fragment = 'void main() { if (materialColor.r < 0.9) discard; gl_FragColor = vec4(1.0); }';
  const { pixels, id } = await drawStage((...meshes) => meshes.map((mesh) => withShaders(mesh, { fragment })), {
    samples: 1,
    exposure: 0.8,
  });
  const shown = id.map((_, pixel) => Number(pixels[pixel * 4 + 3] > 0));
  expect(shown.filter(Boolean).length).toBeGreaterThan(300);
  expect(id.map(Math.sign)).toEqual(shown);
});

test('a ShadersMulti gives each surface its own shaders, or none', async () => {
  const scene = testScene();
  const mesh = square(scene, { unlit: true, baseColor: 'blue' });
  mesh.surface = new SurfaceMulti(mesh);
  new Surface(mesh.surface, { identifier: 'lower', start: 0, length: 3 });
  new Surface(mesh.surface, { identifier: 'upper', start: 3, length: 3 });
  mesh.shaders = new ShadersMulti(mesh);
  new Shaders(mesh.shaders, { identifier: 'lower', fragment: paint('vec4(1, 0, 0, 1)') });
  const corners = async () => {
    const frame = await draw(scene, squareCamera(scene), 4);
    return [pixelAt(frame, 0, 3), pixelAt(frame, 3, 0)];
  };
  expect(await corners()).toEqual([
    [255, 0, 0, 255],
    [0, 0, 255, 255],
  ]);
  new Shaders(mesh.shaders, { identifier: 'upper', fragment: paint('vec4(0, 1, 0, 1)') });
  expect(await corners()).toEqual([
    [255, 0, 0, 255],
    [0, 255, 0, 255],
  ]);
});

test('a frame shows the shaders as they were at the call, and frees all that it took', async () => {
  const scene = testScene();
  const camera = squareCamera(scene);
  await draw(scene, camera, 2);
  const before = memoryUsage();
  const mesh = withShaders(square(scene, {}), {
    fragment: `uniform sampler2D map; uniform float blue; ${paint('texture2D(map, surfaceUv) + vec4(0, 0, blue, 0)')}`,
    variables: { blue: 0.2 },
  });
  mesh.shaders.variables.map = new Texture(mesh.shaders, { image: { width: 1, height: 1, pixels: [9, 99, 0, 255] } });
  const first = draw(scene, camera, 2);
  mesh.shaders.variables.blue = 0.4;
  const second = draw(scene, camera, 2);
  mesh.destroy();
  expect([pixelAt(await first, 0, 0), pixelAt(await second, 0, 0)]).toEqual([
    [9, 99, 51, 255],
    [9, 99, 102, 255],
  ]);
  await draw(scene, camera, 2);
  expect(memoryUsage()).toEqual(before);
});

test('an array in the variables is owned by the shaders, and a write to it shows', async () => {
  const scene = testScene();
  const { shaders } = withShaders(square(scene, {}), {
    vertex: `attribute float glow; varying float v; void main() { v = glow; ${PROJECT} }`,
    fragment: `varying float v; ${paint('vec4(v)')}`,
  });
  const glow = new DataArray(shaders, [0.2, 0.2, 0.2, 0.2]);
  shaders.variables.glow = glow;
  const red = async () => (await draw(scene, squareCamera(scene), 2)).pixels[0];
  expect(await red()).toBe(51);
  glow.write([0.4, 0.4, 0.4, 0.4]);
  expect(await red()).toBe(102);
  delete shaders.variables.glow;
  expect(await red()).toBe(0);
  expect(() => glow.read()).toThrow(/destroyed/);
});

test('any number of threads gives the same pixels', async () => {
  const scene = testScene();
  const ball = withShaders(createSphere(scene, { segments: 200 }), {
    vertex:
      'varying vec3 v; void main() { v = position * (1.0 + 0.1 * sin(position.y * 40.0)); gl_Position = projectionMatrix * modelViewMatrix * vec4(v, 1.0); }',
    fragment:
      'varying vec3 v; void main() { if (fract(v.x * 9.0) < 0.2) discard; gl_FragColor = fwidth(materialColor) + vec4(sqrt(v), 1.0); }',
  });
  ball.copyInstance(scene).position = [0.3, 0.1, -0.2];
  const camera = new Camera(scene, { position: [0, 0.4, 2] }).lookAt([0, 0, 0]);
  const [alone, together] = [
    await draw(scene, camera, 200, { threads: 1 }),
    await draw(scene, camera, 200, { threads: 3 }),
  ];
  expect(new Set(alone.pixels).size).toBeGreaterThan(100);
  expect(difference(alone, together).largest).toBe(0);
});

describe('in a new process', () => {
  const START = `import { Camera, createBox, Framebuffer, render, Scene, Shaders } from 'ninua';
    const made = [];
    WebAssembly.Module = class extends WebAssembly.Module { constructor(bytes) { super(bytes); made.push(new WeakRef(this)); } };
    function painted(number) {
      const scene = new Scene();
      const box = createBox(scene, { size: 9, position: [0, 0, -5] });
      const fragment = 'uniform float b; void main() { gl_FragColor = vec4(' + (number & 255) + ', ' + (number >> 8) + ', b, 255) / 255.0; }';
      box.shaders = new Shaders(box, { fragment });
      return { box, async draw(size = 128) {
        const frame = new Framebuffer(size, size);
        await render(scene, new Camera(scene), frame, { threads: 2, samples: 1 });
        return [...new Set(new Uint32Array(frame.pixels.buffer))].map((pixel) => pixel & 0xffffff);
      } };
    }`;
  const run = (source) => {
    const { stdout, stderr } = runScript(START + source, WITH_GC);
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  };

  test('a changed variable, or the same source on another mesh, compiles nothing', () => {
    const found = run(`const { box, draw } = painted(5);
      await draw();
      const compiled = made.length;
      box.shaders.variables.b = 1;
      console.log(JSON.stringify([await draw(), await painted(5).draw(), made.length - compiled]));`);
    expect(found).toEqual([[0x10005], [5], 0]);
  });

  test('the cache is bounded, in step with the workers, and keeps what frames in flight use', () => {
    const found = run(`const numbers = (first, count) => Array.from({ length: count }, (_, index) => first + index);
      let wrong = 0;
      const check = async (number) => { const pixels = await painted(number).draw(); wrong += pixels.join() !== String(number); };
      await check(0);
      const others = made.length - 1;
      await Promise.all(numbers(1, 300).map(check));
      for (const number of [...numbers(301, 300), 1]) await check(number);
      await new Promise(setImmediate);
      gc();
      console.log(JSON.stringify({ wrong, made: made.length - others, kept: made.filter((module) => module.deref()).length - others }));`);
    expect(found).toEqual({ wrong: 0, made: 602, kept: 256 });
  });
});

test('the compiler is not among the files that every program loads', () => {
  const textOf = (name) => readFileSync(project('dist', name), 'utf8');
  const loaded = new Set(['index.js', 'cli.js', 'worker.js']);
  for (const name of loaded)
    for (const [, next] of textOf(name).matchAll(/\b(?:from|import) ?"\.\/(.+?)"/g)) loaded.add(next);
  const withCompiler = readdirSync(project('dist')).filter(
    (name) => name.endsWith('.js') && /SoftQualifier|floatBitsToUint/.test(textOf(name)),
  );
  expect([loaded.size > 3, withCompiler.map((name) => loaded.has(name))]).toEqual([true, [false]]);
});

test.each([1, 4])(
  'a loop, which has two groups of fragments run at once, changes no pixel with %i samples',
  async (samples) => {
    const pixels = Array.from({ length: 8 * 8 * 4 }, (_, at) => (at * 37) & 255);
    const drawWith = (steps) =>
      drawStage(
        (torus) => {
          const { shaders } = withShaders(torus, {
            vertex: `varying vec2 vUv; void main() { vUv = uv; ${PROJECT} }`,
            fragment: `uniform sampler2D map; uniform float table[4]; varying vec2 vUv;
            float sums[4];
            void add(int i) {
              int at = (int(gl_FragCoord.x) + i) % 4;
              if (vUv.y * 3.0 > float(i)) sums[at] += table[(int(gl_FragCoord.y) + i) % 4];
            }
            void main() {
              vec4 texel = texture(map, vUv * 9.0) + fwidth(vUv.x) + texelFetch(map, ivec2(1), 0) * 0.1;
              ${steps}
              if (fract(vUv.x * 7.0) < 0.2) discard;
              vec3 tint = vec3(sums[0], sums[1], sums[3]) + modelMatrix[0].xyz * 0.1;
              gl_FragColor = vec4((materialColor.rgb + texel.rgb + tint) / 3.0, 1.0);
            }`,
            variables: { table: [0.1, 0.3, 0.6, 0.9] },
          });
          shaders.variables.map = new Texture(shaders, { image: { width: 8, height: 8, pixels } });
        },
        { samples },
      );
    const [unrolled, looped] = [
      await drawWith('add(0); add(1); add(2);'),
      await drawWith('for (int i = 0; i < 3; i++) add(i);'),
    ];
    expect(new Set(new Uint32Array(looped.pixels.buffer)).size).toBeGreaterThan(500);
    expect(difference(unrolled, looped).largest).toBe(0);
  },
);
