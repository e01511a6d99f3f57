import { Camera, Group, Material, Mesh } from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, square, testScene } from '../support/pictures.ts';
import { randomNumbers } from '../support/rays.ts';

const flat = (baseColor) => ({ unlit: true, baseColor, doubleSided: true });
const countWhere = ({ pixels }, channel) => pixels.filter((value, at) => at % 4 === channel && value > 0).length;

describe.each(['perspective', 'orthographic'])('depth in %s', (projection) => {
  it.each([1, 4])('keeps a square 3 mm above a plane of 1 km whole, with %i samples', async (samples) => {
    const scene = testScene();
    const ground = new Group(scene, { rotation: [-90, 0, 0] });
    square(ground, flat([1, 0, 0]), { scale: [170, 170, 1], position: [40, -25, 0.003], rotation: [0, 0, 20] });
    const plane = square(ground, flat([0, 1, 0]), { scale: [500, 500, 1] });
    const camera = new Camera(scene, { projection, height: 1300 });
    for (let turn = 0; turn < 12; turn++) {
      const [angle, height] = [turn * 0.55, turn % 4 ? 150 * turn : -700];
      camera.position = [1500 * Math.sin(angle), height, 1500 * Math.cos(angle)];
      camera.lookAt([0, 0, 0]);
      plane.visible = false;
      const alone = await draw(scene, camera, 256, { samples });
      plane.visible = true;
      expect(countWhere(alone, 0)).toBeGreaterThan(200);
      const both = await draw(scene, camera, 256, { samples });
      const wrong = both.pixels.filter(
        (red, at) => at % 4 === 0 && alone.pixels[at + 3] === 255 && red !== (height > 0 ? 255 : 0),
      );
      expect(wrong.length, `turn ${turn}`).toBe(0);
    }
  });

  it('does not let slivers seen edge on poke through what is in front of them', async () => {
    const scene = testScene();
    const random = randomNumbers(5);
    const positions = Array.from({ length: 20_000 }).flatMap(() => {
      const [x, y, dx, dy] = [0, 1, 2, 3].map(() => random() - 0.5);
      // The third corner lies almost right behind the middle of the other two.
      const away = projection === 'perspective' ? 1.25 : 1;
      return [x, y, 0, x + dx, y + dy, 0, (x + dx / 2) * away + 1e-5 * random(), (y + dy / 2) * away, -1];
    });
    const slivers = new Mesh(scene, { positions });
    slivers.material = new Material(slivers, flat([1, 0, 0]));
    const camera = new Camera(scene, { projection, height: 2, position: [0, 0, 4] });
    expect(countWhere(await draw(scene, camera, 128), 0)).toBeGreaterThan(20);
    square(scene, flat([0, 1, 0]), { position: [0, 0, 0.01], scale: [2, 2, 1] });
    expect(countWhere(await draw(scene, camera, 128), 0)).toBe(0);
  });
});
