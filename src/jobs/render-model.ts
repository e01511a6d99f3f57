/** `renderModel`: one job, whose files are returned. */

import { checkOptions } from '../checks.js';
import { checkSource, type Source } from '../formats/files/source.js';
import { HOOK_CHECKS, type Hooks } from '../formats/loading.js';
import { Object3D } from '../scene/nodes/object-3d.js';
import type { Transforms } from '../studio/cameras/transforms.js';
import type { RenderModelOptions } from '../studio/job-options.js';
import { jobSettings } from '../studio/job-settings.js';
import type { Output } from '../studio/pass-files.js';
import { Drafts } from './drafts.js';
import { type RunResult, runJob } from './run-job.js';
import { SceneSnapshot } from './scene-snapshot.js';
import type { Timings } from './timings.js';

export interface RenderModelResult {
  /** The picture's file: an animation or a sprite sheet, or else the first frame. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly warnings: string[];
  /** Every file of the job, starting with the one in `bytes`. */
  readonly outputs: Output[];
  /** The camera of each picture, as `pass: 'camera'` writes them. */
  readonly cameras: Transforms;
  /** Where the time went, if the `timings` option asked. */
  readonly timings?: Timings;
}

/**
 * Model in, picture out: loads a file, frames it, lights it and encodes the result. In Node the work is done on other
 * threads unless `threads` is 1, and concurrent calls take turns.
 * A `Scene`, a `Group` or any other spatial node is drawn like a file, as it is at the call, and is left unchanged.
 *
 * @example
 * const { bytes, warnings } = await renderModel('helmet.glb', { width: 800, height: 600 });
 */
export async function renderModel(
  model: Source | Object3D,
  options: RenderModelOptions = {},
  hooks: Hooks = {},
): Promise<RenderModelResult> {
  if (!(model instanceof Object3D)) checkSource(model, 'the model');
  const settings = jobSettings(options);
  const outputs: Output[] = [];
  const how = { ...checkOptions(hooks, HOOK_CHECKS), staysHere: settings.threads === 1, outputs };
  const source = model instanceof Object3D ? new SceneSnapshot(model, settings) : model;
  const run = (drafts?: Drafts): Promise<RunResult> => runJob({ source, settings }, { ...how, drafts });
  try {
    const { files: _, filesRead: __, ...told } = await (settings.output === undefined ? run() : Drafts.use(run));
    return { bytes: outputs[0].bytes, outputs, ...told };
  } finally {
    if (source instanceof SceneSnapshot) source.scene.destroy();
  }
}
