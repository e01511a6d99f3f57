/** `trace`: the path tracer's entry point, which adds samples in rounds until it has enough or its time is up. */

import { reject } from '../checks.js';
import { NinuaError } from '../errors.js';
import { Framebuffer } from '../image/framebuffer.js';
import { clamp } from '../math/elementary.js';
import type { Tables } from '../prepare/prepared-scene.js';
import { withScope } from '../runtime/block.js';
import { nextTurn } from '../runtime/platform.js';
import { threadCount } from '../runtime/pool.js';
import { nodeOf } from '../scene/graph/attributes.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { type Camera, checkCamera } from '../scene/nodes/camera.js';
import { Scene } from '../scene/nodes/scene.js';
import { PathIntegrator } from './integrator/path-integrator.js';
import { MOST_SAMPLES_IN_WAVE } from './integrator/path-records.js';
import { RayScene } from './ray-scene.js';
import { type TraceOptions, type TraceSettings, traceSettings } from './trace-options.js';

export interface TraceResult {
  /** How many each pixel got, which is fewer than asked for if the time ran out. */
  samples: number;
  /** False if no submesh of any mesh shows in the picture. */
  visible: boolean;
  /** What could not be traced as `render` draws it. */
  warnings: string[];
  /** If asked for: four floats to a pixel, top row first. Linear light after exposure and times alpha, then alpha. */
  radiance?: Float32Array;
}

/** A preview waits until this many times as long as the last one took has passed. */
const PREVIEW_PAUSE = 4;

function warningsFor({ flattened, meshes }: Tables): string[] {
  const labels = meshes.flatMap((mesh, entry) =>
    mesh?.submeshes.some(({ material }) => material.variant.shaders) ? flattened.nodes[entry].label : [],
  );
  return [...new Set(labels)].map((label) => `${label} has custom shaders, which are not traced; its material is used`);
}

/** Adds samples in rounds, and returns how many there are in the end. */
async function refine(
  integrator: PathIntegrator,
  settings: TraceSettings,
  pixels: Uint8ClampedArray,
  deadline: number,
): Promise<number> {
  const { samples: total, signal } = settings;
  let [done, resolved, nextPreview, fitting] = [0, 0, 0, 1];
  while (done < total && fitting > 0) {
    // The first rounds are short, so that there is soon something to show.
    const [count, start] = [Math.min(clamp(done, 1, MOST_SAMPLES_IN_WAVE), fitting, total - done), performance.now()];
    await integrator.addSamples(done, count);
    signal?.throwIfAborted();
    done += count;
    const end = performance.now();
    fitting = Math.floor(((deadline - end) * count) / Math.max(end - start, 1e-3));
    if (settings.preview && end >= nextPreview) {
      await integrator.film.resolve(done, pixels);
      signal?.throwIfAborted();
      resolved = done;
      nextPreview = performance.now() + PREVIEW_PAUSE * (performance.now() - end);
    }
    settings.onProgress?.({ done, total });
    await nextTurn();
    signal?.throwIfAborted();
  }
  if (resolved < done) await integrator.film.resolve(done, pixels);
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
    const [{ pixels }, view, threads] = [frame, lens.viewpoint(frame, path, scene), threadCount(settings.threads)];
    const world = RayScene.of(scene, threads, view);
    if (world.tables.flattened.splats.length > 0) {
      const reason = 'their colours hold the light that they were captured in, and they have no surfaces to bounce off';
      throw new NinuaError(
        'UNSUPPORTED',
        `Gaussian splats cannot be path traced: ${reason}; draw them without tracing`,
      );
    }
    const warnings = warningsFor(world.tables);
    const integrator = new PathIntegrator(scene, world, lens, view, settings, scope, threads);

    // From here on the scene is not read again.
    const cancel = (): void => integrator.cancel();
    signal?.addEventListener('abort', cancel);
    scope.own({ release: () => signal?.removeEventListener('abort', cancel) });
    await integrator.prepare();
    const samples = await refine(integrator, settings, pixels, start + settings.seconds * 1000);
    return {
      samples,
      visible: integrator.sawSubject,
      warnings,
      ...(settings.radiance && { radiance: integrator.film.radiance() }),
    };
  });
}
