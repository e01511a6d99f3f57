/** A ninua scene that is kept like a three.js one. Each update costs one look at every object, and work for what changed. */
import * as THREE from 'three';
import { Camera, type RectLight, Scene, type WebGlSky } from '../../index.js';
import type { Context, Output } from '../context.js';
import { modeOf, primitiveCount } from '../geometry/primitives.js';
import { planesOf } from '../materials/draw-state.js';
import { colorOf } from '../materials/materials.js';
import { assignChanged, NodeCache, type Settings } from '../node-cache.js';
import { Revisions } from '../revisions.js';
import { about } from '../unsupported.js';
import { FlatBackground, skyOf } from './background.js';
import { cameraSettings } from './camera.js';
import { castsShadow, followLights } from './lights.js';
import { type Caches, place, type Tally } from './placement.js';
import { assignOrder, findVisible, itemsOf, type RenderItem } from './render-list.js';

/** What a frame drew, as in `renderer.info.render`. */
export type Counts = Record<'calls' | 'triangles' | 'lines' | 'points', number>;

export interface MirrorOptions {
  /** Undefined for `toScene`. */
  readonly camera: THREE.Camera | undefined;
  readonly output: Output;
  readonly clippingPlanes: readonly THREE.Plane[];
  readonly sortObjects: boolean;
  readonly counts?: Counts;
  /** Run the program's own, around each item. */
  readonly callbacks?: Record<'before' | 'after', (item: RenderItem) => void>;
}

/** What a frame needs beside the scene. */
export interface Mirrored {
  readonly rectLights: RectLight[];
  readonly sky: WebGlSky | undefined;
}

/** The density of three.js's exponential fog multiplies the depth before that is squared. */
function fogOf({ fog }: THREE.Scene): Settings<Scene>['fog'] {
  if (!fog) return null;
  const color = colorOf(fog.color);
  if ('density' in fog) return { color, density: Math.abs(fog.density) };
  return { color, near: fog.near, far: Math.max(fog.far, fog.near + 1e-6) };
}

export class Mirror {
  readonly scene = new Scene();
  /** It is outside the scene, so that moving it changes nothing there. */
  readonly camera: Camera;
  private readonly library = new Scene();
  private readonly caches: Caches = { prototypes: new NodeCache(this.library), nodes: new NodeCache(this.scene) };
  private readonly background = new FlatBackground();
  private readonly revisions = new Revisions();
  private settings: Settings<Scene> | undefined;

  constructor(private readonly resources: NodeCache) {
    this.camera = new Camera(this.library);
  }

  update(root: THREE.Object3D, options: MirrorOptions): Mirrored {
    const { caches, resources, revisions } = this;
    const { camera, output, counts, callbacks } = options;
    for (const cache of Object.values(caches)) cache.beginFrame();
    if (camera) this.follow(camera);
    const visible = findVisible(root, camera);
    const lights = [true, false].flatMap((wanted) =>
      visible.lights.filter((light) => castsShadow(light, output) === wanted),
    );
    const scene = 'isScene' in root ? (root as THREE.Scene) : new THREE.Scene();
    revisions.begin(scene, output);
    const context: Context = {
      resources,
      revisions,
      scene,
      camera: camera ?? new THREE.Camera(),
      lights,
      output,
      portable: !camera,
    };

    const flat = camera && this.background.drawableFor(context);
    if (flat) visible.drawables.unshift({ object: flat, groupOrder: -Number.MAX_VALUE });
    const items = itemsOf(visible, context);
    assignOrder(items, context.camera, options.sortObjects);
    const tally: Tally = ({ topology }, range, instances) => {
      if (counts) counts[modeOf(topology)] += primitiveCount(topology, range) * instances;
    };
    for (const item of items) {
      try {
        callbacks?.before(item);
        place(item, caches, context, tally);
        callbacks?.after(item);
      } catch (error) {
        throw about(item.object, error);
      }
    }
    if (counts) counts.calls += items.length;

    const rectLights = followLights(caches.nodes, context);
    const { environment = null, sky } = (camera && skyOf(context)) ?? {};
    // three.js's own planes never cut shadows.
    const settings = {
      environment,
      fog: fogOf(scene),
      clipPlanes: planesOf(options.clippingPlanes),
      clipShadows: !camera,
    };
    assignChanged(this.scene, settings, this.settings);
    this.settings = settings;
    caches.nodes.sweep(1);
    caches.prototypes.sweep(1);
    return { rectLights, sky };
  }

  private follow(camera: THREE.Camera): void {
    try {
      Object.assign(this.camera, cameraSettings(camera));
    } catch (error) {
      throw about(camera, error);
    }
  }

  /** Frees all but the scene, which the caller now owns. */
  detach(): Scene {
    this.library.destroy();
    return this.scene;
  }

  destroy(): void {
    for (const cache of Object.values(this.caches)) cache.sweep(0);
    this.detach().destroy();
  }
}
