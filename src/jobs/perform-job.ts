/** A job's work, from reading the model to the bytes of its files. It writes nothing, so any thread may do it. */
import { located, NinuaError } from '../errors.js';
import { nameOf, type Source } from '../formats/files/source.js';
import { readModel } from '../formats/load-model.js';
import { readEnvironment } from '../formats/load-pictures.js';
import type { Hooks, JobHooks } from '../formats/loading.js';
import { MODEL_OPTIONS } from '../formats/model-options.js';
import { subset } from '../frame/option-table.js';
import { untilAborted } from '../runtime/abort.js';
import type { FileIdentity } from '../runtime/file-system.js';
import { threadCount, workersFor } from '../runtime/pool.js';
import type { Environment } from '../scene/nodes/environment.js';
import { Scene } from '../scene/nodes/scene.js';
import type { JobSettings } from '../studio/job-settings.js';
import type { Output } from '../studio/pass-files.js';
import { renderFiles } from '../studio/render-files.js';
import { Turn } from './turns.js';

/** What the jobs of one call share. */
export interface Session {
  readonly environment: Environment | null;
  readonly filesRead: Set<FileIdentity>;
}

/** Loads what all jobs of a call need, runs `work`, and frees it. */
export async function withSession<T>(
  settings: JobSettings,
  { signal, turn }: JobHooks,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  // Workers take a while to start, which overlaps with reading files.
  workersFor(threadCount(settings.threads));
  const library = new Scene();
  try {
    const filesRead = new Set<FileIdentity>();
    const reading = settings.env === undefined ? null : readEnvironment(library, settings.env, { signal, filesRead });
    const environment = reading && (await (turn?.outside(reading) ?? reading));
    return await work({ environment, filesRead });
  } finally {
    library.destroy();
  }
}

/** What a job made. */
export interface JobResult {
  readonly outputs: Output[];
  readonly warnings: string[];
  readonly filesRead: ReadonlySet<FileIdentity>;
}

export interface JobRequest {
  readonly source: Source;
  readonly settings: JobSettings;
}

/** Whoever asked for a job. */
export interface Caller extends Hooks {
  readonly signal: AbortSignal;
  /** Called when the job's first turn comes. Until then, it costs next to nothing. */
  begin(): Promise<JobRequest>;
}

/** Does a job on this thread, in turn with any others. Without a session, it has one of its own. */
export function performJob({ signal, begin, onProgress, resolve }: Caller, session?: Session): Promise<JobResult> {
  return Turn.take(signal, async (turn) => {
    const { source, settings } = await begin();
    const hooks: JobHooks = {
      signal,
      turn,
      onProgress,
      resolve: resolve && ((name) => untilAborted(resolve(name), signal)),
    };
    const work = async ({ environment, filesRead }: Session): Promise<JobResult> => {
      const scene = new Scene({ environment });
      try {
        const model = await readModel(scene, source, { ...subset(settings, MODEL_OPTIONS), ...hooks }, filesRead);
        const warnings = [...model.warnings];
        const outputs: Output[] = [];
        try {
          if (settings.strict && warnings.length > 0) throw new NinuaError('STRICT_WARNING', warnings.join('; '));
          await renderFiles(scene, model, settings, { ...hooks, onFile: (file) => void outputs.push(file) }, warnings);
        } catch (error) {
          throw located(error, nameOf(source));
        }
        if (settings.format === 'gif') outputs.unshift(...outputs.splice(-1));
        return { outputs, warnings, filesRead };
      } finally {
        scene.destroy();
      }
    };
    return session ? work(session) : withSession(settings, hooks, work);
  });
}
