// A vertex shader turns a sphere into a rock. Its material, light and shadow follow the new shape.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import {
  Camera,
  createPlane,
  createSphere,
  DirectionalLight,
  Framebuffer,
  Material,
  render,
  Scene,
  Shaders,
} from 'ninua';

const scene = new Scene();
createPlane(scene, { size: 100, position: [0, -0.75, 0] });
new DirectionalLight(scene, { position: [-2, 3, 1], intensity: 3, castShadow: true }).lookAt([0, 0, 0]);

const rock = createSphere(scene, { segments: 192 });
rock.material = new Material(rock, { baseColor: '#b9b2a8', roughness: 0.45, metallic: 0 });
rock.shaders = new Shaders(rock, {
  vertex: await readFile(new URL('shaders/displace.vert', import.meta.url), 'utf8'),
  fragment: `varying float height;
    void main() { gl_FragColor = mix(vec4(1.0, 0.35, 0.05, 1.0), materialColor, smoothstep(0.25, 0.42, height)); }`,
  variables: { time: 1.5, amount: 1 },
});

const camera = new Camera(scene, { fov: 30, position: [0.3, 1.4, 3.2] }).lookAt([0.25, -0.15, 0]);
const frame = new Framebuffer(960, 540);
await render(scene, camera, frame);
await mkdir('out', { recursive: true });
await writeFile('out/displacement.png', await frame.encode('png'));
console.log('Wrote out/displacement.png');
