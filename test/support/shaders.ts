import { onTestFinished } from 'vitest';
import { OVER_THE_SCREEN, shaderScene } from '../../bench/support/shader-scenes.js';
import { draw } from './pictures.js';

export const PROJECT = 'gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);';

/** Draws a fragment shader over the whole of a picture. */
export function drawScreen(fragment, { size = 4, variables = {}, vertex = OVER_THE_SCREEN, ...options } = {}) {
  const { scene, camera } = shaderScene({ vertex, fragment, variables });
  onTestFinished(() => scene.destroy());
  return draw(scene, camera, size, { samples: 1, ...options });
}

/** Runs `int compute(int column, int row)` for a grid of columns and rows, and returns all 32 bits of each result. */
export async function computeGrid(source, columns, rows, variables = {}) {
  const main = `void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int bits = compute(pixel.x % ${columns}, ${rows - 1} - pixel.y) >> (pixel.x < ${columns} ? 0 : 16);
    gl_FragColor = vec4(bits & 255, bits >> 8 & 255, 0, 255) / 255.0;
  }`;
  const { pixels } = await drawScreen(`${source}\n${main}`, { size: [2 * columns, rows], variables });
  const half = (x, y) => pixels[(y * 2 * columns + x) * 4] | (pixels[(y * 2 * columns + x) * 4 + 1] << 8);
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => half(column, row) | (half(column + columns, row) << 16)),
  );
}
