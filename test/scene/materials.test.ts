import {
  createSphere,
  Framebuffer,
  Material,
  MaterialMulti,
  PhongMaterial,
  Surface,
  SurfaceMulti,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { difference, draw, square, squareCamera, testScene } from '../support/pictures.js';

const BASE = { diffuseColor: [0.3, 0.3, 0.3], emissiveColor: [0.1, 0.1, 0.1], reflectiveLevel: 0.4, shininess: 400 };

async function ball(options, mapName?) {
  const scene = testScene();
  const material = new PhongMaterial(scene, options);
  if (mapName) {
    const image = new Framebuffer(16, 16).reset('black');
    for (let x = 0; x < 16; x += 4) image.setPixel(x, 7, 'white');
    material[mapName] = new Texture(material, { image });
  }
  createSphere(scene, { radius: 1, material });
  return draw(scene, squareCamera(scene), 48);
}

describe('PhongMaterial', () => {
  it.each(
    Object.entries({
      alpha: 0.5,
      ambientColor: [1, 0.2, 0.2],
      diffuseColor: [0, 0, 1],
      emissiveColor: [0.5, 0, 0],
      specularColor: [1, 0, 0],
      shininess: 2,
      reflectiveLevel: 1,
      refraction: 3,
    }),
  )('shows its %s', async (name, value) => {
    expect(difference(await ball(BASE), await ball({ ...BASE, [name]: value })).largest).toBeGreaterThan(12);
  });

  it.each(['alpha', 'ambient', 'diffuse', 'emissive', 'specular', 'shininess', 'bump', 'reflective'])(
    'shows its %sMap',
    async (name) => {
      expect(difference(await ball(BASE), await ball(BASE, `${name}Map`)).largest).toBeGreaterThan(12);
    },
  );

  it('is lit exactly like the Material that it stands for', async () => {
    const scene = testScene();
    const material = new Material(scene, { baseColor: [0.6, 0.2, 0.1], roughness: 0.5 });
    createSphere(scene, { radius: 1, material });
    const phong = await ball({ diffuseColor: [0.6, 0.2, 0.1], shininess: 30 });
    expect(difference(phong, await draw(scene, squareCamera(scene), 48)).largest).toBeLessThanOrEqual(1);
  });

  it('has presets, which other options override', async () => {
    const [red, green, blue] = (await ball({ preset: 'gold' })).getPixel(24, 20);
    expect(red > green && green > blue + 20).toBe(true);
    expect(new PhongMaterial(testScene(), { preset: 'jade', shininess: 7 }).shininess).toBe(7);
    expect(() => new PhongMaterial(testScene(), { preset: 'wood' })).toThrow(/one of "gold"/);
  });
});

describe('surfaces', () => {
  const corners = async (scene) => {
    const frame = await draw(scene, squareCamera(scene), 8);
    return [frame.getPixel(1, 6).join(), frame.getPixel(6, 1).join()];
  };

  it('take one material, or else the item of a list with their identifier, or else the default', async () => {
    const scene = testScene();
    const mesh = square(scene, { unlit: true, baseColor: 'red' });
    mesh.surface = new SurfaceMulti(mesh);
    new Surface(mesh.surface, { identifier: 'lower', length: 3 });
    expect(await corners(scene)).toEqual(['255,0,0,255', '0,0,0,0']);
    const upper = new Surface(mesh.surface, { identifier: 'upper', start: 3 });
    expect(await corners(scene)).toEqual(['255,0,0,255', '255,0,0,255']);
    mesh.material = null;
    const [plain] = await corners(scene);
    mesh.material = new MaterialMulti(mesh);
    new Material(mesh.material, { identifier: 'upper', unlit: true, baseColor: 'blue' });
    expect(await corners(scene)).toEqual([plain, '0,0,255,255']);
    upper.length = 6;
    await expect(corners(scene)).rejects.toThrow(/past its 6 indices/);
  });
});

describe('Texture', () => {
  async function row(options, pixels = [0, 0, 0, 255, 255, 255, 255, 255]) {
    const scene = testScene();
    const { material } = square(scene, { unlit: true });
    material.baseColorMap = new Texture(material, { image: { width: 2, height: 1, pixels }, ...options });
    const frame = await draw(scene, squareCamera(scene), 8);
    expect([...material.baseColorMap.image.read()]).toEqual(pixels);
    return Array.from({ length: 8 }, (_, x) => frame.getPixel(x, 4)[0]);
  }

  it.each([
    ['repeat', [0, 1, 0, 1, 0, 1, 0, 1]],
    ['mirror', [0, 1, 1, 0, 0, 1, 1, 0]],
    ['clamp', [0, 1, 1, 1, 1, 1, 1, 1]],
  ])('can %s', async (repeat, expected) => {
    expect(await row({ repeat, quality: 'nearest', scale: [4, 1] })).toEqual(expected.map((bit) => bit * 255));
  });

  it('blends texels unless nearest, and averages them from afar only if trilinear', async () => {
    const shades = async (options) => new Set(await row(options)).size;
    expect(await shades({ quality: 'nearest' })).toBe(2);
    expect(await shades({ quality: 'bilinear' })).toBeGreaterThan(2);
    expect(await shades({ quality: 'bilinear', scale: [17, 1] })).toBeGreaterThan(2);
    expect(await shades({ quality: 'trilinear', scale: [17, 1] })).toBe(1);
  });

  it('samples five bits of red with optimize, which is off by default', async () => {
    const pixels = [98, 0, 0, 255, 101, 0, 0, 255];
    expect([...new Set(await row({ quality: 'nearest' }, pixels))]).toEqual([98, 101]);
    expect([...new Set(await row({ quality: 'nearest', optimize: true }, pixels))]).toEqual([99]);
  });
});
