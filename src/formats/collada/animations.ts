/**
 * A file's animations, as clips. Channels may move any number of any of a node's transforms, so their product is
 * sampled, closely enough for straight lines between the samples to follow it.
 */
import type { TrackOptions } from '../../animation/clip.js';
import { type Affine, decompose } from '../../math/affine.js';
import { clamp } from '../../math/elementary.js';
import type { Group } from '../../scene/nodes/group.js';
import type { Mesh } from '../../scene/nodes/mesh.js';
import { type LoadContext, quoted } from '../load-context.js';
import { addClip, keysOf, sameNumbers, transformTracks } from '../sampled-tracks.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { type Channel, readChannel } from './channels.js';
import type { Sources } from './sources.js';
import { isTransform, localMatrix, statedNumbers } from './transforms.js';

/** What the document's elements became. */
export interface Animatable {
  readonly groups: ReadonlyMap<XmlElement, Group>;
  /** By the `<source>` of their weights. */
  readonly morphed: ReadonlyMap<XmlElement, readonly Mesh[]>;
}

interface Span {
  readonly start: number | undefined;
  readonly end: number | undefined;
}

/** A time, and the start of the stretch between keys that it counts as part of. */
type Moment = readonly [time: number, start: number];

const [STEPS_PER_SECOND, MOST_CURVE_STEPS] = [120, 32];
const [DEGREES_PER_STEP, MOST_TURN_STEPS] = [5, 3600];

function stepsBetween(from: number, to: number, { curve, element, first }: Channel): number {
  const shape = curve.shapeAt(from);
  if (shape === 'step') return 1;
  const isCurved = shape === 'curved' || element.tag === 'lookat';
  const field = 3 - first;
  const turns = element.tag === 'rotate' && field >= 0 && field < curve.size;
  const degrees = (turns && Math.abs(curve.at(to, field, from) - curve.at(from, field))) || 0;
  return Math.max(
    isCurved ? clamp(Math.ceil((to - from) * STEPS_PER_SECOND), 1, MOST_CURVE_STEPS) : 1,
    Math.min(Math.ceil(degrees / DEGREES_PER_STEP), MOST_TURN_STEPS),
  );
}

/** Where a value jumps, there are two moments with one time. */
function momentsOf(channels: readonly Channel[], { start, end }: Span, { budget }: LoadContext): Moment[] {
  const all = new Set([start, end].filter((time) => time !== undefined));
  for (const { curve } of channels) {
    budget.spend('listed values', curve.times.length);
    for (const time of curve.times) all.add(clamp(time, start ?? -Infinity, end ?? Infinity));
  }
  const keys = Float64Array.from(all).sort();
  const moments: Moment[] = [[keys[0], keys[0]]];
  for (let key = 1; key < keys.length; key++) {
    const [from, to] = [keys[key - 1], keys[key]];
    const steps = channels.reduce((most, channel) => Math.max(most, stepsBetween(from, to, channel)), 1);
    budget.spend('sampled keys', (steps + 1) * channels.length);
    for (let step = 1; step < steps; step++) moments.push([from + ((to - from) * step) / steps, from]);
    if (channels.some(({ curve }) => !sameNumbers(curve.valueAt(to, from), curve.valueAt(to))))
      moments.push([to, from]);
    moments.push([to, to]);
  }
  return moments;
}

/** `stated`, with the numbers that the channels give at a moment. */
function animated(stated: ArrayLike<number>, channels: readonly Channel[], moment: Moment): Float64Array {
  const numbers = Float64Array.from(stated);
  for (const { curve, first } of channels) {
    curve.valueAt(...moment).forEach((value, field) => {
      numbers[first + field] = value;
    });
  }
  return numbers;
}

const isSheared = ({ shear, scale }: Affine): boolean =>
  shear?.some((entry) => Math.abs(entry) > 1e-3 * Math.max(...scale.map(Math.abs))) ?? false;

function groupedBy<T>(channels: readonly Channel[], keyOf: (channel: Channel) => T): Map<T, Channel[]> {
  const groups = new Map<T, Channel[]>();
  for (const channel of channels) {
    const known = groups.get(keyOf(channel));
    if (known) known.push(channel);
    else groups.set(keyOf(channel), [channel]);
  }
  return groups;
}

function nodeTracks(
  node: XmlElement,
  target: Group,
  channels: Channel[],
  span: Span,
  context: LoadContext,
): TrackOptions[] {
  const moments = momentsOf(channels, span, context);
  const times = moments.map(([time]) => time);
  const byElement = groupedBy(channels, ({ element }) => element);
  const stated = new Map(node.children.filter(isTransform).map((element) => [element, statedNumbers(element)]));
  context.budget.spend('sampled keys', moments.length * node.children.length);
  const matrices = moments.map((moment) =>
    localMatrix(node, (element) => animated(stated.get(element) ?? [], byElement.get(element) ?? [], moment)),
  );
  const poses = matrices.map((matrix) => decompose(matrix));
  // Position, rotation and scale go between keys the better way, but cannot hold a shear.
  if ([decompose(target.matrix), ...poses].some(isSheared))
    return [{ target, property: 'matrix', ...keysOf(times, matrices) }];
  return transformTracks(target, times, poses);
}

function tracksOf(
  channels: Channel[],
  span: Span,
  { groups, morphed }: Animatable,
  context: LoadContext,
): TrackOptions[] {
  const keys = (own: Channel[], stated: readonly number[]): Pick<TrackOptions, 'times' | 'values'> => {
    const moments = momentsOf(own, span, context);
    context.budget.spend('listed values', moments.length * stated.length);
    return keysOf(
      moments.map(([time]) => time),
      moments.map((moment) => animated(stated, own, moment)),
    );
  };
  const byTrack = groupedBy(channels, ({ element, owner }) => (isTransform(element) ? owner : element));
  return [...byTrack.values()].flatMap((own): TrackOptions[] => {
    const [{ element, owner }] = own;
    const [group, meshes] = [groups.get(owner), morphed.get(owner)];
    if (meshes) {
      const shared = keys(own, meshes[0].morphWeights);
      return meshes.map((target) => ({ target, property: 'morphWeights', ...shared }));
    }
    if (!group) return [];
    if (isTransform(element)) return nodeTracks(owner, group, own, span, context);
    return [{ target: group, property: 'visible', ...keys(own, [1]) }];
  });
}

/** One for each `<animation_clip>`. Without those, all animations play together. */
export function addClips(
  root: Group,
  made: Animatable,
  document: XmlDocument,
  sources: Sources,
  context: LoadContext,
): void {
  const known = new Map<XmlElement, Channel | undefined>();
  const channelsIn = (animation: XmlElement): Channel[] => {
    const below = animation.descendants();
    context.budget.spend('references', below.length);
    return below.flatMap((element) => {
      if (element.tag !== 'channel') return [];
      if (!known.has(element)) known.set(element, readChannel(element, document, sources, context));
      return known.get(element) ?? [];
    });
  };
  const add = (name: string, channels: Channel[], span: Span): void =>
    addClip(root, { name, start: span.start, tracks: tracksOf(channels, span, made, context) }, context);

  const clips = document.root.all('library_animation_clips').flatMap((library) => library.all('animation_clip'));
  for (const clip of clips) {
    const channels = clip.all('instance_animation').flatMap((instance) => {
      const { url = '' } = instance.attributes;
      const animation = document.find('animation', url);
      if (!animation) context.warn(instance.describe(`is left out: ${quoted(url)} is not in this file`));
      return animation ? channelsIn(animation) : [];
    });
    const [start, end] = [clip.attributes.start, clip.attributes.end].map((text) => Number(text?.replace(',', '.')));
    const from = Number.isFinite(start) ? start : 0;
    add(clip.name, channels, { start: from, end: end > from && end < Infinity ? end : undefined });
  }
  if (clips.length > 0) return;
  const libraries = document.root.all('library_animations');
  const [channels, animations] = [
    libraries.flatMap(channelsIn),
    libraries.flatMap((library) => library.all('animation')),
  ];
  if (channels.length > 0)
    add(animations.length === 1 ? animations[0].name : '', channels, { start: undefined, end: undefined });
}
