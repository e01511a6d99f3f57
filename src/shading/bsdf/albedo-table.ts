/** How much of the light from all around a lobe reflects, by view angle and roughness. Each is integrated at first use. */
import { cosTurns, F32x4, forRange, I32, LANES, pointer, sinTurns, Vec2, Vec3, variable } from '../../kernel/index.js';
import { FIXED_TABLES } from '../../runtime/block.js';
import { heapArray } from '../../runtime/heap.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { keepForBuild, prebuilt } from '../../runtime/prebuilt.js';
import { FLOAT_TEXEL_BYTES, sampleFloats, storeTexels, unpackTexels } from '../textures/float-texels.js';
import { masking, reflect, sampleVisibleNormal, schlickWeight, visibility } from './microfacet.js';
import { sheenLobe } from './sheen.js';

const SIDE = 24;
const STRIDE = SIDE * FLOAT_TEXEL_BYTES;

/** One sample of up to three integrals. The normal is +Z, and `random` is in the unit square. */
type Integrand = (view: Vec3, roughness: F32x4, random: Vec2) => Vec3;

/** Fills a table, and returns its address. `lattice` is two consecutive Fibonacci numbers, which spread samples evenly. */
function tabulate(name: string, place: 0 | 1, [step, samples]: [number, number], integrand: Integrand): number {
  const address = FIXED_TABLES.address + place * STRIDE * SIDE;
  const [bytes, built] = [() => heapArray(Uint8Array, address, STRIDE * SIDE), prebuilt(name)];
  if (built) {
    bytes().set(built);
    return address;
  }
  const slot = kernel(name, 0, { table: I32, x: I32, y: I32 }, ({ table, x, y }) => {
    // Columns go by the root of the cosine, to spend more of them near grazing, where the values change fastest.
    const cosView = F32x4.of(LANES)
      .add(x.toF32())
      .div(SIDE - 1)
      .square()
      .max(1e-4);
    const view = new Vec3(cosView.square().oneMinus().sqrt(), 0, cosView);
    const roughness = F32x4.of(y.toF32()).div(SIDE - 1);
    const sum = variable(new Vec3(0));
    forRange(0, samples, 1, (index) => {
      const count = F32x4.of(index.toF32());
      sum.update((total) =>
        total.add(integrand(view, roughness, new Vec2(count.mul(step), count).add(0.5).div(samples))),
      );
    });
    storeTexels(pointer(y.mul(STRIDE).add(x.mul(FLOAT_TEXEL_BYTES)).add(table)), sum.get().div(samples).parts);
  });
  for (let y = 0; y < SIDE; y++) for (let x = 0; x < SIDE; x += 4) kernelAt(slot)(address, x, y);
  keepForBuild(name, bytes());
  return address;
}

/** A table's address never changes, so it is compiled into the kernel. Both arguments must be within 0..1. */
function lookUp(table: number, cosView: F32x4, roughness: F32x4): readonly F32x4[] {
  return unpackTexels(sampleFloats(table, STRIDE, new Vec2(cosView.sqrt(), roughness).mul(SIDE - 1.0001))).parts;
}

const specularSample: Integrand = (view, roughness, random) => {
  const alpha = roughness.square().max(1e-4);
  const half = sampleVisibleNormal(view, alpha, random);
  const [cosView, cosLight] = [view.z, reflect(view, half).z.max(0)];
  // Of the facets that the viewer sees, the share that the light sees too.
  const lit = visibility(cosView, cosLight, alpha).mul(cosView).mul(cosLight).mul(4).div(masking(cosView, alpha));
  const weight = schlickWeight(view.dot(half));
  return new Vec3(weight.oneMinus(), weight, 0).mul(lit);
};

const sheenSample: Integrand = (view, roughness, random) => {
  // Squaring crowds the samples towards the horizon, where the lobe is.
  const cosLight = random.y.square();
  const radius = cosLight.square().oneMinus().sqrt();
  const light = new Vec3(radius.mul(cosTurns(random.x)), radius.mul(sinTurns(random.x)), cosLight);
  const weight = sheenLobe(view.z, cosLight, light.add(view).normalize().z, roughness)
    .mul(random.y)
    .mul(4 * Math.PI);
  return new Vec3(1, cosLight, cosTurns(random.x)).mul(weight);
};

export interface Albedo {
  /** The GGX lobe reflects `f0 * headOn + f90 * grazing`. */
  readonly headOn: F32x4;
  readonly grazing: F32x4;
}

let specularTable: number | undefined;
let sheenTable: number | undefined;

function filledSpecularTable(): number {
  specularTable ??= tabulate('integrateSpecular', 0, [89, 144], specularSample);
  return specularTable;
}

function filledSheenTable(): number {
  sheenTable ??= tabulate('integrateSheen', 1, [233, 377], sheenSample);
  return sheenTable;
}

/** Writing a kernel fills the tables that it reads. This is for one that may be prebuilt. */
export function fillAlbedoTables(hasSheen: boolean): void {
  filledSpecularTable();
  if (hasSheen) filledSheenTable();
}

export function lookUpAlbedo(cosView: F32x4, roughness: F32x4): Albedo {
  const [headOn, grazing] = lookUp(filledSpecularTable(), cosView, roughness);
  return { headOn, grazing };
}

export interface SheenAlbedo {
  /** It passes 1 at grazing angles, where the published lobe creates energy. */
  readonly total: F32x4;
  /** Of the light that it gathers, the mean cosine to the normal, and the mean cosine of the bearing from the viewer's. */
  readonly height: F32x4;
  readonly lean: F32x4;
}

export function lookUpSheenAlbedo(cosView: F32x4, roughness: F32x4): SheenAlbedo {
  const [total, height, lean] = lookUp(filledSheenTable(), cosView, roughness);
  return { total, height: height.div(total).saturate(), lean: lean.div(total).clamp(-0.5, 0.5) };
}
