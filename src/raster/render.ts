/** The rasterizer's entry point. A frame is an ordered list of passes, each of which goes through `Rasterizer`. */

import { reject } from '../checks.js';
import type { PassName } from '../frame/data-passes.js';
import { type RenderOptions, renderSettings } from '../frame/picture-options.js';
import { Framebuffer } from '../image/framebuffer.js';
import { placeSplats } from '../prepare/placed-splats.js';
import { PreparedScene } from '../prepare/prepared-scene.js';
import { withScope } from '../runtime/block.js';
import { threadCount } from '../runtime/pool.js';
import { nodeOf } from '../scene/graph/attributes.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { type Camera, checkCamera } from '../scene/nodes/camera.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import { Scene } from '../scene/nodes/scene.js';
import { ColorBuffer } from './color-buffer.js';
import { colorPass, litBy } from './passes/color-pass.js';
import type { Passes } from './passes/data-passes.js';
import { FrameLighting } from './passes/frame-lighting.js';
import { Rasterizer } from './rasterizer.js';
import { samplePattern } from './records.js';

export interface RenderResult extends Passes {
  /** False if no part of any mesh or splat shows in the picture. */
  visible: boolean;
}

/** The passes that are sure to be there: those of a list that is written out. */
type Requested<Names> = Names extends readonly [infer Name extends PassName, ...infer Rest]
  ? Required<Pick<Passes, Name | (Name extends 'id' ? 'ids' : never)>> & Requested<Rest>
  : unknown;

/**
 * Draws a scene into a framebuffer. The picture shows the scene as it is at the call: changing or destroying nodes
 * while it is drawn is safe. A camera that appears in several places is given by one of its paths.
 *
 * @example
 * const frame = new Framebuffer(1920, 1080);
 * const { depth } = await render(scene, camera, frame, { background: 'white', passes: ['depth'] });
 */
export function render<const Names extends readonly PassName[] = []>(
  scene: Scene,
  camera: Camera | NodePath,
  frame: Framebuffer,
  options: RenderOptions & { passes?: Names } = {},
): Promise<RenderResult & Requested<Names>> {
  return withScope(async (scope) => {
    nodeOf('a Scene', Scene)(scene, 'scene');
    const { lens, path } = checkCamera(camera);
    if (!(frame instanceof Framebuffer)) reject('frame', 'a Framebuffer', frame);
    const settings = renderSettings(options);
    const { signal, after, webgl } = settings;
    signal?.throwIfAborted();
    const view = lens.viewpoint(frame, path, scene);
    const threads = threadCount(settings.threads);
    const tables = PreparedScene.of(scene).update(scene, settings, threads, view);
    const rasterizer = new Rasterizer(tables, lens.meshes, scope, threads, view, signal);
    const lighting = new FrameLighting(scene, rasterizer, settings);
    const isOrdered = tables.submeshes.materialVariants.some(({ drawState }) => drawState);
    const orders = isOrdered && tables.flattened.nodes.map((node) => (node as Mesh).renderOrder ?? 0);
    const placed = placeSplats(tables.flattened, lens.meshes, scope);
    // Splats are filtered as they are projected, so only meshes gain from samples.
    const samples = placed.length > 0 && tables.instances.count === 0 ? 1 : settings.samples;
    const picture = new ColorBuffer(view, samplePattern(samples, settings.anisotropicFiltering), scope);
    const { pixels } = frame;
    // From here on the scene is not read again.
    if (after) await after;
    signal?.throwIfAborted();
    if (!settings.clear) picture.copyFrom(pixels);
    await Promise.all([rasterizer.ready, lighting.ready]);

    // Before shading: each pass adds to what lights the colour pass.
    const occlusion = settings.occlusion
      ? await (await import('./occlusion/occlusion-pass.js')).drawOcclusionPass(rasterizer, picture.pattern)
      : undefined;
    let color = colorPass(rasterizer, lighting, occlusion, picture, settings);
    if (webgl) color = (await import('./webgl/webgl-pass.js')).asWebGl(color, rasterizer, lighting, webgl);
    if (orders) color = (await import('./ordered/ordered-pass.js')).withOrderedLayer(color, rasterizer, orders);
    const shadows = lighting.bounds
      ? await (await import('./passes/shadow-maps.js')).drawShadowPass(rasterizer, lighting, lighting.bounds)
      : [];
    color = litBy(color, lighting.punctual(shadows, scope));
    if (lighting.hasGlass) {
      const { drawTransmissionPass } = await import('./passes/transmission-pass.js');
      color = litBy(color, await drawTransmissionPass(rasterizer, lighting, color, settings));
    }

    // Shading: opaque and masked surfaces, lines, the sky and blended surfaces, tone mapped and resolved.
    const splats =
      placed.length > 0 ? await (await import('./splats/splat-pass.js')).SplatPass.of(rasterizer, placed) : undefined;
    const visible = await (splats ? splats.drawAround(color) : rasterizer.draw(color));

    // After shading. The framebuffer is written last, so a frame that fails or is aborted leaves it as it was.
    const data =
      settings.passes.length > 0
        ? await (await import('./passes/data-passes.js')).drawDataPasses(rasterizer, settings, splats)
        : {};
    const lines = tables.submeshes.submeshes.some(({ edges }) => edges)
      ? (await import('./lines/line-pass.js')).drawLinePass(rasterizer, lighting, settings)
      : undefined;
    color.keepDepths?.();
    picture.copyTo(pixels);
    lines?.layOver(pixels, settings.lineColor);
    return { visible: visible || lines?.isEmpty === false, ...data } as RenderResult & Requested<Names>;
  });
}
