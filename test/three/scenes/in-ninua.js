import { installLoaders, NinuaRenderer, PMREMGenerator } from 'ninua/three';
import { corpus } from '../../../bench/support/places.js';
import { SCENES } from './index.js';

/** Draws a scene with ours, and returns the picture as a PNG file. */
export async function drawInNinua(name) {
  installLoaders();
  const renderer = new NinuaRenderer({ antialias: true });
  renderer.setSize(400, 300);
  await SCENES[name]({ renderer, PMREMGenerator, corpus: corpus() });
  renderer.dispose();
  return renderer.encode('png');
}
