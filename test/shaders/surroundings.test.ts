import { DirectionalLight, Environment, Shaders } from 'ninua';
import { expect, it } from 'vitest';
import { draw, square, squareCamera, testScene } from '../support/pictures.js';
import { PROJECT } from '../support/shaders.js';

function shaded(scene, options) {
  const mesh = square(scene, {});
  mesh.shaders = new Shaders(mesh, options);
  return mesh;
}

it.each([
  ['textureCube(sky, vec3(0, 3, 0))', 255],
  ['texture(sky, vec3(0, -1, 0))', 0],
  // Under a white upper half, a cosine lobe on the horizon is half lit.
  ['textureLod(sky, vec3(1, 0, 0), 8.0)', 127.5],
])('reads an environment as a cube: %s', async (lookup, expected) => {
  const scene = testScene();
  const pixels = Array.from({ length: 64 * 32 * 3 }, (_, at) => Number(at < 64 * 16 * 3));
  const sky = new Environment(scene, { width: 64, height: 32, pixels });
  shaded(scene, { fragment: `uniform samplerCube sky; void main() { gl_FragColor = ${lookup}; }`, variables: { sky } });
  expect(Math.abs((await draw(scene, squareCamera(scene), 4)).getPixel(1, 1)[0] - expected)).toBeLessThan(2);
});

it("gives a shader its instance's colour, and each light's shadow", async () => {
  const scene = testScene();
  const mesh = shaded(scene, {
    vertex: `varying float tint; void main() { tint = instanceColor.b; ${PROJECT} }`,
    fragment:
      'varying float tint; void main() { gl_FragColor = vec4(lightVisibility[0], lightVisibility[1], tint, 1); }',
  });
  mesh.instanceColor = [0, 0, 0.2];
  for (const castShadow of [false, true]) new DirectionalLight(scene, { castShadow });
  // Behind the camera, and over the left half.
  square(scene, {}, { position: [-1, 0, 11] });
  const frame = await draw(scene, squareCamera(scene), 8);
  expect([frame.getPixel(1, 4), frame.getPixel(6, 4)]).toEqual([
    [255, 0, 51, 255],
    [255, 255, 51, 255],
  ]);
});
