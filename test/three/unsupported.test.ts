import { NinuaRenderer, PMREMGenerator } from 'ninua/three';
import * as THREE from 'three';
import { Lensflare, LensflareElement } from 'three/addons/objects/Lensflare.js';
import { Reflector } from 'three/addons/objects/Reflector.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { MeshStandardNodeMaterial } from 'three/webgpu';
import { expect, it, onTestFinished } from 'vitest';
import { RED, setUp, square, texel } from './support.js';

const { assign } = Object;
const refusal = (...parts) =>
  expect.objectContaining({ code: 'UNSUPPORTED', message: expect.stringMatching(parts.join('.*')) });
const ready = (texture, settings = {}) => assign(texture, { needsUpdate: true }, settings);
const standard = (settings) => new THREE.MeshStandardMaterial(settings);
const mapped = (texture, settings?) => standard({ map: ready(texture, settings) });
const white = () => texel(255, 255, 255, 255);

const MATERIALS = {
  onBeforeCompile: () => assign(standard({}), { onBeforeCompile() {} }),
  'node material': () => new MeshStandardNodeMaterial(),
  stencil: () => standard({ stencilWrite: true }),
  alphaHash: () => standard({ alphaHash: true }),
  depthFunc: () => standard({ depthFunc: THREE.EqualDepth }),
  'blend factor': () => standard({ blending: THREE.CustomBlending, blendSrc: THREE.ConstantColorFactor }),
  'object-space normal map': () => standard({ normalMap: white(), normalMapType: THREE.ObjectSpaceNormalMap }),
  diffuseRoughness: () => new THREE.MeshPhysicalMaterial({ diffuseRoughness: 1 }),
  retroreflectivity: () => new THREE.MeshPhysicalMaterial({ retroreflectivity: 1 }),
  MeshDistanceMaterial: () => new THREE.MeshDistanceMaterial(),
  uniformsGroups: () => new THREE.ShaderMaterial({ uniformsGroups: [new THREE.UniformsGroup()] }),
  '#include <absent>': () => new THREE.ShaderMaterial({ vertexShader: '#include <absent>' }),
  'compressed texture': () => mapped(new THREE.CompressedTexture([], 4, 4)),
  '3D texture': () => mapped(new THREE.Data3DTexture()),
  'texture array': () => mapped(new THREE.DataArrayTexture()),
  'depth texture': () => mapped(new THREE.DepthTexture(1, 1)),
  FramebufferTexture: () => mapped(new THREE.FramebufferTexture(1, 1)),
  "render target's texture": () => mapped(new THREE.WebGLRenderTarget().texture),
  'cube texture as a flat map': () => mapped(new THREE.CubeTexture()),
  'mipmaps of its own': () => mapped(white(), { mipmaps: [{}, {}] }),
  'UV channel 2': () => mapped(white(), { channel: 2 }),
  'data texture of format': () => mapped(white(), { format: THREE.RGBAIntegerFormat }),
  'neither pixel data nor a canvas': () => mapped(new THREE.Texture({ width: 1, height: 1 })),
  'outside 0 to 1': () => mapped(new THREE.DataTexture(Float32Array.of(2, 0, 0, 1)), { type: THREE.FloatType }),
  'UV mapping': () => standard({ envMap: white() }),
};

it.each(Object.entries(MATERIALS))('names the mesh and the feature (%s), and then draws on', async (feature, make) => {
  const { renderer, scene, camera, colorAt } = setUp();
  const mesh = assign(square({ color: 'red' }), { name: 'door' });
  const { material } = mesh;
  scene.add(assign(mesh, { material: make() }));
  expect(() => renderer.render(scene, camera)).toThrow(refusal('Mesh "door"', feature));
  mesh.material = material;
  expect(await colorAt()).toEqual(RED);
});

const withGeometry = (geometry) => assign(square(), { geometry });
const morphed = (name) =>
  assign(new THREE.PlaneGeometry(), { morphAttributes: { [name]: [square().geometry.attributes.position] } });

const OBJECTS = {
  'kind of light': () => new THREE.LightProbe(),
  "spot light's map": () => assign(new THREE.SpotLight(), { map: white() }),
  'negative intensity': () => new THREE.PointLight('white', -1),
  'morphing vertex colours': () => withGeometry(morphed('color')),
  'InstancedBufferGeometry without': () =>
    withGeometry(assign(new THREE.InstancedBufferGeometry().copy(new THREE.PlaneGeometry()), { instanceCount: 1 })),
  'morph targets on instances': () => new THREE.InstancedMesh(morphed('position'), new THREE.ShaderMaterial(), 1),
  'no positions': () => withGeometry(new THREE.PlaneGeometry().deleteAttribute('position')),
  GLBufferAttribute: () =>
    withGeometry(new THREE.PlaneGeometry().setAttribute('uv', new THREE.GLBufferAttribute({}, 0, 2, 4, 4))),
  'sprite with a shader': () => new THREE.Sprite(new THREE.ShaderMaterial()),
  'custom depth': () => assign(square(), { castShadow: true, customDepthMaterial: new THREE.MeshDepthMaterial() }),
  'render target': () => new Reflector(new THREE.PlaneGeometry()),
};

it.each(Object.entries(OBJECTS))('names the object and the feature (%s)', (feature, make) => {
  const { renderer, scene, camera } = setUp();
  renderer.shadowMap.enabled = true;
  scene.add(assign(make(), { name: 'thing' }));
  expect(() => renderer.render(scene, camera)).toThrow(refusal('"thing"', feature));
});

/** Changes one of three.js's globals until the test ends. */
function patch(object, name, value) {
  const old = object[name];
  onTestFinished(() => void assign(object, { [name]: old }));
  object[name] = value;
}

const PROGRAMS = {
  EffectComposer({ renderer, scene, camera }) {
    const composer = new EffectComposer(renderer);
    for (const _ of [0, 1]) composer.addPass(new RenderPass(scene, camera));
    composer.render();
  },
  CubeCamera: ({ renderer, scene }) =>
    new THREE.CubeCamera(1, 9, new THREE.WebGLCubeRenderTarget()).update(renderer, scene),
  "PMREMGenerator of 'ninua/three'": ({ renderer, scene }) => new THREE.PMREMGenerator(renderer).fromScene(scene),
  'has not loaded': ({ renderer }) => new PMREMGenerator(renderer).fromEquirectangular(new THREE.Texture()),
  copyFramebufferToTexture({ scene }) {
    const flare = new Lensflare();
    flare.addElement(new LensflareElement(white()));
    scene.add(flare);
  },
  setTransparentSort: ({ renderer }) => renderer.setTransparentSort(() => 0),
  getContext: ({ renderer }) => renderer.getContext(),
  toDataURL: ({ renderer }) => renderer.domElement.toDataURL(),
  'WebGL context': () => new NinuaRenderer({ context: {} }),
  outputBufferType: () => new NinuaRenderer({ outputBufferType: THREE.HalfFloatType }),
  CustomToneMapping: ({ renderer }) => assign(renderer, { toneMapping: THREE.CustomToneMapping }),
  outputColorSpace: ({ renderer }) => assign(renderer, { outputColorSpace: 'display-p3' }),
  'working colour space': () => patch(THREE.ColorManagement, 'workingColorSpace', THREE.SRGBColorSpace),
  'without ColorManagement': () => patch(THREE.ColorManagement, 'enabled', false),
  'ShaderChunk.fog_fragment': () => patch(THREE.ShaderChunk, 'fog_fragment', ''),
  ArrayCamera: ({ renderer, scene }) => renderer.render(scene, new THREE.ArrayCamera()),
  oblique: ({ camera }) => assign(camera.projectionMatrix.elements, { 2: 0.5 }),
  mirrors: ({ camera }) => assign(camera, { top: -1, bottom: 1 }).updateProjectionMatrix(),
  'more than 8 shadows'({ renderer, scene }) {
    renderer.shadowMap.enabled = true;
    scene.add(assign(square(), { material: new THREE.MeshToonMaterial() }));
    for (let count = 0; count < 9; count++) scene.add(assign(new THREE.SpotLight(), { castShadow: true }));
  },
  "another viewport's depths"({ renderer, scene, camera }) {
    renderer.render(scene, camera);
    assign(renderer, { autoClear: false }).setViewport(0, 0, 8, 8);
  },
};

it.each(Object.entries(PROGRAMS))('refuses a program that needs more (%s)', (feature, program) => {
  const stage = setUp();
  expect(() => {
    program(stage);
    stage.renderer.render(stage.scene, stage.camera);
  }).toThrow(refusal(feature));
});

it('rejects the frame and its picture for a mistake in a shader', async () => {
  const { renderer, scene, camera } = setUp();
  const material = new THREE.ShaderMaterial({ name: 'glow', fragmentShader: 'void main() { gl_FragColor = absent; }' });
  const results = [renderer.render(scene.add(assign(square(), { material })), camera), renderer.encode()];
  await Promise.all(results.map((result) => expect(result).rejects.toThrow(/glow.*absent/s)));
});

it('says what is wrong with its arguments', () => {
  const { renderer, scene, camera } = setUp();
  expect(() => renderer.render(camera, scene)).toThrow(/scene, and then a camera/);
  expect(() => renderer.render(scene, new THREE.PerspectiveCamera(45, NaN))).toThrow(/PerspectiveCamera.*aspect/);
  scene.add(square({ map: ready(new THREE.DataTexture(new Uint8Array(12), 2, 2)) }));
  expect(() => renderer.render(scene, camera)).toThrow(/2x2 has only 12 numbers/);
});
