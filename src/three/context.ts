/** What the translation of one object needs to know of the rest of the frame. */
import type { Camera, Light, Scene, ShadowMapType, ToneMapping, Vector4 } from 'three';
import type { NodeCache } from './node-cache.js';
import type { Revisions } from './revisions.js';

/** The settings of the renderer, as they apply to one frame. */
export interface Output {
  readonly toneMapping: ToneMapping;
  readonly exposure: number;
  readonly srgb: boolean;
  /** For light that is captured into an environment: every material is exposed, and none is tone mapped. */
  readonly captured: boolean;
  readonly antialias: boolean;
  readonly shadows: boolean;
  readonly shadowType: ShadowMapType;
  readonly localClipping: boolean;
  readonly pixelRatio: number;
  /** The canvas's, in CSS pixels. */
  readonly height: number;
  /** In device pixels, from the bottom left. */
  readonly viewport: Vector4;
}

export interface Context {
  /** Holds what any scene may use: arrays, images, textures and materials. */
  readonly resources: NodeCache;
  readonly revisions: Revisions;
  /** A root that is not a `Scene` has an empty one's settings. */
  readonly scene: Scene;
  readonly camera: Camera;
  /** Those that cast shadows come first. */
  readonly lights: readonly Light[];
  readonly output: Output;
  /** True for `toScene`, whose result must suit every ninua renderer and any camera. */
  readonly portable: boolean;
}
