/** The stand-in for three.js's `PMREMGenerator`. ninua blurs environments itself, so this only has to gather the light. */
import * as THREE from 'three';
import { Environment, type EnvironmentOptions, Framebuffer, render, Scene } from '../index.js';
import { backgroundOf, renderOptions } from './frame.js';
import { generated, lookupMatrix, panoramaOf } from './materials/environments.js';
import { blurred, fromCube, type Panorama, turned } from './materials/panorama.js';
import { Mirror } from './mirror/mirror.js';
import { NodeCache } from './node-cache.js';
import type { NinuaRenderer } from './renderer.js';
import { unsupported } from './unsupported.js';

/** What three.js gives as a render target. */
export interface PMREMTarget {
  /** For `scene.environment`, `scene.background` or a material's `envMap`. */
  readonly texture: THREE.Texture;
  dispose(): void;
}

/** Pictures hold bytes, so a scene is drawn at each of these, and every pixel is taken from the brightest that does not clip it. */
const EXPOSURES = [1, 2 ** -4, 2 ** -8, 2 ** -12];
/** Where each face of a cube looks, and the top of its picture, which OpenGL lays out mirrored. */
const FACES = [
  [1, 0, 0, 0, 1, 0],
  [-1, 0, 0, 0, 1, 0],
  [0, 1, 0, 0, 0, -1],
  [0, -1, 0, 0, 0, 1],
  [0, 0, 1, 0, 1, 0],
  [0, 0, -1, 0, 1, 0],
];

function targetOf(options: EnvironmentOptions): PMREMTarget {
  const texture = new THREE.Texture();
  Object.assign(texture, { name: 'PMREM', needsUpdate: true });
  generated.set(texture, new Environment(new Scene(), options));
  return { texture, dispose: () => texture.dispose() };
}

function mergeExposures(frames: readonly Framebuffer[]): Panorama {
  const { width, height } = frames[0];
  const linear = Array.from({ length: 256 }, (_, byte) => new THREE.Color(byte / 255, 0, 0).convertSRGBToLinear().r);
  const [bytes, pixels] = [frames.map((frame) => frame.pixels), new Float32Array(width * height * 3)];
  for (let at = 0; at < pixels.length; at++) {
    const [pixel, column] = [Math.floor(at / 3), Math.floor(at / 3) % width];
    const from = (pixel + width - 1 - 2 * column) * 4 + (at % 3);
    let step = 0;
    while (step < bytes.length - 1 && bytes[step][from] === 255) step++;
    pixels[at] = linear[bytes[step][from]] / EXPOSURES[step];
  }
  return { width, height, pixels };
}

/**
 * Makes environments, as three.js's class of the same name does.
 *
 * @example
 * scene.environment = new PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0.04).texture;
 */
export class PMREMGenerator {
  constructor(private readonly renderer: NinuaRenderer) {}

  fromEquirectangular(texture: THREE.Texture): PMREMTarget {
    const panorama = panoramaOf(texture) ?? unsupported('making an environment from a texture that has not loaded');
    return targetOf('isCubeTexture' in texture ? turned(panorama, lookupMatrix(texture, new THREE.Euler())) : panorama);
  }

  fromCubemap(texture: THREE.CubeTexture): PMREMTarget {
    return this.fromEquirectangular(texture);
  }

  /** Takes the scene as it is now, and returns at once. Frames that it lights wait for it. `sigma` blurs it, in radians. */
  fromScene(
    scene: THREE.Scene,
    sigma = 0,
    near = 0.1,
    far = 100,
    options: { size?: number; position?: THREE.Vector3 } = {},
  ): PMREMTarget {
    const { size = 256, position = new THREE.Vector3() } = options;
    const resources = new NodeCache(new Scene());
    const mirror = new Mirror(resources);
    const camera = new THREE.PerspectiveCamera(90, 1, near, far);
    const color =
      scene.background instanceof THREE.Color ? scene.background : this.renderer.getClearColor(new THREE.Color());
    scene.updateMatrixWorld();
    const drawFace = (face: number[], exposure: number): Promise<Framebuffer> => {
      camera.position.copy(position);
      camera.up.fromArray(face, 3);
      camera.lookAt(new THREE.Vector3().fromArray(face).add(position));
      camera.updateMatrixWorld();
      const viewport = new THREE.Vector4(0, 0, size, size);
      const capture = {
        toneMapping: THREE.LinearToneMapping,
        srgb: true,
        captured: true,
        antialias: false,
        pixelRatio: 1,
      };
      const output = { ...this.renderer.output(), ...capture, exposure, height: size, viewport };
      resources.beginFrame();
      const mirrored = mirror.update(scene, { camera, output, clippingPlanes: [], sortObjects: true });
      const [frame, background] = [
        new Framebuffer(size, size),
        backgroundOf(color.clone().multiplyScalar(exposure), 1, true),
      ];
      return render(mirror.scene, mirror.camera, frame, { ...renderOptions(output, mirrored), background }).then(
        () => frame,
      );
    };
    try {
      const faces = FACES.map((face) =>
        Promise.all(EXPOSURES.map((exposure) => drawFace(face, exposure))).then(mergeExposures),
      );
      const pixels = Promise.all(faces).then((all) => blurred(fromCube(all, 4 * size), sigma).pixels);
      return targetOf({ width: 4 * size, height: 2 * size, pixels });
    } finally {
      mirror.destroy();
      resources.sweep(0);
    }
  }

  /** There is nothing to compile or free. */
  compileEquirectangularShader(): void {}
  compileCubemapShader(): void {}
  dispose(): void {}
}
