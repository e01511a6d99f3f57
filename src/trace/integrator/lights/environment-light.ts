/**
 * Importance sampling of the environment, by a piecewise-constant distribution over an equirectangular grid, and the
 * miss kernel that adds its light to escaping paths.
 */
import {
  atan2,
  cosTurns,
  type DataOf,
  F32x4,
  forRange,
  I32,
  type I32x4,
  LANES,
  Mask,
  pointer,
  sinTurns,
  Vec2,
  Vec3,
  variable,
} from '../../../kernel/index.js';
import { sinCos } from '../../../math/elementary.js';
import type { ResourceScope } from '../../../runtime/block.js';
import { runKernel } from '../../../runtime/derived.js';
import { heapArray, heapView } from '../../../runtime/heap.js';
import type { Slot } from '../../../runtime/kernel-table.js';
import { kernel } from '../../../runtime/kernels.js';
import { ambientIrradiance, LightingRecord, type LightingView, skyRadiance } from '../../../shading/lights/lighting.js';
import { PathPacket, powerHeuristic, safe } from '../path-packet.js';
import { type IntegratorView, PathFlag, stageKernel, type TraceFeatures } from '../path-records.js';
import { accumulate, probabilityOf, sampleDiscrete } from './distribution.js';

const [COLUMNS, ROWS] = [256, 128];
const ROW_BYTES = (COLUMNS + 1) * 4;
const FIRST_ROW = (ROWS + 1) * 4;
/** Cells that are darker than the mean keep this share of their weight. */
const LEAST_WEIGHT = 0.1;

type SkyFeatures = Pick<TraceFeatures, 'studio' | 'rotated'>;

export function radianceOfSky(lighting: LightingView, { studio, rotated }: SkyFeatures, direction: Vec3): Vec3 {
  return skyRadiance(lighting, { rotated, punctual: false, shadows: false }, studio, direction);
}

/** `place` is in cells. */
function directionAt(place: Vec2): Vec3 {
  const [round, down] = [place.x.mul(1 / COLUMNS), place.y.mul(0.5 / ROWS)];
  return new Vec3(sinTurns(down).mul(cosTurns(round)), cosTurns(down), sinTurns(down).mul(sinTurns(round)));
}

const sineOf = ({ x, z }: Vec3): F32x4 => x.square().add(z.square()).sqrt();

function perSolidAngle(cellProbability: F32x4, direction: Vec3): F32x4 {
  return cellProbability.mul((COLUMNS * ROWS) / (2 * Math.PI * Math.PI)).div(sineOf(direction).max(1e-6));
}

export function sampleSky(integrator: IntegratorView, random: Vec2): { direction: Vec3; density: F32x4 } {
  const row = sampleDiscrete(integrator.skyCells.get(), ROWS, random.y);
  const column = sampleDiscrete(
    row.index.mul(ROW_BYTES).add(integrator.skyCells.get().add(FIRST_ROW)),
    COLUMNS,
    random.x,
  );
  const direction = directionAt(
    new Vec2(column.index.toFloat().add(column.rest), row.index.toFloat().add(row.rest)),
  ).normalize();
  return { direction, density: perSolidAngle(row.probability.mul(column.probability), direction) };
}

export function skyDensity(integrator: IntegratorView, direction: Vec3): F32x4 {
  const cellOf = (share: F32x4, count: number): I32x4 =>
    share
      .mul(count)
      .toInt()
      .max(0)
      .min(count - 1);
  const row = cellOf(atan2(sineOf(direction), direction.y).mul(1 / Math.PI), ROWS);
  const column = cellOf(
    atan2(direction.z, direction.x)
      .mul(0.5 / Math.PI)
      .fract(),
    COLUMNS,
  );
  const inRow = probabilityOf(row.mul(ROW_BYTES).add(integrator.skyCells.get().add(FIRST_ROW)), column);
  return perSolidAngle(probabilityOf(integrator.skyCells.get(), row).mul(inRow), direction);
}

/** Measures one row of cells. Lookups reach each cell's edges, where filtering spreads a neighbour's light. */
function measureKernel({ studio, rotated }: SkyFeatures): Slot {
  const parameters = { row: I32, thread: I32, lighting: I32, table: I32, steps: I32 };
  return kernel('measureSky', [studio, rotated], parameters, ({ row, lighting, table, steps }) => {
    forRange(0, COLUMNS, 4, (column) => {
      const sum = variable(F32x4.of(0));
      forRange(0, steps.add(1), 1, (down) =>
        forRange(0, steps.add(1), 1, (across) => {
          const within = new Vec2(across.toF32(), down.toF32()).div(steps.toF32());
          const direction = directionAt(within.add(new Vec2(F32x4.of(LANES).add(column.toF32()), row.toF32())));
          const radiance = radianceOfSky(LightingRecord.at(lighting), { studio, rotated }, direction);
          sum.update((old) => old.add(radiance.dot(new Vec3(1)).clamp(0, 1e20)));
        }),
      );
      pointer(table.add(row.mul(ROW_BYTES)).add(column.shl(2)))
        .plus(FIRST_ROW + 4)
        .store(sum.get());
    });
  });
}

/** Returns the address of the sky's distributions, or 0 if it is black. */
export async function tabulateSky(
  lighting: DataOf<typeof LightingRecord>,
  features: SkyFeatures,
  scope: ResourceScope,
  threads: number,
): Promise<number> {
  const [record, table] = [scope.allocate(LightingRecord.size), scope.allocate(FIRST_ROW + ROWS * ROW_BYTES)];
  LightingRecord.write(heapView(), record, lighting);
  const { width = 1, height = 1 } = lighting.panorama ?? {};
  const steps = Math.ceil(Math.max(width / COLUMNS, height / ROWS));
  await runKernel(measureKernel(features), [record, table, steps], ROWS, threads);

  const rows = Array.from({ length: ROWS }, (_, row) => ({
    cells: heapArray(Float32Array, table + FIRST_ROW + row * ROW_BYTES, COLUMNS + 1).fill(0, 0, 1),
    area: sinCos(((row + 0.5) * 180) / ROWS)[0],
  }));
  const total = rows.reduce((sum, { cells, area }) => sum + area * cells.reduce((a, b) => a + b), 0);
  const mean = (total * Math.PI) / (2 * ROWS * COLUMNS);
  const rowTotals = heapArray(Float32Array, table, ROWS + 1);
  rows.forEach(({ cells, area }, row) => {
    // The BRDF's own samples find even light well enough (Karlík et al., "MIS Compensation", 2019).
    for (let at = 1; at <= COLUMNS; at++) cells[at] = Math.max(cells[at] - mean, cells[at] * LEAST_WEIGHT);
    rowTotals[row + 1] = area * accumulate(cells);
  });
  return accumulate(rowTotals) > 0 ? table : 0;
}

/** Ends the paths of a group that have left the scene. */
export function missKernel({ studio, rotated, skybox, sky, ambient }: TraceFeatures): Slot {
  return stageKernel('shadeMisses', [studio, rotated, skybox, sky, ambient], (stage) => {
    const { integrator, scratch } = stage;
    const paths = new PathPacket(stage);
    const [direction, throughput] = [paths.get((path) => path.ray.direction).xyz, paths.get((path) => path.throughput)];
    const fromCamera = paths.bounce.eq(0);
    const seesBackground = skybox ? Mask.of(false) : paths.has(PathFlag.onlyThrough);
    const radiance = radianceOfSky(integrator.lighting, { studio, rotated }, direction);
    const weight = sky
      ? fromCamera.select(F32x4.of(1), powerHeuristic(throughput.w, skyDensity(integrator, direction)))
      : 1;
    paths.addLight(radiance.mul(weight).mul(throughput.xyz).where(seesBackground.not(), 0), Mask.of(true), 1);
    if (ambient) {
      // The light from afar that gives an open surface that irradiance: a cosine lobe keeps 2/3 of what varies with direction.
      const light = ambientIrradiance(integrator.lighting, direction.mul(1.5))
        .max(0)
        .mul(1 / Math.PI);
      paths.addLight(light.mul(throughput.xyz).where(seesBackground.or(fromCamera).not(), 0), Mask.of(true), 1);
    }
    paths.set((path) => path.background, safe(throughput.xyz).where(seesBackground, 0), 0);
    paths.setGuideAlbedo(
      paths.has(PathFlag.guiding).andNot(fromCamera),
      radiance.saturate().where(seesBackground.not(), 1).mul(throughput.xyz),
    );
    scratch.survivors.set(0);
  });
}
