/** How much of the light from all around each lobe reflects, by view angle and roughness. Integrated once, at first use. */
import { F32x4, forRange, I32, LANES, pointer, Vec2, Vec3, variable } from '../kernel/index.js';
import { Block } from '../runtime/block.js';
import { kernelAt } from '../runtime/kernel-table.js';
import { kernel } from '../runtime/kernels.js';
import { FLOAT_TEXEL_BYTES, sampleFloats, storeTexels, unpackTexels } from './float-texels.js';
import { masking, reflect, sampleVisibleNormal, schlickWeight, visibility } from './microfacet.js';

const SIDE = 24;
const STRIDE = SIDE * FLOAT_TEXEL_BYTES;
/** Consecutive Fibonacci numbers make an even lattice on the unit square. */
const [SAMPLES, LATTICE_STEP] = [144, 89];

export interface Albedo {
  /** The GGX lobe reflects `f0 * headOn + f90 * grazing`. */
  readonly headOn: F32x4;
  readonly grazing: F32x4;
}

function integrate(cosView: F32x4, roughness: F32x4): F32x4[] {
  const alpha = roughness.square().max(1e-4);
  const view = new Vec3(cosView.square().oneMinus().sqrt(), 0, cosView);
  const sum = variable(new Vec2(0));
  forRange(0, SAMPLES, 1, (index) => {
    const count = F32x4.of(index.toF32());
    const random = new Vec2(count.mul(LATTICE_STEP), count).add(0.5).div(SAMPLES);
    const half = sampleVisibleNormal(view, alpha, random);
    const cosLight = reflect(view, half).z.max(0);
    // Of the facets that the viewer sees, the share that the light sees too.
    const lit = visibility(cosView, cosLight, alpha).mul(cosView).mul(cosLight).mul(4).div(masking(cosView, alpha));
    const weight = schlickWeight(view.dot(half));
    sum.update((total) => total.add(new Vec2(weight.oneMinus(), weight).mul(lit)));
  });
  return [...sum.get().div(SAMPLES).parts];
}

let table: number | undefined;

/** The table's address, which never changes and so may be compiled into kernels. */
function albedoTable(): number {
  if (table !== undefined) return table;
  const address = Block.permanent(STRIDE * SIDE);
  const slot = kernel('integrateAlbedo', 0, { x: I32, y: I32 }, ({ x, y }) => {
    // Columns go by the root of the cosine, to spend more of them near grazing, where the values change fastest.
    const cosView = F32x4.of(LANES)
      .add(x.toF32())
      .div(SIDE - 1)
      .square()
      .max(1e-4);
    const place = pointer(y.mul(STRIDE).add(x.mul(FLOAT_TEXEL_BYTES)).add(address));
    storeTexels(place, integrate(cosView, F32x4.of(y.toF32()).div(SIDE - 1)));
  });
  for (let y = 0; y < SIDE; y++) for (let x = 0; x < SIDE; x += 4) kernelAt(slot)(x, y);
  table = address;
  return address;
}

/** Both arguments must be within 0..1. */
export function lookUpAlbedo(cosView: F32x4, roughness: F32x4): Albedo {
  const { x, y } = unpackTexels(
    sampleFloats(albedoTable(), STRIDE, new Vec2(cosView.sqrt(), roughness).mul(SIDE - 1.0001)),
  );
  return { headOn: x, grazing: y };
}
