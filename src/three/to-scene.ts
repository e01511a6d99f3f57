/** A three.js scene as one of ninua's own. */
import * as THREE from 'three';
import { Camera, Environment, Material, Mesh, NinuaError, type RectLight, Scene } from '../index.js';
import type { Output } from './context.js';
import { environmentOf, lookupMatrix } from './materials/environments.js';
import { turned } from './materials/panorama.js';
import { cameraSettings } from './mirror/camera.js';
import { Mirror } from './mirror/mirror.js';
import { findVisible } from './mirror/render-list.js';
import { NodeCache } from './node-cache.js';

export interface ToSceneOptions {
  /** Becomes the scene's one `Camera`, which `scene.find('camera')` gives. */
  camera?: THREE.Camera;
}

const OUTPUT: Output = {
  toneMapping: THREE.NoToneMapping,
  exposure: 1,
  srgb: true,
  captured: false,
  antialias: true,
  shadows: true,
  shadowType: THREE.PCFShadowMap,
  localClipping: true,
  pixelRatio: 1,
  height: 1,
  viewport: new THREE.Vector4(),
};

/** A glowing panel, which the path tracer lights the scene with. */
function addPanel(scene: Scene, { radiance, position, halfWidth, halfHeight }: RectLight): void {
  const [across, up] = [
    new THREE.Vector3(...halfWidth).multiplyScalar(-2),
    new THREE.Vector3(...halfHeight).multiplyScalar(2),
  ];
  const matrix = new THREE.Matrix4()
    .makeBasis(across, up, across.clone().cross(up).normalize())
    .setPosition(...position);
  const panel = new Mesh(scene, {
    positions: [-0.5, -0.5, 0, 0.5, -0.5, 0, 0.5, 0.5, 0, -0.5, 0.5, 0],
    indices: [0, 1, 2, 0, 2, 3],
    matrix: matrix.elements,
    castShadow: false,
  });
  panel.material = new Material(panel, { baseColor: [0, 0, 0], specular: 0, emissive: radiance });
}

async function turnedPixels(environment: Environment, matrix: THREE.Matrix3): Promise<Float32Array> {
  const { width, height } = environment;
  const source = environment.copy(new Scene());
  await source.ready;
  const pixels = source.read();
  source.destroy();
  return turned({ width, height, pixels }, matrix).pixels;
}

/** ninua turns an environment only about Y, so any other turn, and a cube's mirroring, goes into its pixels. */
function environmentFor(scene: Scene, source: THREE.Scene, resources: NodeCache): Environment | null {
  const { environment: texture, environmentRotation: rotation } = source;
  const environment = environmentOf(resources, texture);
  if (!environment || !texture) return null;
  const { width } = environment;
  const aboutY = rotation.x === 0 && rotation.z === 0 && !('isCubeTexture' in texture);
  const copy = aboutY
    ? Object.assign(environment.copy(scene), { rotation: THREE.MathUtils.radToDeg(rotation.y) })
    : new Environment(scene, {
        width,
        height: Math.ceil(width / 2),
        pixels: turnedPixels(environment, lookupMatrix(texture, rotation)),
      });
  return Object.assign(copy, { intensity: source.environmentIntensity });
}

/**
 * Copies what is visible of a three.js scene, or of any object, as it is now. The result can be path traced or given to
 * `renderModel`, and is drawn by ninua's conventions. With neither lights nor an environment, the studio lights it.
 *
 * @example
 * using traced = toScene(scene, { camera });
 * await trace(traced, traced.find('camera'), frame, { samples: 256 });
 */
export function toScene(root: THREE.Object3D, { camera }: ToSceneOptions = {}): Scene {
  if (!root?.isObject3D) throw new NinuaError('INVALID_ARGUMENT', 'toScene takes a three.js scene or object');
  root.updateMatrixWorld();
  const resources = new NodeCache(new Scene());
  const mirror = new Mirror(resources);
  try {
    const { scene } = mirror;
    resources.beginFrame();
    const { rectLights } = mirror.update(root, {
      camera: undefined,
      output: OUTPUT,
      clippingPlanes: [],
      sortObjects: false,
    });
    for (const light of rectLights) addPanel(scene, light);
    if ('isScene' in root) scene.environment = environmentFor(scene, root as THREE.Scene, resources);
    if (!scene.environment && findVisible(root, undefined).lights.length > 0)
      scene.environment = new Environment(scene, { width: 1, height: 1 });
    camera?.updateWorldMatrix(true, false);
    if (camera) Object.assign(new Camera(scene, { name: 'camera' }), cameraSettings(camera));
    return mirror.detach();
  } catch (error) {
    mirror.destroy();
    throw error;
  } finally {
    resources.sweep(0);
  }
}
