// A whole scene in one fragment shader, on a triangle that covers the screen.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { Camera, Framebuffer, Mesh, render, Scene, Shaders } from 'ninua';

const frame = new Framebuffer(960, 540);
const scene = new Scene();
const screen = new Mesh(scene, { positions: [-1, -1, 0, 3, -1, 0, -1, 3, 0] });
screen.shaders = new Shaders(screen, {
  vertex: 'void main() { gl_Position = vec4(position, 1.0); }',
  fragment: await readFile(new URL('shaders/ray-march.frag', import.meta.url), 'utf8'),
  variables: { time: 0.6, resolution: [frame.width, frame.height] },
});

// The triangle has no edges in the picture, so more samples would add nothing.
await render(scene, new Camera(scene), frame, { samples: 1 });
await mkdir('out', { recursive: true });
await writeFile('out/ray-march.png', await frame.encode('png'));
console.log('Wrote out/ray-march.png');
