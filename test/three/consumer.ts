// A strict TypeScript program that uses ninua/three as it is installed. test/package/install.test.ts compiles and runs it.
import { writeFile } from 'node:fs/promises';
import type { Scene } from 'ninua';
import { installLoaders, NinuaRenderer, PMREMGenerator, toScene } from 'ninua/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';

installLoaders();
const renderer = new NinuaRenderer({ antialias: true, powerPreference: 'high-performance' });
renderer.setPixelRatio(2);
renderer.setSize(32, 24);
renderer.setClearColor('white');
renderer.outputColorSpace = THREE.SRGBColorSpace;
renderer.toneMapping = THREE.ACESFilmicToneMapping;
renderer.shadowMap.type = THREE.VSMShadowMap;
renderer.clippingPlanes = [];
renderer.clippingPlanes.push(new THREE.Plane(new THREE.Vector3(0, 1, 0), 9));

const scene = new THREE.Scene().add((await new GLTFLoader().loadAsync('model.glb')).scene);
const room = await new HDRLoader().loadAsync('room.hdr');
room.mapping = THREE.EquirectangularReflectionMapping;
scene.environment = new PMREMGenerator(renderer).fromEquirectangular(room).texture;
const camera = new THREE.PerspectiveCamera(45, 4 / 3);
camera.position.z = 4;
new OrbitControls(camera, renderer.domElement).update();

renderer.render(scene, camera);
await writeFile(process.argv[2], await renderer.encode('png'));
const copy: Scene = toScene(scene, { camera });
console.log(renderer.info.render.calls, copy.worldBounds() !== null);
// @ts-expect-error The types are real, and not `any`.
renderer.toneMapping = 'aces';
renderer.dispose();
