import { checkLimit } from '../../../limits.js';
import { Group } from '../../../scene/nodes/group.js';
import type { LoadContext } from '../../load-context.js';
import { composedList } from '../composition/site.js';
import type { Place } from './place.js';
import { poseIn } from './skeletons.js';
import type { Timeline } from './timeline.js';

const INSTANCES_PER_SLICE = 1024;

/** Gives each point a group, and makes that one more parent of its prototype. */
export async function scatter(
  { prim, group }: Place,
  prototypes: readonly (Group | undefined)[],
  timeline: Timeline,
  context: LoadContext,
): Promise<void> {
  const [kinds, ids, hidden] = ['protoIndices', 'ids', 'invisibleIds'].map((name) => prim.get(name).numbers());
  checkLimit('instances', kinds.length, 'the number of its instances');
  context.budget.expect('nodes', kinds.length);
  context.budget.spend('listed values', kinds.length + hidden.length);
  const absent = new Set([...hidden, ...composedList(prim.opinions, 'inactiveIds', context.budget, (id) => [id, id])]);
  const attributes = ['positions', prim.get('orientationsf').source ? 'orientationsf' : 'orientations', 'scales'].map(
    (name) => prim.get(name),
  );
  let times = timeline.timesOf(attributes);
  const [now, ...samples] = [undefined, ...times].map((time) => attributes.map((attribute) => attribute.numbers(time)));
  if (samples.some(([positions]) => positions.length !== now[0].length)) {
    context.warn(prim.describe('holds still: its number of points changes'));
    times = [];
  }
  for (let index = 0; index < kinds.length; index++) {
    const prototype = prototypes[kinds[index]];
    if (!prototype || absent.has(ids[index] ?? index)) continue;
    const instance = new Group(group, poseIn(now, index));
    instance.add(prototype);
    timeline.addPoses(instance, times, (key) => poseIn(samples[key], index));
    if (index % INSTANCES_PER_SLICE === 0)
      await context.checkpoint({ stage: 'build', done: index, total: kinds.length });
  }
}
