import { reject } from '../checks.js';
import { type RenderOptions, renderSettings } from '../frame/picture-options.js';
import { Framebuffer } from '../image/framebuffer.js';
import { packRgba, toBytes } from '../math/color.js';
import { PreparedScene } from '../prepare/prepared-scene.js';
import { SubmeshFlag } from '../prepare/records.js';
import { withScope } from '../runtime/block.js';
import { heapArray } from '../runtime/heap.js';
import { threadCount } from '../runtime/pool.js';
import { nodeOf } from '../scene/graph/attributes.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { type Camera, checkCamera } from '../scene/nodes/camera.js';
import { Scene } from '../scene/nodes/scene.js';
import { FrameJob, type Pass } from './frame-job.js';
import { drawDataPasses, type Passes } from './passes/data-passes.js';
import { FrameLighting } from './passes/frame-lighting.js';
import { drawTransmissionBuffer } from './passes/transmission-pass.js';
import { samplePattern } from './records.js';
import { colorProgram, skyProgram } from './tile/material-programs.js';
import { outputLayout } from './viewport.js';

export interface RenderResult extends Passes {
  /** False if no part of any mesh shows in the picture. */
  visible: boolean;
}

/** Copies rows between a frame's pixels and the heap, where they are `stride` bytes apart. */
function copyRows(
  pixels: Uint8ClampedArray,
  width: number,
  address: number,
  stride: number,
  direction: 'in' | 'out',
): void {
  const [bytes, rowBytes] = [new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length), width * 4];
  const heap = heapArray(Uint8Array, address, (stride * bytes.length) / rowBytes);
  for (let at = 0, heapAt = 0; at < bytes.length; at += rowBytes, heapAt += stride) {
    if (direction === 'in') heap.set(bytes.subarray(at, at + rowBytes), heapAt);
    else bytes.set(heap.subarray(heapAt, heapAt + rowBytes), at);
  }
}

/**
 * Draws a scene into a framebuffer. The picture shows the scene as it is at the call: changing or destroying nodes
 * while it is drawn is safe. A camera that appears in several places is given by one of its paths.
 *
 * @example
 * const frame = new Framebuffer(1920, 1080);
 * const { depth } = await render(scene, camera, frame, { background: 'white', passes: ['depth'] });
 */
export function render(
  scene: Scene,
  camera: Camera | NodePath,
  frame: Framebuffer,
  options: RenderOptions = {},
): Promise<RenderResult> {
  return withScope(async (scope) => {
    nodeOf('a Scene', Scene)(scene, 'scene');
    const { lens, path } = checkCamera(camera);
    if (!(frame instanceof Framebuffer)) reject('frame', 'a Framebuffer', frame);
    const settings = renderSettings(options);
    settings.signal?.throwIfAborted();
    const { pixels, width } = frame;
    const view = lens.viewpoint(frame, path);
    const threads = threadCount(settings.threads);
    const tables = PreparedScene.of(scene).update(scene, settings, threads);
    const job = new FrameJob(tables, lens.meshes, scope, threads, view, settings.signal);
    const lighting = new FrameLighting(scene, job, view);

    // From here on the scene is not read again.
    const pattern = samplePattern(settings.samples);
    const { bytes, outputStride } = outputLayout(view, pattern);
    const output = scope.allocate(bytes);
    if (!settings.clear) copyRows(pixels, width, output, outputStride, 'in');
    await job.ready;

    const { tone, exposure, lineWidth, pointSize } = settings;
    const sky =
      settings.skybox && settings.clear ? skyProgram(pattern, lighting.features, lighting.isStudio) : undefined;
    const background = packRgba(toBytes(settings.background));
    const picture: Pass = {
      view,
      pattern,
      target: { kind: 'color', tone, fog: lighting.features.fog !== 'none' },
      required: SubmeshFlag.inPicture,
      programOf: (materialVariant, samples) =>
        materialVariant.holdout ? (sky ?? {}) : colorProgram(scope, materialVariant, samples, lighting.features),
      sky,
      fields: {
        ...(await lighting.prepare()),
        output,
        outputStride,
        background,
        keep: Number(!settings.clear),
        exposure,
        lineWidth,
        pointSize,
      },
    };
    const transmissionBuffer = await drawTransmissionBuffer(job, picture, settings.background);
    const visible = await job.draw({
      ...picture,
      fields: { ...picture.fields, lighting: { ...picture.fields.lighting, transmissionBuffer } },
    });
    const passes =
      settings.passes.length > 0 ? await drawDataPasses(job, view, settings.passes, { lineWidth, pointSize }) : {};
    copyRows(pixels, width, output, outputStride, 'out');
    return { visible, ...passes };
  });
}
