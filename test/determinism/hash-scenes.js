// The scenes whose pixels are pinned. This runs in Node and in browsers.
import * as n from 'ninua';

const noise = (length, salt) => Array.from({ length }, (_, at) => Math.imul(at * at + salt, 0x9e3779b1) >>> 24);
const texture = (parent, salt, options) =>
  new n.Texture(parent, { image: { width: 37, height: 64, pixels: noise(37 * 64 * 4, salt) }, ...options });

function stillLife(materials) {
  const scene = new n.Scene();
  const builders = [n.createSphere, n.createTorus, n.createBox, n.createCylinder];
  materials(scene).forEach((options, index) => {
    const mesh = builders[index % 4](scene, {
      position: [(index % 3) * 0.9 - 0.9, 0.5, Math.floor(index / 3) * -0.9],
      rotation: [index * 23, 40, 0],
    });
    mesh.material = new n.Material(mesh, options);
  });
  const floor = n.createPlane(scene, { size: 400 });
  floor.material = new n.Material(floor, { baseColorMap: texture(floor, 9, { scale: [90, 90] }) });
  return scene;
}

const mapped = (scene) => [
  {
    baseColorMap: texture(scene, 1),
    normalMap: texture(scene, 2),
    metallicRoughnessMap: texture(scene, 3),
    metallic: 1,
  },
  { baseColorMap: texture(scene, 4), alphaMode: 'mask', doubleSided: true },
  { baseColor: [0.2, 0.4, 1, 0.5], doubleSided: true },
  { unlit: true, baseColorMap: texture(scene, 5, { quality: 'nearest', optimize: true }) },
  { metallic: 1, roughness: 0, emissiveMap: texture(scene, 6), emissive: [0.3, 0, 0] },
];
const layered = () => [
  { transmission: 1, thickness: 0.5, roughness: 0.2, dispersion: 3 },
  { sheenColor: [1, 0.3, 0.3], sheenRoughness: 0.4, baseColor: 'navy' },
  { iridescence: 1, clearcoat: 1, baseColor: 'black' },
  { anisotropy: 0.8, metallic: 1 },
];

function withLights(scene) {
  scene.environment = new n.Environment(scene, {
    width: 64,
    height: 32,
    pixels: noise(64 * 32 * 3, 7).map((value) => value / 500),
    rotation: 20,
  });
  scene.fog = { color: 'grey', density: 0.05 };
  new n.DirectionalLight(scene, { position: [1, 2, 1], castShadow: true }).lookAt([0, 0, 0]);
  new n.PointLight(scene, { position: [-1, 1.5, 1], intensity: 3 });
  return scene;
}

/** A cloud with harmonics of degree 1, in which the meshes stand. */
function withSplats(scene) {
  const values = (size, seed, scale, offset = 0) =>
    Float32Array.from(noise(5000 * size, seed), (value) => (value / 255) * scale + offset);
  new n.Splats(scene, {
    position: [0, 0.8, 0],
    positions: values(3, 8, 2, -1),
    scales: values(3, 9, 0.02),
    rotations: values(4, 10, 2, -1),
    colors: values(4, 11, 1),
    harmonics: values(9, 12, 0.6, -0.3),
  });
  return scene;
}

const SHOTS = {
  studio: [() => stillLife(mapped), {}],
  lights: [() => withLights(stillLife(mapped)), { skybox: true, tone: 'aces', samples: 1 }],
  layers: [() => withLights(stillLife(layered)), { background: 'white' }],
  still: [
    () => stillLife((parent) => [...mapped(parent), ...layered()]),
    { samples: 16, occlusion: true, anisotropicFiltering: true },
  ],
  lines: [() => stillLife(mapped), { style: 'edges', tone: 'linear' }],
  splats: [() => withSplats(stillLife(mapped)), {}],
};

async function hashOf({ pixels }) {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', pixels), 0, 12);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export async function hashScenes(threads) {
  const hashes = {};
  for (const [name, [build, options]] of Object.entries(SHOTS)) {
    const scene = build();
    const camera = new n.Camera(scene, { position: [0.7, 1.9, 2.6] }).lookAt([0, 0.7, -0.3]);
    const frame = new n.Framebuffer(333, 250);
    // A first frame is over before workers have started, so it alone would prove nothing about them.
    await n.render(scene, camera, frame, { ...options, threads });
    if (name === 'studio') await new Promise((resolve) => setTimeout(resolve, 100 * threads));
    await n.render(scene, camera, frame, { ...options, threads });
    hashes[name] = await hashOf(frame);
  }

  const scene = withLights(stillLife((parent) => [...mapped(parent), ...layered()]));
  const camera = new n.Camera(scene, { position: [0.7, 1.9, 2.6], aperture: 0.05, focusDistance: 3 });
  const frame = new n.Framebuffer(111, 83);
  await n.trace(scene, camera.lookAt([0, 0.7, -0.3]), frame, { samples: 6, skybox: true, threads });
  hashes.traced = await hashOf(frame);
  return hashes;
}
