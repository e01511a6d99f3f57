import { readFileSync, writeFileSync } from 'node:fs';
import { Camera, Framebuffer, loadEnvironment, loadModel, Scene, trace } from 'ninua';
import { printTable, run, timeEach } from '../support/measure.js';
import { corpus, needProgram, output, project } from '../support/places.js';

const JOB = {
  model: corpus('gltf/Sponza/Sponza.gltf'),
  env: corpus('fidelity/environments/lightroom_14b.hdr'),
  eye: [9, 2, -0.3],
  target: [0, 3, -0.3],
  fov: 45,
  width: 640,
  height: 360,
  bounces: 4,
  samples: 4,
};
/** The arcade is dim, so pictures are brightened by this before they are compared or saved. */
const EXPOSURE = 8;
const BLOCK = 8;

/** Light as a byte, on a curve that never clips. */
const shown = (value) => 255 * ((value * EXPOSURE) / (1 + value * EXPOSURE)) ** (1 / 2.2);
const colorsOf = (picture) => picture.filter((_, at) => at % 4 !== 3);
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

/** The standard deviation of a pixel's value, from two pictures with different samples. */
function noiseOf([first, second], measure = (light) => light) {
  return Math.sqrt(mean(colorsOf(first.map((light, at) => (measure(light) - measure(second[at])) ** 2))) / 2);
}

/** Averages squares of pixels. With so few samples most single pixels are black, which would pass for smooth. */
function shrunk(picture) {
  const small = new Float32Array(picture.length / BLOCK ** 2);
  picture.forEach((value, at) => {
    const [x, y] = [(at >> 2) % JOB.width, (at >> 2) / JOB.width].map((place) => Math.floor(place / BLOCK));
    small[((y * JOB.width) / BLOCK + x) * 4 + (at % 4)] += value / BLOCK ** 2;
  });
  return small;
}

async function row(name, samples, seconds, pictures) {
  const frame = new Framebuffer(JOB.width, JOB.height);
  frame.pixels.set(pictures[0].map((value, at) => (at % 4 === 3 ? 255 : shown(value))));
  writeFileSync(output('path-tracing', `${name}.png`), await frame.encode('png'));
  return {
    Renderer: name,
    Samples: samples,
    Seconds: seconds.toFixed(2),
    'Million paths a second': ((JOB.width * JOB.height * samples) / seconds / 1e6).toFixed(3),
    'Noise in light': noiseOf(pictures).toFixed(4),
    [`Noise in bytes, ${BLOCK}x smaller`]: noiseOf(pictures.map(shrunk), shown).toFixed(1),
    'Mean light': mean(colorsOf(pictures[0])).toFixed(4),
  };
}

function runCycles() {
  const stem = output('path-tracing', 'cycles');
  const script = ['--python-exit-code', '1', '--python', project('bench/peers/cycles.py')];
  run(needProgram('blender'), ['--background', ...script, '--', JSON.stringify({ ...JOB, output: stem })]);
  const pictures = [1, 2].map((seed) => new Float32Array(new Uint8Array(readFileSync(`${stem}-${seed}.bin`)).buffer));
  return { ...JSON.parse(readFileSync(`${stem}.json`, 'utf8')), pictures };
}

export default async function pathTracing({ peers }) {
  const scene = new Scene();
  await loadModel(scene, JOB.model);
  scene.environment = await loadEnvironment(scene, JOB.env);
  const camera = new Camera(scene, { fov: JOB.fov, position: JOB.eye }).lookAt(JOB.target);
  const options = { bounces: JOB.bounces, denoise: false, skybox: true, radiance: true };
  const traced = (amount) => trace(scene, camera, new Framebuffer(JOB.width, JOB.height), { ...options, ...amount });
  const measured = async (name, amount) => {
    let first;
    const [time] = await timeEach(1, async () => {
      first = await traced(amount);
    });
    // The mean of twice as many samples gives away the mean of their second half.
    const both = await traced({ samples: 2 * first.samples });
    const second = both.radiance.map((value, at) => Math.max(0, 2 * value - first.radiance[at]));
    return row(name, first.samples, time / 1000, [first.radiance, second]);
  };

  await traced({ samples: 1 });
  const rows = [await measured('ninua', { samples: JOB.samples })];
  if (peers) {
    const { seconds, version, pictures } = runCycles();
    if (noiseOf(pictures) === 0) throw new Error('Cycles ignored its settings: two seeds gave one picture');
    rows.push(await row(`Cycles ${version}`, JOB.samples, seconds, pictures));
    rows.push(await measured('ninua in that time', { seconds }));
  }
  scene.destroy();
  printTable('Sponza, 640x360 with 4 bounces and no denoiser (pictures in out/path-tracing)', rows);
}
