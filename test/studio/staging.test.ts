import { createSphere, Framebuffer, Material, renderModel, trace } from 'ninua';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { objOf, prism } from '../support/models.js';
import { decode, difference, draw, pictureOf, squareCamera, testScene } from '../support/pictures.js';

/** A wedge, so that no two views of it are alike. */
const wedge = Buffer.from(`v 0 0 0\nv 4 0 0\nv 0 0 1\nv 4 0 1\nv 0 2 0\nv 0 2 1
f 1 2 4 3\nf 1 5 2\nf 3 4 6\nf 1 3 6 5\nf 2 5 6 4\n`);

/** The empty pixels to the left, top, right and bottom of all that is at least this opaque. */
function borders({ width, height, pixels }, leastAlpha = 1) {
  const found = [width, height, width, height];
  for (let at = 0; at < width * height; at++) {
    if (pixels[at * 4 + 3] < leastAlpha) continue;
    const [x, y] = [at % width, Math.floor(at / width)];
    for (const [side, gap] of [x, y, width - 1 - x, height - 1 - y].entries()) found[side] = Math.min(found[side], gap);
  }
  return found;
}

const pixelAt = ({ pixels, width }, x, y) => [...pixels.subarray((y * width + x) * 4).subarray(0, 4)];

describe('the fitted camera', () => {
  it.each([{}, { ground: true }, { ground: true, ortho: true }, { ground: true, fov: 70, size: '300x150' }])(
    'centres the model, and holds its shadow, with %j',
    async (options) => {
      const picture = await pictureOf(wedge, { size: '200', ...options });
      const [left, top, right, bottom] = borders(picture, 255);
      expect(Math.max(Math.abs(left - right), Math.abs(top - bottom))).toBeLessThanOrEqual(3);
      expect(Math.min(...borders(picture, 2))).toBeGreaterThan(0);
    },
  );

  it.each([0, 6, 25])('leaves a margin of %i percent', async (margin) => {
    for (const ortho of [false, true]) {
      const least = Math.min(...borders(await pictureOf(wedge, { size: '200', margin, ortho })));
      expect(Math.abs(least - margin * 2)).toBeLessThanOrEqual(1);
    }
  });

  it('has a lens of 30 degrees, and one of 45 where the user places it', async () => {
    for (const [options, fov] of [
      [{}, 30],
      [{ orbit: [20, 60] }, 30],
      [{ orbit: [20, 60, 9] }, 45],
      [{ eye: [3, 4, 9] }, 45],
    ])
      expect(difference(await pictureOf(wedge, options), await pictureOf(wedge, { ...options, fov })).largest).toBe(0);
  });
});

describe('trim', () => {
  it.each([undefined, 'white', '#203040'])('crops to the content on the background %s', async (background) => {
    const [left, top, right, bottom] = borders(await pictureOf(wedge));
    const [whole, trimmed] = [
      await pictureOf(wedge, { background }),
      await pictureOf(wedge, { background, trim: true }),
    ];
    expect([trimmed.width, trimmed.height]).toEqual([128 - left - right, 128 - top - bottom]);
    for (const x of [0, 20, 70]) expect(pixelAt(trimmed, x, 30)).toEqual(pixelAt(whole, x + left, 30 + top));
  });

  it('keeps a margin that is asked for', async () => {
    expect(borders(await pictureOf(wedge, { size: '200', trim: true, margin: 5 }))).toEqual([10, 10, 10, 10]);
  });

  it('crops all frames and passes alike', async () => {
    const { outputs } = await renderModel(wedge, { size: '96', trim: true, turntable: 4, pass: 'id' });
    const pictures = await Promise.all(
      outputs.filter(({ name }) => name.endsWith('.png')).map(({ bytes }) => decode(bytes)),
    );
    expect(new Set(pictures.map(({ width, height }) => `${width}x${height}`)).size).toBe(1);
    const all = pictures.map((picture) => borders(picture));
    expect([0, 1, 2, 3].map((side) => Math.min(...all.map((each) => each[side])))).toEqual([0, 0, 0, 0]);
  });
});

describe('spins', () => {
  const spin = { turntable: 5, size: '65x48', quality: 100 };
  const stills = async () => Promise.all((await renderModel(wedge, spin)).outputs.map(({ bytes }) => decode(bytes)));

  it.each([100, 90])('a WebP of quality %i is one looping animation with alpha', async (quality) => {
    const { outputs, bytes } = await renderModel(wedge, { ...spin, format: 'webp', fps: 30, quality });
    expect(outputs.map(({ name }) => name).filter((name) => name.endsWith('webp'))).toEqual(['render.webp']);
    const { pages, loop, delay, hasAlpha } = await sharp(bytes).metadata();
    expect({ pages, loop, delay, hasAlpha }).toEqual({
      pages: 5,
      loop: 0,
      delay: [33, 34, 33, 33, 34],
      hasAlpha: true,
    });
    for (const [page, still] of (await stills()).entries()) {
      const frame = await decode(await sharp(bytes, { page }).png().toBuffer());
      expect(difference(frame, still).rms).toBeLessThanOrEqual(quality === 100 ? 0 : 3);
    }
  });

  it('numbered WebP stills remain', async () => {
    const { outputs } = await renderModel(wedge, { ...spin, format: 'webp', numbered: true });
    expect(outputs.map(({ name }) => name)).toEqual([...'01234'].map((digit) => `render-00${digit}.webp`));
  });

  it('a sheet of a turntable has its frames in rows', async () => {
    const { outputs, bytes } = await renderModel(wedge, { ...spin, sheet: true });
    expect(outputs.map(({ name }) => name)).toEqual(['render.png']);
    expect(await decode(bytes)).toMatchObject({ width: 65 * 3, height: 48 * 2 });
    for (const [index, still] of (await stills()).entries()) {
      const cell = { left: (index % 3) * 65, top: Math.floor(index / 3) * 48, width: 65, height: 48 };
      expect(difference(await decode(await sharp(bytes).extract(cell).toBuffer()), still).largest).toBe(0);
    }
  });

  it('a list of views is a sheet in each frame', async () => {
    const { outputs } = await renderModel(wedge, { ...spin, sheet: true, view: ['top', 'front'] });
    expect(outputs).toHaveLength(5);
  });
});

describe('light and colour', () => {
  const facingCamera = Buffer.from('v -1 -1 1.21\nv 1 -1 -0.19\nv 1 1 -1.43\nv -1 1 -0.03\nf 1 2 3 4\n');
  const post = Buffer.from(objOf(prism(48)));

  it('color paints over materials and vertex colours', async () => {
    const red = Buffer.from(wedge.toString().replace(/^v .*/gm, '$& 1 0 0'));
    const painted = await pictureOf(red, { color: '#3366cc' });
    expect(difference(painted, await pictureOf(wedge, { color: '#3366cc' })).largest).toBe(0);
  });

  it.each([
    [200, 40, 40],
    [51, 102, 204],
    [120, 120, 120],
  ])('a face that is turned to the default view shows %i,%i,%i true', async (...rgb) => {
    const shown = pixelAt(await pictureOf(facingCamera, { color: `rgb(${rgb})` }), 64, 64);
    for (const [channel, value] of rgb.entries()) expect(Math.abs(shown[channel] - value)).toBeLessThan(16);
  });

  it("a box's top, front and side are three clearly different tones", async () => {
    const cube = Buffer.from(objOf(prism(4)));
    const picture = await pictureOf(cube, { up: 'z', orbit: [80, 63], envRotation: 45 });
    const [top, front, side] = [
      [64, 24],
      [40, 72],
      [100, 72],
    ].map(([x, y]) => pixelAt(picture, x, y)[1]);
    expect(Math.min(top - front, front - side)).toBeGreaterThan(20);
  });

  it('envIntensity multiplies the light, and 0 turns it off', async () => {
    const [dim, exposed] = [await pictureOf(post, { envIntensity: 0.5 }), await pictureOf(post, { exposure: 0.5 })];
    expect(difference(dim, exposed).largest).toBeLessThanOrEqual(1);
    expect(pixelAt(await pictureOf(post, { envIntensity: 0 }), 64, 64)).toEqual([0, 0, 0, 255]);
  });

  it('envRotation turns the light as orbiting turns the camera', async () => {
    const upright = { up: 'z', ortho: true };
    const still = await pictureOf(post, { ...upright, orbit: [0, 60] });
    expect(difference(await pictureOf(post, { ...upright, orbit: [90, 60] }), still).rms).toBeGreaterThan(5);
    expect(difference(await pictureOf(post, { ...upright, orbit: [90, 60], envRotation: 90 }), still).rms).toBeLessThan(
      1,
    );
  });

  it("the path tracer follows a scene's two settings", async () => {
    const scene = testScene({ environmentRotation: 120, environmentIntensity: 0.6 });
    const ball = createSphere(scene, { radius: 0.9 });
    ball.material = new Material(ball, { baseColor: 'white', roughness: 1 });
    const [camera, traced] = [squareCamera(scene), new Framebuffer(32, 32)];
    await trace(scene, camera, traced, { samples: 64 });
    expect(difference(traced, await draw(scene, camera, 32)).rms).toBeLessThan(4);
    scene.environmentRotation = 0;
    expect(difference(traced, await draw(scene, camera, 32)).rms).toBeGreaterThan(8);
  });
});
