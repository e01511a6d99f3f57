import { createCanvas } from '@napi-rs/canvas';
import * as THREE from 'three';
import { describe, expect, it } from 'vitest';
import { BLACK, BLUE, GREEN, RED, setUp, square, texel, WHITE } from './support.js';

describe('between frames', () => {
  it('follows objects that are added, moved, hidden and removed', async () => {
    const { scene, colorAt } = setUp();
    const mesh = square({ color: 'red' }, 0.5);
    expect(await colorAt()).toEqual(BLACK);
    scene.add(mesh);
    expect(await colorAt()).toEqual(RED);
    mesh.position.x = 0.6;
    expect([await colorAt(), await colorAt(0.6)]).toEqual([BLACK, RED]);
    mesh.visible = false;
    expect(await colorAt(0.6)).toEqual(BLACK);
    mesh.visible = true;
    expect(await colorAt(0.6)).toEqual(RED);
    mesh.removeFromParent();
    expect(await colorAt(0.6)).toEqual(BLACK);
  });

  it('reads arrays and images again on needsUpdate or after dispose, and not before', async () => {
    const { scene, colorAt } = setUp();
    const mesh = square({ map: texel(255, 0, 0, 255) });
    const [{ map }, { position }] = [mesh.material, mesh.geometry.attributes];
    scene.add(mesh);
    expect(await colorAt()).toEqual(RED);
    map.image.data.set(GREEN);
    expect(await colorAt()).toEqual(RED);
    map.needsUpdate = true;
    expect(await colorAt()).toEqual(GREEN);
    position.array.set(position.array.map((value) => value * 2));
    expect(await colorAt(0.8)).toEqual(BLACK);
    position.needsUpdate = true;
    expect(await colorAt(0.8)).toEqual(GREEN);
    position.array.fill(0);
    mesh.geometry.dispose();
    expect(await colorAt()).toEqual(BLACK);
  });

  it('counts what it holds, and lets go of what is disposed of', async () => {
    const { renderer, scene, draw } = setUp();
    const mesh = square({ map: texel(255, 0, 0, 255) });
    scene.add(mesh, square());
    await draw();
    expect({ ...renderer.info.memory }).toEqual({ geometries: 2, textures: 1 });
    expect(renderer.info.render).toMatchObject({ calls: 2, triangles: 4 });
    for (const owned of [mesh.removeFromParent().geometry, mesh.material.map]) owned.dispose();
    expect({ ...renderer.info.memory }).toEqual({ geometries: 1, textures: 0 });
  });

  it('holds on to what stays the same for many frames, and still notices its change', async () => {
    const { renderer, scene, draw, colorAt } = setUp();
    const map = texel(255, 0, 0, 255);
    scene.add(square({ map }));
    for (let frame = 0; frame < 40; frame++) await draw();
    expect({ ...renderer.info.memory }).toEqual({ geometries: 1, textures: 1 });
    map.image.data.set(GREEN);
    map.source.needsUpdate = true;
    expect(await colorAt()).toEqual(GREEN);
  });

  it('lights a material that two scenes share by the environment of each', async () => {
    const { renderer, camera } = setUp();
    const material = new THREE.MeshStandardMaterial({ metalness: 1 });
    const scenes = [RED, BLUE].map((color) => {
      const environment = Object.assign(texel(...color, 255), { mapping: THREE.EquirectangularReflectionMapping });
      return Object.assign(new THREE.Scene().add(Object.assign(square(), { material })), { environment });
    });
    for (const index of [0, 1, 0, 1, 0, 1]) {
      renderer.render(scenes[index], camera);
      const [red, , blue] = (await renderer.readPixels()).pixels.subarray(2112);
      expect([red > 128, blue > 128]).toEqual([index === 0, index === 1]);
    }
  });

  it('takes the scene as it is at the call', async () => {
    const { renderer, scene, camera } = setUp();
    const mesh = square({ color: 'blue' });
    const pictures = ['blue', 'white'].map((color) => {
      mesh.material.color.set(color);
      renderer.render(scene.add(mesh), camera);
      return renderer.readPixels();
    });
    mesh.geometry.dispose();
    scene.clear();
    const middles = (await Promise.all(pictures)).map(({ pixels }) => [...pixels.subarray(2112, 2115)]);
    expect(middles).toEqual([BLUE, WHITE]);
  });

  it("paints a canvas of Node's that it was given", async () => {
    const canvas = createCanvas(1, 1);
    const { scene, draw } = setUp({ canvas });
    scene.add(square({ color: 'lime' }));
    await draw();
    expect([...canvas.getContext('2d').getImageData(16, 16, 1, 1).data]).toEqual([...GREEN, 255]);
  });
});

it('gives after each edit the picture that a new renderer gives', async () => {
  const { renderer, scene, camera, draw } = setUp();
  const material = new THREE.MeshStandardMaterial();
  const ball = new THREE.Mesh(new THREE.SphereGeometry(0.4), material);
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.MeshLambertMaterial()).translateZ(-1);
  const herd = new THREE.InstancedMesh(new THREE.BoxGeometry(0.3, 0.3, 0.3), material, 2).translateY(0.7);
  const [sun, map] = [new THREE.DirectionalLight('white', 2), texel(255, 99, 0, 255)];
  const plane = new THREE.Plane(new THREE.Vector3(1, 0, 0), 0);
  const uniforms = { red: { value: 1 } };
  const fragmentShader = 'uniform float red; void main() { gl_FragColor = vec4(red, 0, 0, 1); }';
  sun.position.set(1, 1, 3);
  Object.assign(renderer, { localClippingEnabled: true }).shadowMap.enabled = true;
  scene.add(ball, wall, herd, sun);
  const edits = [
    () => material.color.set('orange'),
    () => Object.assign(material, { map }),
    () => Object.assign(map, { image: texel(0, 255, 255, 255).image, needsUpdate: true }),
    () =>
      Object.assign(map, {
        image: { data: Uint8Array.of(...RED, 255, ...BLUE, 255), width: 2, height: 1 },
        needsUpdate: true,
      }),
    () => map.offset.setX(0.25),
    () => Object.assign(material, { clippingPlanes: [plane] }),
    () => plane.normal.negate(),
    () => material.clippingPlanes.pop(),
    () => Object.assign(material, { map: null, flatShading: true }),
    () => Object.assign(material, { transparent: true, opacity: 0.5 }),
    () => [sun, ball, wall].map((object) => Object.assign(object, { castShadow: true, receiveShadow: true })),
    () => sun.target.translateX(1).updateMatrixWorld(),
    () => scene.add(new THREE.AmbientLight('blue')),
    () => Object.assign(scene, { fog: new THREE.Fog('green', 4, 8) }),
    () => Object.assign(ball, { geometry: new THREE.ConeGeometry(0.4, 1) }),
    () => ball.geometry.setDrawRange(0, 30),
    () => {
      herd.setMatrixAt(1, new THREE.Matrix4().makeTranslation(0.6, 0, 0));
      herd.instanceMatrix.needsUpdate = true;
    },
    () => herd.setColorAt(1, new THREE.Color('red')),
    () => Object.assign(herd, { count: 1 }),
    () => Object.assign(wall, { material: new THREE.ShaderMaterial({ uniforms, fragmentShader }) }),
    () => Object.assign(uniforms.red, { value: 0.5 }),
    () => Object.assign(wall.material, { fragmentShader: fragmentShader.replace('0, 0', '0, 1'), needsUpdate: true }),
    () => Object.assign(camera, { zoom: 0.8 }).updateProjectionMatrix(),
    () => Object.assign(scene, { background: new THREE.Color('teal') }),
    () => sun.removeFromParent(),
  ];
  let last = await draw();
  for (const edit of edits) {
    edit();
    const { renderer: fresh } = setUp();
    Object.assign(fresh, { localClippingEnabled: true }).shadowMap.enabled = true;
    fresh.render(scene, camera);
    const pixels = await draw();
    expect(Buffer.compare(pixels, last), `${edit} changes the picture`).not.toBe(0);
    expect(Buffer.compare(pixels, Buffer.from((await fresh.readPixels()).pixels)), String(edit)).toBe(0);
    last = pixels;
  }
});

it('draws the same bytes on one thread and on three', async () => {
  const pictures = [1, 3].map((threads) => {
    const { renderer, scene, draw } = setUp({ threads, antialias: true });
    renderer.setSize(160, 160);
    scene.add(new THREE.Mesh(new THREE.TorusKnotGeometry(0.5, 0.2), new THREE.MeshStandardMaterial()));
    scene.add(new THREE.HemisphereLight('white', 'red', 2));
    return draw();
  });
  const [alone, together] = await Promise.all(pictures);
  expect(new Set(alone).size).toBeGreaterThan(50);
  expect(Buffer.compare(alone, together)).toBe(0);
});
