import * as THREE from 'three';
import {
  at,
  ball,
  checks,
  cubeTexture,
  disc,
  floor,
  greyChecks,
  knot,
  painted,
  panorama,
  ripples,
  row,
  SRGB,
  stage,
  waves,
} from './stage.js';

const each = (Kind, ...settings) => settings.map((setting) => new Kind(setting));
const square = (size = 1.5) => new THREE.PlaneGeometry(size, size);
const backdrop = () =>
  at(new THREE.Mesh(new THREE.PlaneGeometry(5, 2), new THREE.MeshBasicMaterial({ map: checks() })), 0, 0, -1);

export function basicMaterial({ renderer }) {
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  stage(renderer).draw(
    row(
      ball(),
      each(
        THREE.MeshBasicMaterial,
        { color: 'coral' },
        { map: checks(), toneMapped: false },
        { color: 'white', aoMap: waves(), lightMap: checks(), lightMapIntensity: 3 },
      ),
    ),
  );
}

export function lambertMaterial({ renderer }) {
  stage(renderer).draw(
    row(
      knot(),
      each(
        THREE.MeshLambertMaterial,
        { color: 'coral' },
        { map: checks(), flatShading: true },
        { color: 'navy', emissive: 'lime', emissiveMap: waves(), emissiveIntensity: 0.5 },
      ),
    ),
  );
}

export function phongMaterial({ renderer }) {
  stage(renderer).draw(
    row(
      ball(0.8),
      each(
        THREE.MeshPhongMaterial,
        { color: 'teal' },
        { color: 'maroon', specular: 'white', shininess: 8, specularMap: greyChecks(0.2) },
        { map: checks(), specular: 0x886644, shininess: 120 },
      ),
    ),
  );
}

export function toonMaterial({ renderer }) {
  const gradientMap = Object.assign(new THREE.DataTexture(Uint8Array.of(40, 110, 180, 255), 4, 1, THREE.RedFormat), {
    needsUpdate: true,
  });
  stage(renderer).draw(
    row(knot(0.7), each(THREE.MeshToonMaterial, { color: 'coral' }, { color: 'skyblue', gradientMap }), 2.5),
  );
}

export function matcapNormalAndDepth({ renderer }) {
  const { camera, draw } = stage(renderer);
  Object.assign(camera, { near: 3.5, far: 7 }).updateProjectionMatrix();
  const matcap = painted((u, v) => [u * u, v, 1 - u * v], SRGB);
  draw(
    row(
      knot(0.4),
      [new THREE.MeshMatcapMaterial({ matcap }), new THREE.MeshNormalMaterial(), new THREE.MeshDepthMaterial()],
      1.6,
      0.8,
    ),
    row(knot(0.4), [new THREE.MeshMatcapMaterial(), new THREE.MeshNormalMaterial({ flatShading: true })], 1.6, -0.9),
  );
}

export function standardMaterial({ renderer }) {
  const rows = [0, 1].map((metalness) =>
    row(
      ball(0.55),
      [0.15, 0.4, 0.7, 1].map((roughness) => new THREE.MeshStandardMaterial({ color: 0xdd9944, metalness, roughness })),
      1.25,
      metalness * 1.4 - 0.7,
    ),
  );
  stage(renderer).draw(...rows);
}

export async function standardMaps({ renderer, corpus }) {
  const { scene, draw } = stage(renderer);
  scene.environment = await panorama(corpus, 'lightroom_14b.hdr');
  draw(
    row(
      ball(0.8),
      each(
        THREE.MeshStandardMaterial,
        { metalness: 1, metalnessMap: greyChecks(), roughnessMap: waves() },
        { aoMap: waves(), color: 'grey' },
        { color: 0x404040, lightMap: checks(), lightMapIntensity: 9 },
      ),
    ),
  );
}

export function normalMaps({ renderer }) {
  const withTangents = ball(0.6);
  withTangents.computeTangents();
  const settings = { color: 'tan', normalMap: ripples() };
  const materials = [
    new THREE.MeshStandardMaterial(settings),
    new THREE.MeshPhongMaterial({ ...settings, normalScale: new THREE.Vector2(0.6, -1.4) }),
    new THREE.MeshToonMaterial(settings),
  ];
  stage(renderer).draw(row(square(1.4), materials, 1.6, 0.8), row(withTangents, materials, 1.6, -0.8));
}

export function bumpAndDisplacement({ renderer }) {
  const displaced = { displacementMap: waves(), displacementScale: 0.25, displacementBias: -0.1, color: 'khaki' };
  stage(renderer).draw(
    row(
      ball(),
      each(THREE.MeshStandardMaterial, { bumpMap: waves(), bumpScale: 5, color: 'salmon' }, displaced, {
        ...displaced,
        flatShading: true,
      }),
    ),
  );
}

export async function physicalLayers({ renderer, corpus }) {
  const { scene, draw } = stage(renderer);
  scene.environment = await panorama(corpus, 'lightroom_14b.hdr');
  renderer.toneMapping = THREE.NeutralToneMapping;
  draw(
    row(
      ball(0.6),
      each(
        THREE.MeshPhysicalMaterial,
        { color: 'darkred', roughness: 0.6, clearcoat: 1, clearcoatRoughness: 0.1 },
        { color: 'navy', sheen: 1, sheenColor: 'violet', sheenRoughness: 0.5 },
        { color: 0x777777, metalness: 1, roughness: 0.2, iridescence: 1 },
      ),
      1.5,
      0.7,
    ),
    row(
      ball(0.6),
      each(
        THREE.MeshPhysicalMaterial,
        { color: 'peru', metalness: 1, roughness: 0.3, anisotropy: 0.8 },
        { color: 'black', roughness: 0.3, ior: 2.2, specularColor: 'lime' },
        { color: 'teal', roughness: 0.2, specularIntensity: 0.2 },
      ),
      1.5,
      -0.7,
    ),
  );
}

export function transmission({ renderer }) {
  const glass = { transmission: 1, roughness: 0 };
  stage(renderer).draw(
    backdrop(),
    row(
      ball(),
      each(
        THREE.MeshPhysicalMaterial,
        { ...glass, color: 'lightblue' },
        { ...glass, thickness: 0.6 },
        { ...glass, roughness: 0.3, thickness: 0.5, attenuationColor: 'orange', attenuationDistance: 1 },
      ),
    ),
  );
}

export function textureTransforms({ renderer }) {
  const maps = [{}, { wrapS: THREE.MirroredRepeatWrapping, wrapT: THREE.ClampToEdgeWrapping }, { rotation: 0.5 }].map(
    (settings) => checks({ ...SRGB, ...settings }),
  );
  for (const map of maps.slice(1))
    for (const [name, value] of Object.entries({ repeat: [1.7, 0.8], offset: [0.2, 0.4], center: [0.5, 0.5] }))
      map[name].set(...value);
  const others = [
    checks({ ...SRGB, flipY: true }),
    checks({}),
    painted((u, v) => [u, v, 0], { magFilter: THREE.NearestFilter, channel: 1 }, 4),
  ];
  const geometry = square();
  geometry.setAttribute('uv1', new THREE.Float32BufferAttribute([0, 0, 0, 1, 1, 0, 1, 1], 2));
  stage(renderer, { eye: [0, 0, 5] }).draw(
    ...[maps, others].map((list, index) =>
      row(
        geometry,
        list.map((map) => new THREE.MeshBasicMaterial({ map })),
        1.7,
        0.85 - index * 1.7,
      ),
    ),
  );
}

export async function loadedTexture({ renderer, corpus }) {
  const map = await new THREE.TextureLoader().loadAsync(`${corpus}/gltf/Box With Spaces/glTF Logo With Spaces.png`);
  map.colorSpace = THREE.SRGBColorSpace;
  const cube = new THREE.Mesh(new THREE.BoxGeometry(2.2, 2.2, 2.2), new THREE.MeshLambertMaterial({ map }));
  cube.rotation.y = 0.5;
  stage(renderer).draw(cube);
}

export function sides({ renderer }) {
  const open = new THREE.SphereGeometry(0.6, 32, 16, 2, 4.5);
  const of = (Kind, more) =>
    [THREE.FrontSide, THREE.BackSide, THREE.DoubleSide].map((side) => new Kind({ side, ...more }));
  stage(renderer).draw(
    row(open, of(THREE.MeshStandardMaterial, { color: 'coral' }), 1.6, 0.7),
    row(open, of(THREE.MeshNormalMaterial), 1.6, -0.7),
  );
}

export function transparency({ renderer }) {
  const glassy = { transparent: true, opacity: 0.5 };
  const meshes = row(
    new THREE.BoxGeometry(1.5, 1.5, 1.5),
    each(
      THREE.MeshStandardMaterial,
      { ...glassy, color: 'red' },
      { ...glassy, color: 'lime', side: THREE.DoubleSide },
      { ...glassy, color: 'blue', depthWrite: false },
      { color: 'grey', opacity: 0.2 },
    ),
    1.1,
  );
  for (const [index, mesh] of meshes.entries()) mesh.position.z = (index % 2) * 0.5 - index * 0.1;
  stage(renderer).draw(backdrop(), meshes);
}

export function alphaTestAndAlphaMap({ renderer }) {
  stage(renderer).draw(
    backdrop(),
    row(
      square(),
      each(
        THREE.MeshLambertMaterial,
        { map: disc(), alphaTest: 0.5 },
        { alphaMap: checks({}), transparent: true, color: 'red' },
        { alphaMap: waves(), alphaTest: 0.4, transparent: true, color: 'blue' },
      ),
    ),
  );
}

export function blendingModes({ renderer }) {
  const custom = {
    blending: THREE.CustomBlending,
    blendEquation: THREE.ReverseSubtractEquation,
    blendSrc: THREE.SrcAlphaFactor,
    blendDst: THREE.OneFactor,
    blendEquationAlpha: THREE.MaxEquation,
  };
  const modes = [
    { blending: THREE.AdditiveBlending },
    { blending: THREE.SubtractiveBlending, premultipliedAlpha: true },
    { blending: THREE.MultiplyBlending, premultipliedAlpha: true },
    custom,
    { blending: THREE.NoBlending, opacity: 1, map: null },
  ];
  const materials = modes.map(
    (mode) => new THREE.MeshBasicMaterial({ color: 0xcc8844, map: disc(), opacity: 0.8, transparent: true, ...mode }),
  );
  stage(renderer).draw(backdrop(), row(new THREE.PlaneGeometry(0.95, 3), materials, 1));
}

export function depthAndRenderOrder({ renderer }) {
  const lambert = (color, more) => new THREE.MeshLambertMaterial({ color, ...more });
  const wall = new THREE.Mesh(new THREE.BoxGeometry(4.5, 1, 0.2), lambert('grey'));
  const balls = row(ball(), [
    lambert('red', { depthTest: false }),
    lambert('lime', { depthWrite: false }),
    lambert('blue', { depthFunc: THREE.GreaterDepth }),
  ]);
  for (const [index, mesh] of balls.entries())
    Object.assign(mesh, { renderOrder: [1, -1, 2][index] }).position.z = [-1, 1, -1][index];
  stage(renderer).draw(wall, balls);
}

export function invisibleOccluder({ renderer }) {
  const occluder = at(new THREE.Mesh(ball(0.6), new THREE.MeshBasicMaterial({ colorWrite: false })), 0.3, 0.3, 1.5);
  occluder.renderOrder = -1;
  stage(renderer).draw(occluder, new THREE.Mesh(knot(1), new THREE.MeshStandardMaterial({ color: 'orange' })));
}

export function polygonOffset({ renderer }) {
  const decals = [-1, 1].map((sign) => {
    const decal = floor(
      new THREE.MeshBasicMaterial({
        color: 'red',
        polygonOffset: true,
        polygonOffsetFactor: sign * 2,
        polygonOffsetUnits: sign * 2,
      }),
      2,
    );
    decal.position.x = sign * 1.2;
    return decal;
  });
  stage(renderer, { eye: [0, 3, 4] }).draw(decals, floor());
}

export function wireframe({ renderer }) {
  stage(renderer).draw(
    row(
      new THREE.IcosahedronGeometry(0.8, 1),
      [THREE.MeshBasicMaterial, THREE.MeshStandardMaterial, THREE.MeshNormalMaterial].map(
        (Kind) => new Kind({ wireframe: true }),
      ),
    ),
  );
}

export function clippingPlanes({ renderer }) {
  renderer.clippingPlanes = [new THREE.Plane(new THREE.Vector3(0, -1, 0), 0.5)];
  renderer.localClippingEnabled = true;
  const cut = (x, more) => ({
    color: 'gold',
    side: THREE.DoubleSide,
    clippingPlanes: [new THREE.Plane(new THREE.Vector3(-1, 0, 0), x), new THREE.Plane(new THREE.Vector3(0, 0, -1), 0)],
    ...more,
  });
  stage(renderer).draw(
    row(ball(1.1), each(THREE.MeshPhongMaterial, cut(-1.2), cut(1.2, { clipIntersection: true })), 2.4),
  );
}

export function reflectionAndRefraction({ renderer }) {
  const [envMap, refracting] = [cubeTexture(), Object.assign(cubeTexture(), { mapping: THREE.CubeRefractionMapping })];
  stage(renderer).draw(
    row(ball(0.8), [
      new THREE.MeshBasicMaterial({ envMap }),
      new THREE.MeshPhongMaterial({ envMap, color: 'red', combine: THREE.MixOperation, reflectivity: 0.4 }),
      new THREE.MeshLambertMaterial({ envMap: refracting, refractionRatio: 0.8 }),
    ]),
  );
}

export function overrideMaterial({ renderer }) {
  const { scene, draw } = stage(renderer);
  scene.overrideMaterial = new THREE.MeshNormalMaterial();
  draw(floor(), new THREE.Mesh(knot(), new THREE.MeshStandardMaterial()));
}

export function anisotropicFloor({ renderer }) {
  const map = checks({ ...SRGB, anisotropy: renderer.capabilities.getMaxAnisotropy() });
  map.repeat.set(12, 12);
  stage(renderer, { eye: [0, -0.3, 5] }).draw(floor(new THREE.MeshBasicMaterial({ map }), 60));
}

export function vertexColoursThatAreMissing({ renderer }) {
  const kinds = [THREE.MeshBasicMaterial, THREE.MeshStandardMaterial, THREE.MeshToonMaterial];
  stage(renderer, { background: 'silver' }).draw(
    row(
      ball(),
      kinds.map((Kind) => new Kind({ vertexColors: true })),
    ),
  );
}
