import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { RectAreaLightUniformsLib } from 'three/addons/lights/RectAreaLightUniformsLib.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { at, ball, casting, checks, cubeTexture, floor, knot, panorama, row, stage } from './stage.js';

const trio = () =>
  casting(
    row(
      ball(),
      [THREE.MeshStandardMaterial, THREE.MeshPhongMaterial, THREE.MeshToonMaterial].map(
        (Kind) => new Kind({ color: 0xddccbb }),
      ),
    ),
  );
const metals = (more) =>
  row(
    ball(),
    [0.05, 0.35, 0.8].map(
      (roughness) => new THREE.MeshStandardMaterial({ metalness: roughness < 0.5 ? 1 : 0, roughness, ...more }),
    ),
  );

export function noLights({ renderer }) {
  stage(renderer, { lit: false, background: 0x8899aa }).draw(trio());
}

export function ambientAndHemisphere({ renderer }) {
  stage(renderer, { lit: false }).draw(
    trio(),
    floor(),
    new THREE.AmbientLight(0x402020, 3),
    at(new THREE.HemisphereLight(0x88bbff, 0x664400, 2), 1, 2),
  );
}

export function pointLights({ renderer }) {
  const lights = [
    at(new THREE.PointLight('red', 9), -2, 1, 1),
    at(new THREE.PointLight('lime', 3, 4, 1), 0.8, 0, 1.5),
    at(new THREE.PointLight('blue', 2, 0, 0), 3, 2, 0),
  ];
  stage(renderer, { lit: false }).draw(trio(), floor(), lights);
}

export function spotLights({ renderer }) {
  const spots = [0, 0.8].map((penumbra, index) =>
    at(new THREE.SpotLight(0xffeedd, 40, 12 * index, 0.45, penumbra), index * 3 - 1.5, 3, 1),
  );
  stage(renderer, { lit: false, eye: [0, 3, 5] }).draw(
    trio(),
    floor(),
    spots,
    at(spots[0].target, -1.8, -1, 1),
    at(spots[1].target, 1.5, -1, 0),
  );
}

export function rectAreaLight({ renderer }) {
  RectAreaLightUniformsLib.init();
  const panels = [
    at(new THREE.RectAreaLight('orange', 6, 1, 2), -1.5, 0.3, -2),
    at(new THREE.RectAreaLight('skyblue', 4, 2, 1), 2, 2, 2),
  ];
  for (const panel of panels) panel.lookAt(0, 0, 0);
  stage(renderer, { lit: false }).draw(
    panels,
    floor(new THREE.MeshStandardMaterial({ color: 'grey', roughness: 0.3 })),
    new THREE.Mesh(knot(), new THREE.MeshStandardMaterial({ roughness: 0.5 })),
  );
}

export function directionalShadows({ renderer }) {
  renderer.shadowMap.enabled = true;
  const { sun, draw } = stage(renderer, { eye: [0, 3, 5] });
  casting(sun)[0].shadow.mapSize.set(1024, 1024);
  const balls = trio();
  balls[1].castShadow = false;
  const rug = Object.assign(floor(new THREE.MeshLambertMaterial({ color: 'teal' }), 1.2), { receiveShadow: false });
  draw(
    balls,
    floor(),
    at(rug, -2.3, -0.98, -1),
    casting(at(new THREE.Mesh(knot(0.3), new THREE.MeshLambertMaterial()), 1, 0, 2)),
  );
}

export function pointAndSpotShadows({ renderer }) {
  renderer.shadowMap.enabled = true;
  const lights = casting(
    at(new THREE.PointLight(0xff9966, 25), -1, 2, 1.5),
    at(new THREE.SpotLight(0x6699ff, 70, 0, 0.6, 0.3), 2, 4, -1),
  );
  for (const { shadow } of lights) shadow.mapSize.set(1024, 1024);
  lights[1].shadow.intensity = 0.6;
  stage(renderer, { lit: false, eye: [0, 3, 5] }).draw(trio(), floor(new THREE.MeshPhongMaterial()), lights);
}

export function shadowMaterial({ renderer }) {
  renderer.shadowMap.enabled = true;
  renderer.setClearColor(0, 0);
  const { sun, draw } = stage(renderer, { background: null, eye: [0, 3, 5] });
  casting(sun)[0].shadow.mapSize.set(1024, 1024);
  draw(trio(), floor(new THREE.ShadowMaterial({ opacity: 0.5, color: 'navy' })));
}

export function cutOutAndClippedShadows({ renderer }) {
  Object.assign(renderer, { localClippingEnabled: true }).shadowMap.enabled = true;
  const { sun, draw } = stage(renderer, { eye: [0, 4, 4] });
  casting(sun)[0].shadow.mapSize.set(2048, 2048);
  const cut = { clippingPlanes: [new THREE.Plane(new THREE.Vector3(0, -1, 0), -0.2)] };
  const materials = [{ alphaMap: checks({}), alphaTest: 0.45 }, { ...cut, clipShadows: true }, cut].map(
    (more) => new THREE.MeshLambertMaterial({ color: 'plum', side: THREE.DoubleSide, ...more }),
  );
  draw(casting(row(ball(), materials)), floor(new THREE.MeshToonMaterial({ color: 'grey' })));
}

export function everythingCastsUnderADome({ renderer }) {
  renderer.shadowMap.enabled = true;
  const { sun, draw } = stage(renderer, { eye: [0, 3, 5] });
  const dome = new THREE.Mesh(ball(40), new THREE.MeshBasicMaterial({ color: 'skyblue', side: THREE.BackSide }));
  const sides = [{}, { shadowSide: THREE.FrontSide }, { side: THREE.DoubleSide }];
  const cards = row(
    new THREE.PlaneGeometry(1.4, 1.4),
    sides.map((more) => new THREE.MeshLambertMaterial({ color: 'tomato', ...more })),
    1.7,
    0.5,
  );
  draw(casting(sun, dome, floor(), cards));
}

export function softShadowsWithinTheShadowCamera({ renderer }) {
  renderer.shadowMap.enabled = true;
  const { sun, draw } = stage(renderer, { eye: [0, 4, 5] });
  Object.assign(casting(sun)[0].shadow.camera, { left: -1, right: 3, top: 1, bottom: -2, far: 8.3 });
  sun.shadow.radius = 6;
  const material = new THREE.MeshLambertMaterial({ color: 'orange' });
  const balls = Array.from({ length: 15 }, (_, index) =>
    at(new THREE.Mesh(ball(0.45), material), 1.4 * ((index % 5) - 2), 0, 1.5 * (Math.floor(index / 5) - 1)),
  );
  draw(casting(balls), floor());
}

export async function groundedSkybox({ renderer, corpus }) {
  const { GroundedSkybox } = await import('three/addons/objects/GroundedSkybox.js');
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  stage(renderer, { eye: [5, 0.5, 3] }).draw(at(new GroundedSkybox(await panorama(corpus), 4, 40, 32), 0, 3), trio());
}

function foggy(renderer, fog) {
  const { scene, draw } = stage(renderer, { background: fog.color });
  scene.fog = fog;
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  const clear = at(new THREE.Mesh(ball(), new THREE.MeshBasicMaterial({ color: 'red', fog: false })), 2, 1, -6);
  draw(trio(), clear, floor(new THREE.MeshStandardMaterial({ color: 'darkgreen' }), 40));
}

export const linearFog = ({ renderer }) => foggy(renderer, new THREE.Fog(0xaabbcc, 3, 12));
export const exponentialFog = ({ renderer }) => foggy(renderer, new THREE.FogExp2(0xccaa88, 0.14));

export function textureBackground({ renderer }) {
  const { scene, draw } = stage(renderer);
  Object.assign(scene, { background: checks(), backgroundIntensity: 0.6 });
  draw(trio());
}

export async function panoramaBackground({ renderer, corpus }) {
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  const { scene, draw } = stage(renderer, { lit: false });
  scene.background = scene.environment = await panorama(corpus);
  draw(metals());
}

export async function blurredAndTurnedEnvironment({ renderer, corpus }) {
  renderer.toneMapping = THREE.AgXToneMapping;
  const { scene, draw } = stage(renderer, { lit: false });
  const texture = await panorama(corpus);
  Object.assign(scene, {
    background: texture,
    environment: texture,
    backgroundBlurriness: 0.3,
    backgroundIntensity: 0.5,
    environmentIntensity: 1.5,
  });
  scene.backgroundRotation.set(0.2, 1, 0);
  scene.environmentRotation.set(0, 2, 0.5);
  draw(metals());
}

export function cubeBackground({ renderer }) {
  renderer.toneMapping = THREE.CineonToneMapping;
  const { scene, draw } = stage(renderer, { lit: false, eye: [3, 1.5, 3] });
  scene.background = scene.environment = cubeTexture();
  draw(
    metals(),
    at(new THREE.Mesh(ball(0.5), new THREE.MeshLambertMaterial()), 0, 1.3),
    at(new THREE.Mesh(ball(0.5), new THREE.MeshPhongMaterial()), 0, -1.3),
  );
}

export async function environmentOfOneMaterial({ renderer, PMREMGenerator, corpus }) {
  renderer.toneMapping = THREE.NeutralToneMapping;
  const { scene, draw } = stage(renderer, { lit: false });
  scene.environment = cubeTexture();
  const envMap = new PMREMGenerator(renderer).fromEquirectangular(await panorama(corpus, 'lightroom_14b.hdr')).texture;
  draw(metals({ envMap, envMapIntensity: 0.6 }), at(metals()[0], 0, 1.4));
}

export function roomEnvironment({ renderer, PMREMGenerator }) {
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  const { scene, draw } = stage(renderer, { lit: false });
  scene.environment = new PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0.04).texture;
  draw(metals({ color: 'goldenrod' }));
}

export async function loadedHelmet({ renderer, corpus }) {
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  const { scene, draw } = stage(renderer, { lit: false, eye: [1.2, 0.6, 3] });
  scene.environment = await panorama(corpus, 'lightroom_14b.hdr');
  draw((await new GLTFLoader().loadAsync(`${corpus}/gltf/DamagedHelmet.glb`)).scene);
}

export async function animatedFox({ renderer, corpus }) {
  const { scene: fox, animations } = await new GLTFLoader().loadAsync(`${corpus}/gltf/Fox.glb`);
  const mixer = new THREE.AnimationMixer(fox);
  mixer.clipAction(animations[2]).play();
  mixer.update(0.4);
  fox.scale.setScalar(0.03);
  stage(renderer, { eye: [5, 1, 1] }).draw(at(fox, 0, -1));
}
