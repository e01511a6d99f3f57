import { NinuaError } from '../errors.js';
import { centredProjection, type Viewpoint } from '../frame/projection.js';
import { type Bounds, centerOf, sizeOf } from '../math/bounds.js';
import { sinCos } from '../math/elementary.js';
import { column, IDENTITY, invert, multiply } from '../math/matrix.js';
import { renderDepthMaps } from '../raster/depth-map.js';
import { nodeOf } from '../scene/graph/attributes.js';
import { resolvePath } from '../scene/graph/node-path.js';
import { Material } from '../scene/nodes/materials/material.js';
import { Texture } from '../scene/nodes/materials/texture.js';
import { Mesh } from '../scene/nodes/mesh.js';
import { type Object3D, spatialNode } from '../scene/nodes/object-3d.js';
import { Scene } from '../scene/nodes/scene.js';
import { addShadowCatcher } from './cast-shadows.js';

const SIDE = 320;
/** The shadow's square is this many times as wide as the model. */
const SPREAD = 1.8;
/**
 * In texels, each layer blurs by `radius` what is up to about `reach` above the floor. `gain` lets a thin leg darken
 * the floor as a broad base does. The figures were chosen by eye.
 */
const LAYERS = [
  { radius: 1, reach: 1.5, gain: 2, darkest: 0.45 },
  { radius: 3, reach: 6, gain: 2, darkest: 0.35 },
  { radius: 6, reach: 24, gain: 1, darkest: 0.4 },
  { radius: 12, reach: 96, gain: 1, darkest: 0.4 },
];
/** Glass hides this share of what something opaque would. */
const GLASS_COVER = 0.2;
const FAINTEST = 0.025;
const CORNERS = 24;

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
function shadowPixels(
  opaque: Float32Array,
  glass: Float32Array | undefined,
  texelsPerMetre: number,
): Uint8ClampedArray {
  const light = new Float32Array(SIDE * SIDE).fill(1);
  for (const { radius, reach, gain, darkest } of LAYERS) {
    const coverAt = (metres: number): number => {
      const height = metres * texelsPerMetre;
      return 1 / (1 + (height * height) / (reach * reach));
    };
    const cover = opaque.map((metres, texel) =>
      Math.max(coverAt(metres), glass ? GLASS_COVER * coverAt(glass[texel]) : 0),
    );
    blur(cover, radius).forEach((share, texel) => {
      light[texel] *= 1 - darkest * Math.min(share * gain, 1);
    });
  }
  const pixels = new Uint8ClampedArray(SIDE * SIDE * 4);
  for (let texel = 0; texel < SIDE * SIDE; texel++) {
    // The faint tail is bent down to nothing, so that the shadow has an end that a picture can hold.
    const dark = Math.max(1 - light[texel] - FAINTEST, 0);
    pixels[texel * 4 + 3] = (255 * dark * dark) / (dark + FAINTEST);
  }
  return pixels;
}

/** A convex polygon around all that is not clear, as UVs. Unlike the whole square, it is fit to frame a picture by. */
function outlineOf(pixels: Uint8ClampedArray): number[][] {
  const directions = Array.from({ length: CORNERS }, (_, corner) => sinCos((360 * corner) / CORNERS));
  const reaches = directions.map(() => 0);
  for (let texel = 0; texel < SIDE * SIDE; texel++) {
    if (pixels[texel * 4 + 3] === 0) continue;
    const [u, v] = [((texel % SIDE) + 0.5) / SIDE - 0.5, (Math.floor(texel / SIDE) + 0.5) / SIDE - 0.5];
    for (let side = 0; side < CORNERS; side++)
      reaches[side] = Math.max(reaches[side], u * directions[side][0] + v * directions[side][1]);
  }
  return directions.map(([au, av], side) => {
    const next = (side + 1) % CORNERS;
    const [[bu, bv], a, b] = [directions[next], reaches[side] + 1 / SIDE, reaches[next] + 1 / SIDE];
    const determinant = au * bv - av * bu;
    return [0.5 + (a * bv - b * av) / determinant, 0.5 + (b * au - a * bu) / determinant];
  });
}

/**
 * Adds a soft contact shadow under a model as it stands now: a black, translucent plane, so that a transparent
 * background stays transparent. If any light has `castShadow`, a shadow catcher under it shows those shadows too.
 * Returns null if the model has no vertices.
 * For a moving model, `within` gives world bounds that hold all its poses, so that the ground stays where it is.
 *
 * @example
 * await createGroundShadow(scene, chair);
 */
export async function createGroundShadow(parent: Object3D, model: Object3D, within?: Bounds): Promise<Mesh | null> {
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
  const projection = centredProjection(false, SIDE / span, SIDE, SIDE);
  const fromBelow: Viewpoint = { ...projection, eye: [x, floor, z], right, up, forward, near: 0, far: Infinity };
  const { opaque, glass } = await renderDepthMaps(scene, [model], fromBelow);
  const pixels = shadowPixels(opaque, glass, SIDE / span);

  const matrix = multiply(toParent, [...IDENTITY.slice(0, 12), x, floor, z, 1]);
  const outline = outlineOf(pixels);
  const plane = new Mesh(parent, {
    name: 'ground shadow',
    positions: outline.flatMap(([u, v]) => [(u - 0.5) * span, 0, (v - 0.5) * span]),
    uvs: outline.flat(),
    indices: outline.slice(2).flatMap((_, corner) => [0, corner + 1, corner + 2]),
    matrix,
    style: 'shaded',
    castShadow: false,
    inPasses: false,
  });
  const material = new Material(plane, { unlit: true, alphaMode: 'blend', baseColor: [0, 0, 0] });
  material.baseColorMap = new Texture(material, { image: { width: SIDE, height: SIDE, pixels }, repeat: 'clamp' });
  plane.material = material;
  addShadowCatcher(plane, scene, bounds);
  return plane;
}
