import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { createSphere, Framebuffer, render } from 'ninua';
import { fromDataUrl, WEBGL_FLAGS, withWebGl } from '../support/browser.js';
import { median, ms, printTable, ratio, timeEach } from '../support/measure.js';
import { output, project } from '../support/places.js';
import { forThree, OVER_THE_SCREEN, shaderScene } from '../support/shader-scenes.js';

const SIZE = { width: 1280, height: 720 };
/** So small that drawing it takes no time beside compiling. */
const TINY = { width: 8, height: 8 };
const COMPILES = 21;

const example = (name) => readFileSync(project('examples/shaders', name), 'utf8');
const PLAIN = { vertex: OVER_THE_SCREEN, fragment: 'void main() { gl_FragColor = vec4(1.0); }' };
const MARCH = {
  vertex: OVER_THE_SCREEN,
  fragment: example('ray-march.frag'),
  variables: { time: 0.6, resolution: [SIZE.width, SIZE.height] },
};
const SCENES = {
  'Ray-marched scene': MARCH,
  'Noise displacement, 65k triangles': {
    shape: (scene) => createSphere(scene, { segments: 256, radius: 0.6 }),
    vertex: example('displace.vert'),
    fragment: 'varying float height; void main() { gl_FragColor = vec4(height, height * height, 1.0 - height, 1.0); }',
    variables: { time: 1.5, amount: 0.8 },
    inThree: { vertex: `vec3 materialNormal;\n${example('displace.vert')}` },
  },
};

async function drawHere(description, { width, height }, frames, name) {
  const { scene, camera } = shaderScene(description);
  const frame = new Framebuffer(width, height);
  const times = await timeEach(frames, () => render(scene, camera, frame, { samples: 1, background: 'black' }));
  if (name) writeFileSync(output('shaders', `${name}-ninua.png`), await frame.encode('png'));
  scene.destroy();
  return times;
}

function drawIn(backEnd, call) {
  return async (description, size, frames, name) => {
    const input = { data: forThree(description), ...size, frames, withPicture: Boolean(name) };
    const { times, picture, name: renderer } = await call('three-shaders.js', 'drawShaders', input);
    if (!renderer.includes(backEnd)) throw new Error(`asked for ${backEnd}, but Chromium used ${renderer}`);
    if (name) writeFileSync(output('shaders', `${name}-${backEnd}.png`), fromDataUrl(picture));
    return times;
  };
}

/** A constant that no earlier run has used gets past every cache, those on disk included. */
const newMarch = () => ({ ...MARCH, fragment: MARCH.fragment.replace('FAR 30.0', `FAR ${30 + Math.random()}`) });

async function firstFrame(draw, description, size) {
  // Work that one frame leaves to background threads must not be charged to the next.
  await setTimeout(100);
  return (await draw(description, size, 1))[0];
}

/** Compiling is what a new scene's first frame takes with a new source, less what it takes with a known one. */
async function measure(draw) {
  await draw(PLAIN, TINY, 2);
  const [fresh, known, whole] = [[], [], []];
  for (let round = 0; round < COMPILES; round++) {
    const march = newMarch();
    fresh.push(await firstFrame(draw, march, TINY));
    known.push(await firstFrame(draw, march, TINY));
  }
  const results = {
    'Compiling the ray-marcher, first time, after one trivial shader': fresh[0] - median(known),
    'Compiling the ray-marcher, median after that': median(fresh.slice(1)) - median(known),
  };
  for (const [name, description] of Object.entries(SCENES)) {
    results[name] = median((await draw(description, SIZE, 8, name)).slice(1));
  }
  // This includes the optimising that V8 does while a frame is drawn, which a tiny frame does not wait for.
  for (let round = 0; round < 5; round++) whole.push(await firstFrame(draw, newMarch(), SIZE));
  return { ...results, 'Compiling the ray-marcher and drawing its first frame': median(whole) };
}

export default async function shaders({ peers }) {
  const ours = await measure(drawHere);
  const rows = Object.entries(ours).map(([Work, time]) => ({ Work, ninua: ms(time) }));
  for (const backEnd of peers ? Object.keys(WEBGL_FLAGS) : []) {
    const theirs = await withWebGl(backEnd, (call) => measure(drawIn(backEnd, call)));
    for (const row of rows) row[backEnd] = `${ms(theirs[row.Work])} (${ratio(theirs[row.Work], ours[row.Work])})`;
  }
  printTable('Custom shaders, 1280x720 with 1 sample (pictures in out/shaders)', rows);
}
