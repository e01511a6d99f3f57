import { located } from '../errors.js';
import { nameOf, type Source } from '../formats/files/source.js';
import { type LoadOptions, loadModel } from '../formats/load-model.js';
import type { Model } from '../formats/model.js';
import type { Bounds } from '../math/bounds.js';
import { countGeometry } from '../prepare/geometry-counts.js';
import { Light } from '../scene/nodes/lights/light.js';
import { BaseMaterial } from '../scene/nodes/materials/base-material.js';
import { Image } from '../scene/nodes/materials/image.js';
import { Scene } from '../scene/nodes/scene.js';
import type { Measures } from './measures/measure-model.js';

/** What a model holds. Counts of geometry take in every instance. */
export interface ModelInfo extends Measures {
  format: string;
  triangles: number;
  lines: number;
  points: number;
  vertices: number;
  meshes: number;
  splats: number;
  materials: number;
  images: number;
  lights: number;
  /** Names, in the order of their indices. A camera that is not in the loaded scene is null. */
  scenes: string[];
  cameras: (string | null)[];
  /** Each with the seconds that it plays for. */
  animations: { name: string; duration: number }[];
  variants: string[];
  extensions: string[];
  /** In the scene's axes and metres; null if there are no vertices. */
  bounds: Bounds | null;
  warnings: string[];
}

function describeModel(model: Model): Omit<ModelInfo, keyof Measures> {
  const nodes = model.findAll(() => true);
  const [materials, images, lights] = [BaseMaterial, Image, Light].map(
    (type) => nodes.filter((node) => node instanceof type).length,
  );
  return {
    format: model.format,
    ...countGeometry(model),
    materials,
    images,
    lights,
    scenes: [...model.scenes],
    cameras: model.cameras.map((camera) => camera && (camera.name || camera.parents[0].name)),
    animations: model.animations.map(({ name, playingTime }) => ({ name, duration: playingTime })),
    variants: [...model.variants],
    extensions: [...model.extensions],
    bounds: model.worldBounds(),
    warnings: [...model.warnings],
  };
}

/**
 * Loads a model, describes it and frees it.
 *
 * @example
 * const { triangles, bounds } = await inspectModel('helmet.glb');
 */
export async function inspectModel(source: Source, options: LoadOptions = {}): Promise<ModelInfo> {
  const scene = new Scene();
  try {
    const model = await loadModel(scene, source, options);
    try {
      const { measureModel } = await import('./measures/measure-model.js');
      return { ...measureModel(model), ...describeModel(model) };
    } catch (error) {
      throw located(error, nameOf(source));
    }
  } finally {
    scene.destroy();
  }
}
