/** A job's work, from reading the model to the bytes of its files. It writes nothing, so any thread may do it. */

import { located, NinuaError } from '../errors.js';
import { nameOf, type Source } from '../formats/files/source.js';
import { readModel } from '../formats/load-model.js';
import type { Hooks } from '../formats/loading.js';
import { MODEL_OPTIONS } from '../formats/model-options.js';
import { subset } from '../frame/option-table.js';
import { limits } from '../limits.js';
import { untilAborted } from '../runtime/abort.js';
import type { FileIdentity } from '../runtime/file-system.js';
import { threadCount, workersFor } from '../runtime/pool.js';
import { Scene } from '../scene/nodes/scene.js';
import type { Transforms } from '../studio/cameras/transforms.js';
import type { JobSettings } from '../studio/job-settings.js';
import type { Output } from '../studio/pass-files.js';
import { renderFiles } from '../studio/render-files.js';
import { SceneSnapshot } from './scene-snapshot.js';
import { closeSession, openSession } from './session.js';
import { type Place, TurnQueue, turnAt } from './turns.js';

/** Nodes cannot leave their thread, so only a job that stays on it may have a snapshot. */
export type JobSource = Source | SceneSnapshot;

export function jobName(source: JobSource): string {
  return source instanceof SceneSnapshot ? source.name : nameOf(source);
}

export interface JobRequest<From extends JobSource = Source> {
  readonly source: From;
  readonly settings: JobSettings;
  /** Jobs with the same key share a session, which their batch closes. */
  readonly session?: string | undefined;
  /** No side file comes from outside this folder. */
  readonly boundary?: string | undefined;
}

/** Whoever asked for a job. */
export interface Caller extends Hooks {
  readonly signal: AbortSignal;
  /** Resolves when the file is out of memory. */
  onFile(file: Output): Promise<void>;
}

/** What a job has to tell, besides its files. */
export interface JobResult {
  readonly warnings: string[];
  readonly cameras: Transforms;
  readonly filesRead: ReadonlySet<FileIdentity>;
}

/** The queue of the jobs that stay on the calling thread. */
export const turnsHere = /* @__PURE__ */ new TurnQueue(() => limits.concurrentJobs);

/** A job draws on while no more than this is waiting to be written. */
const BACKLOG_BYTES = 32 << 20;

/** The caller learns of a failure to write by itself. Here it only ends the job early. */
function writeBehind({ onFile }: Caller): Caller['onFile'] {
  let backlog = 0;
  let failure: { error: unknown } | undefined;
  return async (file) => {
    const { length } = file.bytes;
    backlog += length;
    const written = onFile(file).then(
      () => (backlog -= length),
      (error) => (failure ??= { error }),
    );
    if (backlog > BACKLOG_BYTES) await written;
    if (failure) throw failure.error;
  };
}

/** Does a job on this thread. */
export async function performJob(request: JobRequest<JobSource>, caller: Caller, place: Place): Promise<JobResult> {
  const { source, settings, boundary, session: key = Symbol() } = request;
  const { signal, onProgress, resolve } = caller;
  const turn = turnAt(place);
  const hooks = {
    signal,
    turn,
    onProgress,
    resolve: resolve && ((name: string) => untilAborted(resolve(name), signal)),
  };
  // Workers take a while to start, which overlaps with reading files.
  workersFor(threadCount(settings.threads));
  const session = await turn.outside(openSession(key, settings.env, signal));
  const [scene, filesRead] = [source instanceof SceneSnapshot ? source.scene : new Scene(), new Set(session.filesRead)];
  try {
    if (session.environment) scene.environment = session.environment;
    const model =
      source instanceof SceneSnapshot
        ? source.model
        : await readModel(
            scene,
            source,
            {
              ...subset(settings, MODEL_OPTIONS),
              pictureSide: Math.max(settings.width, settings.height),
              ...hooks,
              boundary,
            },
            filesRead,
          );
    const warnings = [...model.warnings];
    const onFile = writeBehind(caller);
    try {
      if (settings.strict && warnings.length > 0) throw new NinuaError('STRICT_WARNING', warnings.join('; '));
      const cameras = await renderFiles(scene, model, settings, { ...hooks, onFile, filesRead }, warnings);
      return { warnings, filesRead, cameras };
    } catch (error) {
      throw located(error, jobName(source));
    }
  } finally {
    scene.destroy();
    if (key !== request.session) closeSession(key);
  }
}
