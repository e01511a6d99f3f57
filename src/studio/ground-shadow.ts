import { NinuaError } from '../errors.js';
import { type Bounds, centerOf, sizeOf } from '../math/bounds.js';
import { column, IDENTITY, invert, multiply } from '../math/matrix.js';
import type { Viewpoint } from '../math/viewpoint.js';
import { PreparedScene } from '../prepare/prepared-scene.js';
import { FrameJob } from '../raster/frame-job.js';
import { renderSettings } from '../raster/render-options.js';
import { drawDepths } from '../raster/shadow-maps.js';
import { Block, withHoldings } from '../runtime/block.js';
import { nodeOf } from '../scene/attributes.js';
import { Material } from '../scene/material.js';
import type { Mesh } from '../scene/mesh.js';
import { resolvePath } from '../scene/node-path.js';
import { type Object3D, spatialNode } from '../scene/object-3d.js';
import { Scene } from '../scene/scene.js';
import { createPlane } from '../scene/shapes.js';
import { Texture } from '../scene/texture.js';

const SIDE = 320;
/** The shadow's square is this many times as wide as the model. */
const SPREAD = 1.8;
/** Blur radii in texels. Each takes in the parts of the model that are about as high as it is wide. */
const RADII = [1, 2, 4, 8, 16];
const DARKEST = 0.8;

/** Three box blurs in each direction, which is close to a Gaussian. */
function blur(values: Float32Array, radius: number): Float32Array {
  let [from, to]: Float32Array[] = [values, new Float32Array(values.length)];
  for (let round = 0; round < 6; round++, [from, to] = [to, from]) {
    for (let row = 0; row < SIDE; row++) {
      // Writing rows as columns lets the same loop do both directions.
      for (let x = -radius, sum = 0; x < SIDE; x++) {
        if (x + radius < SIDE) sum += from[row * SIDE + x + radius];
        if (x > radius) sum -= from[row * SIDE + x - radius - 1];
        if (x >= 0) to[x * SIDE + row] = sum / (2 * radius + 1);
      }
    }
  }
  return from;
}

/** Something low hides the sky from the ground just below it, and something high a little of it from far around. */
function shadowPixels(heightsInTexels: Float32Array): Uint8ClampedArray {
  const layers = RADII.map((radius) =>
    blur(
      heightsInTexels.map((height) => 1 / (1 + (height * height) / (9 * radius * radius))),
      radius,
    ),
  );
  const pixels = new Uint8ClampedArray(SIDE * SIDE * 4);
  for (let texel = 0; texel < SIDE * SIDE; texel++) {
    pixels[texel * 4 + 3] = (255 * DARKEST * layers.reduce((sum, layer) => sum + layer[texel], 0)) / layers.length;
  }
  return pixels;
}

/**
 * Adds a soft contact shadow under a model as it stands now: a black, translucent plane, so that a transparent
 * background stays transparent. Returns null if the model has no vertices.
 * For a moving model, `within` gives world bounds that hold all its poses, so that the ground stays where it is.
 *
 * @example
 * await createGroundShadow(scene, chair);
 */
export function createGroundShadow(parent: Object3D, model: Object3D, within?: Bounds): Promise<Mesh | null> {
  return withHoldings(async (holdings) => {
    const scene = nodeOf('in a Scene', Scene)(resolvePath(spatialNode(model, 'model'), undefined)[0], 'model');
    const toParent = invert(spatialNode(parent, 'parent').worldMatrix());
    if (!toParent) throw new NinuaError('INVALID_ARGUMENT', "the shadow's parent is scaled to nothing");
    const bounds = within ?? model.worldBounds();
    if (!bounds) return null;
    const [[x, , z], [width, height, depth]] = [centerOf(bounds), sizeOf(bounds)];
    const span = Math.max(width, depth, height / 2) * SPREAD || 1;
    // Just below the model, so that it never shows through a flat base.
    const floor = bounds.min[1] - span * 1e-4;
    const [right, up, forward] = [column(IDENTITY, 0), [0, 0, -1] as const, column(IDENTITY, 1)];
    const lens = { perspective: false, pixelsPerUnit: SIDE / span, near: 0, far: Infinity, width: SIDE, height: SIDE };
    const fromBelow: Viewpoint = { eye: [x, floor, z], right, up, forward, ...lens };

    const job = new FrameJob(PreparedScene.of(scene).update(scene, renderSettings({}), 1), [model], holdings, 1);
    const depths = holdings.own(Block.allocate(SIDE * SIDE * 4));
    await job.ready;
    await drawDepths(job, fromBelow, depths.address);
    const pixels = shadowPixels(depths.view(Float32Array).map((value) => value * lens.pixelsPerUnit));

    const matrix = multiply(toParent, [...IDENTITY.slice(0, 12), x, floor, z, 1]);
    const plane = createPlane(parent, {
      name: 'ground shadow',
      size: span,
      matrix,
      style: 'shaded',
      castShadow: false,
      inPasses: false,
    });
    const material = new Material(plane, { unlit: true, alphaMode: 'blend', baseColor: [0, 0, 0] });
    material.baseColorMap = new Texture(material, { image: { width: SIDE, height: SIDE, pixels }, repeat: 'clamp' });
    plane.material = material;
    return plane;
  });
}
