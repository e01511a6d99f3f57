/** The stand-in for three.js's `WebGLRenderer`. */
import * as THREE from 'three';
import { type EncodeOptions, Framebuffer, type ImageFormat, type RenderOptions, render, Scene } from '../index.js';
import { startLoop } from './canvas.js';
import type { Output } from './context.js';
import { intersection, isEmpty } from './drawing-buffer.js';
import { backgroundOf, checkArguments, checkShaderChunks, isSrgb, renderOptions } from './frame.js';
import { Mirror } from './mirror/mirror.js';
import type { RenderItem } from './mirror/render-list.js';
import { NodeCache } from './node-cache.js';
import { type NinuaRendererParameters, RendererState } from './renderer-state.js';
import { unsupported } from './unsupported.js';

/**
 * What was not disposed of is freed when this many frames have not drawn it. That spares what is hidden for a moment. The
 * number grows for a program that draws many scenes in turn.
 */
const [FEWEST_FRAMES_KEPT, MOST_FRAMES_KEPT] = [16, 1024];

/**
 * Draws three.js scenes on the CPU, with the members of `WebGLRenderer` that ordinary programs use.
 *
 * @example
 * const renderer = new NinuaRenderer({ antialias: true });
 * renderer.setSize(800, 600);
 * renderer.render(scene, camera);
 * await writeFile('out.png', await renderer.encode('png'));
 */
export class NinuaRenderer extends RendererState {
  readonly isNinuaRenderer = true;
  readonly coordinateSystem: THREE.CoordinateSystem = THREE.WebGLCoordinateSystem;
  toneMapping: THREE.ToneMapping = THREE.NoToneMapping;
  toneMappingExposure = 1;
  sortObjects = true;
  clippingPlanes: THREE.Plane[] = [];
  localClippingEnabled = false;
  /** Shadows are drawn afresh for each frame, whatever `autoUpdate` says. */
  readonly shadowMap = {
    enabled: false,
    autoUpdate: true,
    needsUpdate: false,
    type: THREE.PCFShadowMap as THREE.ShadowMapType,
  };
  /** The counts include objects outside the view, and leave out shadows. */
  readonly info = {
    autoReset: true,
    render: { frame: 0, calls: 0, triangles: 0, lines: 0, points: 0 },
    memory: {} as { readonly geometries: number; readonly textures: number },
    reset: (): void => void Object.assign(this.info.render, { calls: 0, triangles: 0, lines: 0, points: 0 }),
  };
  readonly capabilities = {
    isWebGL2: true,
    precision: 'highp',
    maxTextureSize: 16384,
    maxSamples: 4,
    getMaxAnisotropy: (): number => 16,
  };
  /** Shaders are always checked. */
  readonly debug = { checkShaderErrors: true };
  readonly renderLists = { dispose(): void {} };
  readonly xr = { enabled: false, isPresenting: false };
  private readonly resources = new NodeCache(new Scene());
  private readonly lastDrawn = new WeakMap<THREE.Object3D, number>();
  private framesKept = FEWEST_FRAMES_KEPT;
  private stopLoop: (() => void) | undefined;

  constructor(private readonly parameters: NinuaRendererParameters = {}) {
    super(parameters);
    if (parameters.context) unsupported('drawing with a WebGL context');
    const { outputBufferType = THREE.UnsignedByteType } = parameters;
    if (outputBufferType !== THREE.UnsignedByteType) unsupported('outputBufferType');
    const counter = (flag: string): PropertyDescriptor => ({
      enumerable: true,
      get: () => this.resources.count((owner) => flag in owner),
    });
    Object.defineProperties(this.info.memory, {
      geometries: counter('isBufferGeometry'),
      textures: counter('isTexture'),
    });
  }

  /**
   * Takes the scene as it is now, and draws it in the background. The promise need not be awaited. It throws at once
   * for what is not supported, and rejects for a mistake in a shader.
   */
  render(scene: THREE.Object3D, camera: THREE.Camera): Promise<void> {
    checkArguments(scene, camera);
    checkShaderChunks();
    if (scene.matrixWorldAutoUpdate) scene.updateMatrixWorld();
    if (!camera.parent && camera.matrixWorldAutoUpdate) camera.updateMatrixWorld();
    const hooks = 'isScene' in scene ? (scene as unknown as Record<string, (...values: unknown[]) => void>) : undefined;
    hooks?.onBeforeRender(this, scene, camera, null);
    this.info.render.frame++;
    if (this.info.autoReset) this.info.reset();
    const drawn = this.draw(scene, camera);
    hooks?.onAfterRender(this, scene, camera);
    return drawn;
  }

  private draw(scene: THREE.Object3D, camera: THREE.Camera): Promise<void> {
    const output = this.output();
    const { viewport } = output;
    const writable = this.writableArea();
    const area = intersection(writable, viewport);
    // A colour as the background always clears.
    const { background } = scene as Partial<THREE.Scene>;
    const own = background && 'isColor' in background ? background : undefined;
    const [color, alpha] = own ? [own, 1] : [this.getClearColor(new THREE.Color()), this.getClearAlpha()];
    const [clear, clearDepth] = [this.autoClearColor, this.autoClearDepth].map(
      (wanted) => wanted && (this.autoClear || Boolean(own)),
    );
    if (clearDepth) this.depths.clear(writable);
    if (clear && !area.equals(writable)) this.fill(color, alpha);
    if (isEmpty(area)) return Promise.resolve();

    const depths = this.depths.begin(viewport, area, clearDepth, !this.autoClear);
    const { mirror, options } = this.take(scene, camera, output);
    const start = (frame: Framebuffer, more: RenderOptions, kept = depths): Promise<unknown> =>
      render(mirror.scene, mirror.camera, frame, { ...options, ...more, webgl: { ...options.webgl, depths: kept } });
    if (!depths) {
      this.depths.end((kept) => {
        this.buffer.draw(viewport, new THREE.Vector4(), false, (frame, after, signal) =>
          start(frame, { after, signal }, kept),
        );
      });
    }
    return this.buffer.draw(viewport, area, clear && clearDepth, (frame, after, signal) =>
      start(frame, { after, signal, clear, background: backgroundOf(color, alpha, output.srgb) }),
    );
  }

  /** Brings the scene's mirror up to date, and frees what has fallen out of use. */
  private take(
    scene: THREE.Object3D,
    camera: THREE.Camera,
    output: Output,
  ): { mirror: Mirror; options: RenderOptions } {
    const { resources, clippingPlanes, sortObjects, info } = this;
    const frame = resources.beginFrame();
    const gap = frame - (this.lastDrawn.get(scene) ?? frame);
    this.lastDrawn.set(scene, frame);
    this.framesKept = THREE.MathUtils.clamp(
      Math.max(2 * gap, this.framesKept - 1),
      FEWEST_FRAMES_KEPT,
      MOST_FRAMES_KEPT,
    );
    const [renderer, root] = [this as never, scene as THREE.Scene];
    const callbacks = {
      before({ object, geometry, material, group }: RenderItem): void {
        // A batched mesh's own only culls and sorts for the GPU.
        if (!('isBatchedMesh' in object))
          object.onBeforeRender(renderer, root, camera, geometry, material, group as never);
        material.onBeforeRender(renderer, root, camera, geometry, object, group as never);
      },
      after({ object, geometry, material, group }: RenderItem): void {
        object.onAfterRender(renderer, root, camera, geometry, material, group as never);
      },
    };
    const mirror = resources.versioned(scene, 'mirror', 0, (old?: Mirror) => old ?? new Mirror(resources));
    const mirrored = mirror.update(scene, {
      camera,
      output,
      clippingPlanes,
      sortObjects,
      counts: info.render,
      callbacks,
    });
    resources.sweep(this.framesKept);
    return { mirror, options: { ...renderOptions(output, mirrored), threads: this.parameters.threads } };
  }

  /** @internal */
  output(): Output {
    return {
      toneMapping: this.toneMapping,
      exposure: this.toneMappingExposure,
      srgb: isSrgb(this.outputColorSpace),
      captured: false,
      antialias: Boolean(this.parameters.antialias),
      shadows: this.shadowMap.enabled,
      shadowType: this.shadowMap.type,
      localClipping: this.localClippingEnabled,
      pixelRatio: this.getPixelRatio(),
      height: this.getSize(new THREE.Vector2()).y,
      viewport: this.getCurrentViewport(new THREE.Vector4()),
    };
  }

  /** The picture as an image file, once the frames asked for so far are drawn. It rejects if one of them failed. */
  encode(format: ImageFormat | 'jpg' = 'png', options?: EncodeOptions): Promise<Uint8Array<ArrayBuffer>> {
    return this.buffer.read((frame) => frame.encode(format, options));
  }

  /** Like `encode`, for a copy of the pixels themselves. */
  readPixels(): Promise<Framebuffer> {
    return this.buffer.read(({ width, height, pixels }) => {
      const copy = new Framebuffer(width, height);
      copy.pixels.set(pixels);
      return copy;
    });
  }

  /** The next call waits until the last one's frames are drawn. Null stops the loop, and lets a Node process end. */
  setAnimationLoop(callback: ((time: number) => void) | null): void {
    this.stopLoop?.();
    this.stopLoop = callback ? startLoop(callback, () => this.buffer.idle) : undefined;
  }

  /** Kernels are compiled by the first frame that needs them, so this does nothing. */
  compile(_scene: THREE.Object3D, _camera: THREE.Camera, _targetScene?: THREE.Scene | null): Set<THREE.Material> {
    return new Set();
  }

  async compileAsync(
    scene: THREE.Object3D,
    _camera: THREE.Camera,
    _targetScene?: THREE.Scene | null,
  ): Promise<THREE.Object3D> {
    return scene;
  }

  /** Textures are read by the first frame that needs them, so this does nothing. */
  initTexture(_texture: THREE.Texture): void {}

  /** Frees all memory but the picture's. Frames that were asked for are still drawn. */
  dispose(): void {
    this.setAnimationLoop(null);
    this.depths.clear(this.buffer.bounds);
    this.resources.sweep(0);
  }
}
