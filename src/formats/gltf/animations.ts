/** A file's animations, as clips. */
import { Clip, type TrackOptions } from '../../animation/clip.js';
import { type Track, valueAt } from '../../animation/track.js';
import { NinuaError } from '../../errors.js';
import { clamp } from '../../math/elementary.js';
import { Camera } from '../../scene/nodes/camera.js';
import type { Node } from '../../scene/nodes/node.js';
import { type LoadContext, quoted } from '../load-context.js';
import { TINY } from './fixtures.js';
import type { Json } from './json.js';
import { type Animated, type Made, pointerOf, resolvePointer, WIDTH } from './pointers.js';
import type { ArrayReader } from './primitive-data.js';

const INTERPOLATIONS = { STEP: 'step', LINEAR: 'linear', CUBICSPLINE: 'cubic' } as const;

type NodeTrack = Track & TrackOptions;

function converted(values: Float32Array, animated: Animated, keys: number, isCubic: boolean): Float32Array {
  if (!animated.factor && !animated.range) return values;
  const { factor = 1, offset = 0, range: [low, high] = [-Infinity, Infinity] } = animated;
  const size = values.length / keys / 3;
  return values.map((value, at) => {
    const isTangent = isCubic && Math.floor(at / size) % 3 !== 1;
    return isTangent ? value * factor : clamp(value * factor + offset, low, high);
  });
}

/** A file gives the width and the height of an orthographic view, and a camera has its height and their ratio. */
function withAspects(tracks: NodeTrack[]): NodeTrack[] {
  const sides = new Map<Camera, Record<string, Track | undefined>>();
  for (const track of tracks) {
    const { target, property } = track;
    if (target instanceof Camera && (property === WIDTH || property === 'height'))
      sides.set(target, { ...sides.get(target), [property]: track });
  }
  const aspects = Array.from(sides, ([target, { [WIDTH]: width, height }]): NodeTrack => {
    target.budget?.spend('sampled keys', (width?.times.length ?? 0) + (height?.times.length ?? 0));
    const times = Float32Array.from(new Set([...(width?.times ?? []), ...(height?.times ?? [])])).sort();
    const values = times.map((time) => {
      const across = width ? valueAt(width, time)[0] : target.height * target.aspect;
      return clamp(across / (height ? valueAt(height, time)[0] : target.height), TINY, 1 / TINY);
    });
    const interpolation = (width ?? height)?.interpolation === 'step' ? 'step' : 'linear';
    return { target, property: 'aspect', interpolation, times, values };
  });
  return [...tracks.filter(({ property }) => property !== WIDTH), ...aspects];
}

async function tracksOf(
  animation: Json,
  json: Json,
  made: Made,
  arrays: ArrayReader,
  context: LoadContext,
): Promise<TrackOptions[]> {
  const tracks: NodeTrack[] = [];
  for (const channel of animation.get('channels').items()) {
    const pointer = pointerOf(channel, json);
    if (pointer === undefined) continue;
    const animated = resolvePointer(pointer);
    if (!animated) context.warn(`${channel.path} is left out: ${quoted(pointer)} cannot be animated`);
    const targets = animated ? made.of(animated.path) : [];
    if (!animated || targets.length === 0) continue;
    const { property, type } = animated;
    const sampler = channel.get('sampler').itemOf(animation.get('samplers'));
    const interpolation = sampler.get('interpolation').choice(INTERPOLATIONS, 'LINEAR');
    const times = await arrays.values(sampler.get('input'), ['SCALAR']);
    const stored = await arrays.values(sampler.get('output'), [type]);
    context.budget.expect('tracks', tracks.length + targets.length);
    if (animated.factor || animated.range) context.budget.spend('keyframes', stored.length);
    const values = converted(stored, animated, times.length, interpolation === 'cubic');
    for (const target of targets) tracks.push({ target, property, interpolation, times, values });
  }
  return withAspects(tracks);
}

/** A broken animation is a warning and an empty clip: the model can still be shown, and the others keep their indices. */
export async function addClips(
  json: Json,
  parent: Node,
  made: Made,
  arrays: ArrayReader,
  context: LoadContext,
): Promise<void> {
  for (const animation of json.get('animations').items()) {
    try {
      new Clip(parent, { name: animation.name, tracks: await tracksOf(animation, json, made, arrays, context) });
    } catch (error) {
      if (!(error instanceof NinuaError && ['INVALID_FILE', 'INVALID_ARGUMENT'].includes(error.code))) throw error;
      context.warn(`${animation.path} is left out: ${error.message}`);
      new Clip(parent, { name: animation.name, tracks: [] });
    }
  }
}
