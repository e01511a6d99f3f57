import { finite, nonNegative, orNull } from '../../checks.js';
import type { Clipping } from '../../frame/clip-planes.js';
import { Cache } from '../../runtime/cache.js';
import { clippingAttributes } from '../clipping.js';
import { checkFog, type Fog, type FogInput } from '../fog.js';
import { nodeOf, setting, slot } from '../graph/attributes.js';
import { copyGraph } from '../graph/copy.js';
import { declareAttributes, declareMistakes } from '../graph/schema.js';
import { Environment } from './environment.js';
import { NO_PARENT, type Node } from './node.js';
import { Object3D, type Object3DOptions } from './object-3d.js';

export interface SceneOptions extends Object3DOptions, Partial<Clipping> {
  environment?: Environment | null;
  environmentIntensity?: number;
  environmentRotation?: number;
  fog?: FogInput | null;
}

/**
 * A root: the only node made without a parent. One that is never drawn serves as a library of assets.
 *
 * @example
 * using scene = new Scene(); // or call scene.destroy(); a scene that is simply dropped is freed too
 * await loadModel(scene, 'chair.glb');
 */
export class Scene extends Object3D {
  /** The light from all around. Unset, it is a neutral studio. */
  declare environment: Environment | null;
  /** Multiplies that light, and an environment's own `intensity`. At 0, only lights and glowing surfaces are left. */
  declare environmentIntensity: number;
  /** Turns that light about +Y, in degrees, on top of an environment's own `rotation`. */
  declare environmentRotation: number;
  declare private tables: Cache | undefined;

  constructor(options?: SceneOptions) {
    super(NO_PARENT, options);
  }

  /** A scene's copy is a new root, so it takes no parent. */
  override copy(): this {
    this.assertAlive();
    return copyGraph(this, 'full');
  }

  override copyInstance(): this {
    this.assertAlive();
    return copyGraph(this, 'instance');
  }

  [Symbol.dispose](): void {
    this.destroy();
  }

  /** @internal What renderers have prepared from this scene. */
  get cache(): Cache {
    this.tables ??= new Cache();
    return this.tables;
  }

  /** @internal */
  override end(reason: string): void {
    super.end(reason);
    this.tables?.release();
  }
}

export interface Scene extends Clipping {
  get fog(): Fog | null;
  set fog(value: FogInput | null);
}

declareAttributes(Scene, 'Scene', {
  environment: slot(nodeOf<Node>('an Environment', Environment)),
  environmentIntensity: setting(1, nonNegative),
  environmentRotation: setting(0, finite),
  fog: setting(null, orNull(checkFog)),
  ...clippingAttributes(),
});
declareMistakes(Scene, { background: 'the background option of render or View' });
