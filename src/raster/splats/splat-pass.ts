/** Splats in a frame: in its picture, around the meshes, and in its data passes. Imported only for a scene that has some. */

import { rayThrough } from '../../frame/projection.js';
import { srgbToLinear } from '../../math/color.js';
import { clamp } from '../../math/elementary.js';
import { transformDirection } from '../../math/matrix.js';
import { cross, dot, normalize, scale, type Vector3, vector3 } from '../../math/vector.js';
import type { PlacedSplats } from '../../prepare/placed-splats.js';
import { Block } from '../../runtime/block.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import { splatAxes } from '../../scene/geometry/splat-data.js';
import type { Pass } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import { DataPixel } from '../tile/data-output.js';
import { depthAt } from '../viewport.js';
import { drawMeshDepths } from './mesh-depths.js';
import { Footprint } from './records.js';
import { type Plane, SplatRasterizer } from './splat-rasterizer.js';

/** Across its flattest axis, on either side. */
function normalOf({ arrays, count, world }: PlacedSplats, splat: number): Vector3 {
  const [axes, sizes] = [new Float64Array(9), heapArray(Float32Array, arrays.scales + 12 * splat, 3).map(Math.abs)];
  splatAxes(heapArray(Float32Array, arrays.rotations, 4 * count), splat, axes);
  const flattest = sizes.indexOf(Math.min(...sizes));
  const [u, v] = [1, 2].map((step) =>
    transformDirection(
      world,
      vector3((part) => axes[3 * ((flattest + step) % 3) + part]),
    ),
  );
  return normalize(cross(u, v));
}

function baseColorOf({ arrays, isLinear }: PlacedSplats, splat: number): Vector3 {
  const color = heapArray(Float32Array, arrays.colors + 16 * splat, 3).map((channel) => clamp(channel, 0, 1) || 0);
  return vector3((channel) => (isLinear ? color[channel] : srgbToLinear(color[channel])));
}

export class SplatPass {
  private constructor(
    private readonly rasterizer: Rasterizer,
    private readonly splats: SplatRasterizer,
  ) {}

  static async of(rasterizer: Rasterizer, placed: readonly PlacedSplats[]): Promise<SplatPass> {
    return new SplatPass(rasterizer, await SplatRasterizer.of(rasterizer, placed));
  }

  get placed(): readonly PlacedSplats[] {
    return this.splats.placed;
  }

  /**
   * Draws the background, the splats behind the meshes, the colour pass, and the splats in front. So the meshes' edges,
   * glass and blended surfaces lie over splats as they do over any page. Tells whether anything shows.
   */
  async drawAround(color: Pass): Promise<boolean> {
    const { rasterizer, splats } = this;
    const [picture, output] = [color.fields as Plane, splats.colorSpace];
    await rasterizer.draw({ ...color, required: 0 });
    if (rasterizer.tables.instances.count === 0) return splats.draw({ output }, picture);
    const limits = await drawMeshDepths(rasterizer, color);
    const shown = [
      await splats.draw({ output, behind: true }, picture, limits),
      await rasterizer.draw({ ...color, sky: undefined, fields: { ...color.fields, keep: 1 } }),
      await splats.draw({ output }, picture, limits),
    ];
    return shown.includes(true);
  }

  /** Adds them to the output of a data pass. Their ids follow those of the meshes. */
  async addToData({ output, outputStride }: Plane, value: 'normal' | 'baseColor'): Promise<void> {
    const { camera, tables } = this.rasterizer;
    const { firsts, footprints, placed } = this.splats;
    const pixelAt = (x: number, y: number): number => output + y * outputStride + x * DataPixel.size;
    const meshDepth = (x: number, y: number): number =>
      heapView().getInt32(pixelAt(x, y) + DataPixel.offsets.id, true)
        ? heapView().getFloat32(pixelAt(x, y) + DataPixel.offsets.depth, true)
        : camera.far;
    await this.forEachSurface(meshDepth, (x, y, depth, footprint) => {
      const number = (footprint - footprints) / Footprint.size;
      let [index, end] = [0, placed.length];
      while (end - index > 1) {
        const middle = (index + end) >> 1;
        if (firsts[middle] <= number) index = middle;
        else end = middle;
      }
      let normal = (value === 'normal' ? normalOf : baseColorOf)(placed[index], number - firsts[index]);
      if (value === 'normal' && dot(normal, rayThrough(camera, x + 0.5, y + 0.5).direction) > 0)
        normal = scale(normal, -1);
      DataPixel.write(heapView(), pixelAt(x, y), { normal, depth, id: tables.instances.count + 1 + index });
    });
  }

  /** Adds them to a map of metres along the view axis. */
  addToDepths(depths: Float32Array): Promise<void> {
    const { width } = this.rasterizer.camera;
    return this.forEachSurface(
      (x, y) => depths[y * width + x],
      (x, y, depth) => {
        depths[y * width + x] = depth;
      },
    );
  }

  /**
   * Splats have no surface, so the one at which half of a pixel is covered stands for it. Unlike a mean, that median
   * never floats between an edge and what is behind it. Both functions deal in metres.
   */
  private async forEachSurface(
    meshDepth: (x: number, y: number) => number,
    visit: (x: number, y: number, depth: number, footprint: number) => void,
  ): Promise<void> {
    const { camera, scope } = this.rasterizer;
    const [{ width, height }, row] = [camera, Math.ceil(camera.width / 4) * 4];
    const [limits, medians] = [0, 1].map(() => scope.own(Block.zeroed(4 * row * height)));
    const planeOf = ({ address }: Block): Plane => ({ output: address, outputStride: 4 * row });
    const depths = limits.view(Float32Array);
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) depths[y * row + x] = depthAt(camera, meshDepth(x, y));
    await this.splats.draw({ output: 'median' }, planeOf(medians), planeOf(limits));
    const [found, memory] = [medians.view(Uint32Array), heapView()];
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const footprint = found[y * row + x];
        // `depthAt` is its own inverse.
        if (footprint)
          visit(x, y, depthAt(camera, memory.getFloat32(footprint + Footprint.offsets.depth, true)), footprint);
      }
    }
    for (const block of [limits, medians]) block.release();
  }
}
