// Runs in Chromium.
import { PMREMGenerator, WebGLRenderer } from 'three';
import { SCENES } from './index.js';

/** Draws a scene with three.js's own renderer, and returns the picture as a data URL. */
export async function drawInWebGl(name) {
  const renderer = new WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
  renderer.setSize(400, 300);
  await SCENES[name]({ renderer, PMREMGenerator, corpus: '/corpus' });
  const picture = renderer.domElement.toDataURL();
  renderer.dispose();
  renderer.forceContextLoss();
  return picture;
}
