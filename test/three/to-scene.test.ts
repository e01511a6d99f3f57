import { Framebuffer, render, renderModel, trace } from 'ninua';
import { toScene } from 'ninua/three';
import sharp from 'sharp';
import * as THREE from 'three';
import { expect, it } from 'vitest';
import { RED, setUp, square } from './support.js';

const middleOf = ({ pixels }) => [...pixels.subarray(2112, 2115)];

it('keeps what is visible, where it is, and follows no later change', () => {
  const [shown, hidden] = [square().translateX(1), Object.assign(square().translateX(-9), { visible: false })];
  const herd = new THREE.InstancedMesh(shown.geometry, shown.material, 2);
  herd.setMatrixAt(1, new THREE.Matrix4().makeTranslation(0, 3, 0));
  const group = new THREE.Group().add(shown, hidden, herd);
  group.scale.setScalar(2);
  const scene = toScene(group);
  shown.geometry.scale(5, 5, 5).dispose();
  expect(scene.worldBounds()).toEqual({ min: [-1, -1, 0], max: [3, 7, 0] });
});

it.each([
  ['render', render],
  ['trace', trace],
])("lights a matte wall by Lambert's law in %s, with no studio", async (_, draw) => {
  const { scene: source, camera } = setUp();
  const sun = new THREE.DirectionalLight('white', Math.PI);
  sun.position.set(Math.sqrt(3), 0, 1);
  source.add(sun, Object.assign(square(), { material: new THREE.MeshLambertMaterial({ color: 'red' }) }));
  const [scene, frame] = [toScene(source, { camera }), new Framebuffer(32, 32)];
  await draw(scene, scene.find('camera'), frame, { tone: 'linear' });
  // Half of white, in sRGB.
  expect(middleOf(frame)).toEqual([expect.closeTo(188, -0.5), 0, 0]);
});

it('gives a camera that projects as three.js does, off its axis too', () => {
  const camera = new THREE.PerspectiveCamera(50, 1.5, 0.1, 50);
  camera.setViewOffset(300, 200, 40, 30, 120, 80);
  camera.position.set(1, 2, 5);
  camera.lookAt(0, 0, 0);
  const point = new THREE.Vector3(-0.5, 0.3, 0.2);
  const [x, y] = toScene(square(), { camera }).find('camera').project(point.toArray(), { width: 120, height: 80 });
  point.project(camera);
  expect([x, y]).toEqual([expect.closeTo(60 + 60 * point.x, 6), expect.closeTo(40 - 40 * point.y, 6)]);
});

it('can be staged by renderModel', async () => {
  const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: 'red' }));
  const { bytes } = await renderModel(toScene(box), { size: '32' });
  expect(middleOf({ pixels: await sharp(bytes).ensureAlpha().raw().toBuffer() })).toEqual(RED);
});

it('refuses what it cannot copy', () => {
  expect(() => toScene({})).toThrow(/three.js scene or object/);
  const lit = Object.assign(square(), { name: 'sea', material: new THREE.ShaderMaterial({ lights: true }) });
  expect(() => toScene(lit)).toThrow(/"sea".*with lights/);
});
