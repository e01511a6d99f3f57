/** What moves a mesh's points: a skin, blend shapes, or time samples of the points themselves. */
import { gather } from '../../../math/gather.js';
import { IDENTITY, multiply } from '../../../math/matrix.js';
import type { Mesh } from '../../../scene/nodes/mesh.js';
import type { LoadContext } from '../../load-context.js';
import { type BlendShape, inBetweenWeights, morphOptions } from '../../mesh/morph-targets.js';
import { coordinatesOf } from '../../mesh/polygon-mesh.js';
import type { Shape } from '../../mesh/shape.js';
import { tupleIn } from '../composition/attribute.js';
import type { Prim } from '../composition/stage.js';
import { type Place, primvarOf, upwards } from './place.js';
import type { Skeleton } from './skeletons.js';
import type { Timeline } from './timeline.js';
import { affine } from './transforms.js';

/** Each sample of a mesh's points is a morph target. More vertices than this in all of them are not worth their memory. */
const MOST_SAMPLED_VERTICES = 5_000_000;
/** Each key has a weight for every sample. */
const MOST_SAMPLES = 2000;

interface Deformed {
  readonly shape: Shape;
  readonly origins: Uint32Array;
}

export function addSkin(
  mesh: Mesh,
  place: Place,
  skeleton: Skeleton,
  { origins }: Deformed,
  context: LoadContext,
): void {
  const [indices, weights] = ['skel:jointIndices', 'skel:jointWeights'].map(
    (name) => primvarOf(place, name)?.attribute,
  );
  if (!indices || !weights) return;
  const order = upwards(place)
    .map(({ prim }) => prim.get('skel:joints').texts())
    .find((paths) => paths.length > 0);
  const joints = order?.map((path) => skeleton.joints.get(path)) ?? [...skeleton.joints.values()];
  const [numbers, shares] = [indices.numbers(), weights.numbers()];
  const width = Number(indices.field('elementSize') ?? 1);
  if (
    !Number.isInteger(numbers.length / width) ||
    !Number.isInteger(width) ||
    width < 1 ||
    shares.length !== numbers.length
  ) {
    context.warn(place.prim.describe('is shown without its skin: its joint indices and weights do not fit each other'));
    return;
  }
  context.budget.spend('array values', origins.length * width * 2);
  context.budget.spend('joints', joints.length);
  const picks = numbers.length === width ? new Uint32Array(origins.length) : origins;
  const jointIndices = gather(numbers, width, picks, Uint32Array);
  const jointWeights = gather(shares, width, picks, Float32Array).map((share, at) =>
    share > 0 && joints[jointIndices[at]] ? share : 0,
  );
  const toSkeleton = multiply(
    affine(primvarOf(place, 'skel:geomBindTransform')?.attribute.tuple(IDENTITY) ?? IDENTITY),
    mesh.matrix,
  );
  Object.assign(mesh, { jointIndices, jointWeights });
  mesh.inverseBindMatrices = joints.flatMap((joint) => multiply(joint?.inverseBind ?? IDENTITY, toSkeleton));
  mesh.joints = joints.map((joint) => joint?.group ?? null);
}

/** A blend shape and its in-betweens. */
function shapesOf(target: Prim | undefined): BlendShape[] {
  if (!target) return [];
  const points = target.get('pointIndices').numbers();
  const shapeOf = (name: string, peak: unknown): BlendShape => ({
    offsets: target.get(name).numbers(),
    indices: points.length > 0 ? points : undefined,
    peak: Number(peak) || 0,
  });
  const between = target.propertyNames.filter((name) => /^inbetweens:[^:]+$/.test(name));
  return [shapeOf('offsets', 1), ...between.map((name) => shapeOf(name, target.get(name).field('weight')))];
}

function setMorphs(
  mesh: Mesh,
  prim: Prim,
  shapes: readonly BlendShape[],
  { shape, origins }: Deformed,
  context: LoadContext,
): void {
  const positions = coordinatesOf(prim.get('points').numbers(), 3);
  Object.assign(mesh, morphOptions(shapes, shape, origins, positions, context.budget));
}

export function addMorphs(
  mesh: Mesh,
  prim: Prim,
  animation: Prim | undefined,
  geometry: Deformed,
  timeline: Timeline,
  context: LoadContext,
): void {
  const channels = prim
    .get('skel:blendShapeTargets')
    .targets()
    .map((path) => shapesOf(prim.stage.primAt(path)));
  if (channels.flat().length === 0) {
    addPointSamples(mesh, prim, geometry, timeline, context);
    return;
  }
  setMorphs(mesh, prim, channels.flat(), geometry, context);
  const places = new Map(
    animation
      ?.get('blendShapes')
      .texts()
      .map((name, index) => [name, index]),
  );
  const [names, sliders] = [prim.get('skel:blendShapes').texts(), animation?.get('blendShapeWeights')];
  const weightsAt = (time?: number): number[] => {
    const values = sliders?.numbers(time) ?? [];
    context.budget.spend('morph weights', channels.flat().length);
    return channels.flatMap((shapes, index) =>
      inBetweenWeights(shapes, tupleIn(values, places.get(names[index]) ?? -1, [0])[0]),
    );
  };
  mesh.morphWeights = weightsAt();
  const hasInBetweens = channels.some(({ length }) => length > 1);
  if (sliders) timeline.add(mesh, 'morphWeights', timeline.timesOf([sliders], hasInBetweens), weightsAt);
}

function addPointSamples(mesh: Mesh, prim: Prim, geometry: Deformed, timeline: Timeline, context: LoadContext): void {
  const points = prim.get('points');
  const times = timeline.timesOf([points]);
  if (times.length === 0) return;
  const rest = points.numbers();
  const isSmall = times.length <= MOST_SAMPLES && times.length * geometry.origins.length <= MOST_SAMPLED_VERTICES;
  const samples = isSmall ? times.map((time) => points.numbers(time)) : [];
  if (!isSmall || samples.some(({ length }) => length !== rest.length)) {
    context.warn(
      prim.describe(
        `holds still: ${isSmall ? 'its number of points changes' : 'it has too many samples of its points'}`,
      ),
    );
    return;
  }
  context.budget.spend('array values', samples.length * rest.length);
  const shapes = samples.map((sample) => ({
    offsets: new Float32Array(sample).map((value, at) => value - rest[at]),
    indices: undefined,
    peak: 1,
  }));
  setMorphs(mesh, prim, shapes, geometry, context);
  mesh.morphWeights = times.map(() => 0);
  timeline.add(mesh, 'morphWeights', times, (time) => times.map((own) => Number(own === time)));
}
