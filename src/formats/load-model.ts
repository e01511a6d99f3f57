import { Clip } from '../animation/clip.js';
import { Budget } from '../budget.js';
import { checkOptions } from '../checks.js';
import { checksOf } from '../frame/option-table.js';
import { centerOf, sizeOf } from '../math/bounds.js';
import { scale, type Vector3, vector3 } from '../math/vector.js';
import { threadCount } from '../runtime/pool.js';
import { Camera } from '../scene/nodes/camera.js';
import { Group } from '../scene/nodes/group.js';
import type { Node } from '../scene/nodes/node.js';
import { choose } from './choice.js';
import type { Access } from './files/location.js';
import { explainMissing } from './files/side-files.js';
import { fileNameOf, openSource, type Source } from './files/source.js';
import { type FileSpace, packingOf, readUnpacked, type SignedAxis } from './formats.js';
import type { LoadContext } from './load-context.js';
import { checkpointFor, HOOK_CHECKS, type Hooks, type JobHooks, loadInto } from './loading.js';
import { Model, type Placement } from './model.js';
import { MODEL_OPTIONS, type ModelOptions } from './model-options.js';
import { checkPrimitives } from './primitive-count.js';
import { rescaleSettings } from './rescale.js';

export interface LoadOptions extends ModelOptions, Hooks {}

/** More than anyone reads. A file with a fault on every line must not fill memory with warnings. */
const MOST_WARNINGS = 100;

/** The turn that makes each axis +Y. */
export const UPRIGHT: Record<SignedAxis, Vector3> = {
  x: [0, 0, 90],
  y: [0, 0, 0],
  z: [-90, 0, 0],
  '-x': [0, 0, -90],
  '-y': [180, 0, 0],
  '-z': [90, 0, 0],
};

/** Places the contents, so that the model's own transform is left to the user. */
export function place(contents: Group, space: FileSpace, { up, center, normalize }: ModelOptions): Placement {
  contents.rotation = UPRIGHT[up ?? space.up];
  contents.scale = space.metresPerUnit ?? 1;
  const bounds = center || normalize ? contents.bounds : null;
  const factor = (normalize && bounds && 1 / Math.max(...sizeOf(bounds))) || 1;
  if (factor !== 1 && Number.isFinite(factor)) {
    contents.scale = scale(contents.scale, factor);
    rescaleSettings(contents, factor);
  }
  if (center && bounds) contents.position = scale(centerOf(bounds), Number.isFinite(factor) ? -factor : -1);
  const offset = vector3((axis) => contents.position[axis] + 0);
  const { metresPerUnit: built, statedUnit = built } = space;
  const size = contents.scale[0] * ((statedUnit ?? 1) / (built ?? 1));
  return { up: up ?? space.up, metresPerUnit: statedUnit ?? null, scale: size, offset };
}

/** `loadModel` with options already checked, which also notes the files that it reads. */
export function readModel(
  parent: Node,
  source: Source,
  options: ModelOptions & LoadContext['choices'] & JobHooks & Pick<Access, 'sideFiles' | 'boundary'>,
  filesRead: Access['filesRead'],
): Promise<Model> {
  return loadInto(parent, source, async (staging) => {
    const checkpoint = checkpointFor(options);
    const access = { ...options, filesRead };
    await checkpoint({ stage: 'read', done: 0, total: 1 });
    const outside = <T>(pending: Promise<T>): Promise<T> => options.turn?.outside(pending) ?? pending;
    const { bytes, files } = await outside(openSource(source, access));
    await checkpoint({ stage: 'read', done: 1, total: 1 });
    const budget = new Budget();
    budget.earn(bytes);
    staging.budget = budget;
    const fileName = fileNameOf(source);
    const read = packingOf(bytes) ? (await import('./archives/read-packed.js')).readPacked : readUnpacked;

    const warnings = new Set<string>();
    const warn = (message: string): void => {
      warnings.add(warnings.size < MOST_WARNINGS ? message : 'there are more warnings than these');
    };
    const model = new Model(staging, { name: fileName });
    const contents = new Group(model);
    const { format, space } = await read(bytes, contents, {
      fileName,
      files: {
        async read(reference) {
          budget.spend('side files');
          const file = await outside(files.read(reference).catch((error) => explainMissing(error, reference)));
          budget.earn(file);
          return file;
        },
      },
      staging,
      budget,
      threads: threadCount(options.threads),
      choices: options,
      warn,
      signal: options.signal,
      checkpoint,
    });
    options.signal?.throwIfAborted();
    checkPrimitives(contents, budget);
    model.placement = place(contents, space, options);
    for (const node of [...(contents.dependents?.keys() ?? [])])
      if (node instanceof Clip) node.reparent(contents, model);
    if (contents.matrix.every((entry, index) => entry === Number(index % 5 === 0))) {
      for (const child of contents.children) model.add(child);
      contents.destroy();
    }
    Object.assign(model, space.catalogue ?? { cameras: model.findAll((node) => node instanceof Camera) });
    if (options.scene !== undefined) choose(model.scenes, options.scene, 'scene');
    // A reader that offers variants has checked the choice.
    if (options.variant !== undefined && model.variants.length === 0) choose([], options.variant, 'variant');
    model.format = format.name;
    model.warnings = [...warnings];
    return model;
  });
}

/**
 * Loads a model file as a group under `parent`. A load that fails leaves no node or memory behind.
 *
 * @example
 * const chair = await loadModel(scene, 'chair.glb', { center: true });
 * for (const warning of chair.warnings) console.warn(warning);
 */
export async function loadModel(parent: Node, source: Source, options: LoadOptions = {}): Promise<Model> {
  const checked = checkOptions(options, { ...checksOf(MODEL_OPTIONS), ...HOOK_CHECKS });
  const model = await readModel(parent, source, checked, new Set());
  model.budget?.close();
  return model;
}
