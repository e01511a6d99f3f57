import { reject } from '../checks.js';
import { Framebuffer } from '../image/framebuffer.js';
import { clamp } from '../math/elementary.js';
import type { Tables } from '../prepare/prepared-scene.js';
import { PRIMITIVE_KINDS } from '../prepare/records.js';
import { withScope } from '../runtime/block.js';
import { nextTurn } from '../runtime/platform.js';
import { threadCount } from '../runtime/pool.js';
import { nodeOf } from '../scene/graph/attributes.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { type Camera, checkCamera } from '../scene/nodes/camera.js';
import { Scene } from '../scene/nodes/scene.js';
import { PathJob } from './integrator/path-job.js';
import { MOST_SAMPLES_IN_WAVE } from './integrator/path-records.js';
import { RayScene } from './ray-scene.js';
import { type TraceOptions, type TraceSettings, traceSettings } from './trace-options.js';

export interface TraceResult {
  /** How many each pixel got, which is fewer than asked for if the time ran out. */
  samples: number;
  /** False if no part of any mesh shows in the picture. */
  visible: boolean;
  /** What could not be traced as `render` draws it. */
  warnings: string[];
  /** If asked for: four floats to a pixel, top row first. Linear light after exposure and times alpha, then alpha. */
  radiance?: Float32Array;
}

/** A preview waits until this many times as long as the last one took has passed. */
const PREVIEW_PAUSE = 4;

function warningsFor({ flattened, submeshes }: Tables): string[] {
  const warnings = flattened.shapes.flatMap((mesh, shape) => {
    const own = submeshes.submeshes.slice(submeshes.firstSubmeshes[shape], submeshes.firstSubmeshes[shape + 1]);
    const hasLines = own.some(({ record }) => PRIMITIVE_KINDS[record.kind].mode !== 'triangles');
    const hasShaders = own.some(({ record }) => submeshes.materialVariants[record.materialVariant].shaders);
    return [
      ...(hasShaders ? [`${mesh.label} has custom shaders, which are not traced; its material is used`] : []),
      ...(hasLines ? [`${mesh.label} has lines or points, which are not traced`] : []),
    ];
  });
  return [...new Set(warnings)];
}

/** Adds samples in rounds, and returns how many there are in the end. */
async function refine(
  job: PathJob,
  settings: TraceSettings,
  pixels: Uint8ClampedArray,
  deadline: number,
): Promise<number> {
  const { samples: total, signal } = settings;
  let [done, developed, nextPreview, fitting] = [0, 0, 0, 1];
  while (done < total && fitting > 0) {
    // The first rounds are short, so that there is soon something to show.
    const [count, start] = [Math.min(clamp(done, 1, MOST_SAMPLES_IN_WAVE), fitting, total - done), performance.now()];
    await job.addSamples(done, count);
    signal?.throwIfAborted();
    done += count;
    const end = performance.now();
    fitting = Math.floor(((deadline - end) * count) / Math.max(end - start, 1e-3));
    if (settings.preview && end >= nextPreview) {
      await job.film.develop(done, pixels);
      signal?.throwIfAborted();
      developed = done;
      nextPreview = performance.now() + PREVIEW_PAUSE * (performance.now() - end);
    }
    settings.onProgress?.({ done, total });
    await nextTurn();
    signal?.throwIfAborted();
  }
  if (developed < done) await job.film.develop(done, pixels);
  signal?.throwIfAborted();
  return done;
}

/**
 * Path-traces a scene into a framebuffer, with true shadows, reflection, refraction and bounced light. As with
 * `render`, the picture shows the scene as it is at the call.
 *
 * @example
 * const frame = new Framebuffer(800, 600);
 * await trace(scene, camera, frame, { samples: 128, bounces: 8 });
 */
export function trace(
  scene: Scene,
  camera: Camera | NodePath,
  frame: Framebuffer,
  options: TraceOptions = {},
): Promise<TraceResult> {
  return withScope(async (scope) => {
    const start = performance.now();
    nodeOf('a Scene', Scene)(scene, 'scene');
    const { lens, path } = checkCamera(camera);
    if (!(frame instanceof Framebuffer)) reject('frame', 'a Framebuffer', frame);
    const settings = traceSettings(options);
    const { signal } = settings;
    signal?.throwIfAborted();
    const [{ pixels }, view, threads] = [frame, lens.viewpoint(frame, path), threadCount(settings.threads)];
    const world = RayScene.of(scene, threads);
    const warnings = warningsFor(world.tables);
    const job = new PathJob(scene, world, lens, view, settings, scope, threads);

    // From here on the scene is not read again.
    const cancel = (): void => job.cancel();
    signal?.addEventListener('abort', cancel);
    scope.own({ release: () => signal?.removeEventListener('abort', cancel) });
    await job.prepare();
    const samples = await refine(job, settings, pixels, start + settings.seconds * 1000);
    return { samples, visible: job.sawSubject, warnings, ...(settings.radiance && { radiance: job.film.radiance() }) };
  });
}
