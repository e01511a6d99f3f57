import type { TrackOptions } from '../../../animation/clip.js';
import { keysOf } from '../../sampled-tracks.js';
import type { FbxObject, Moment } from '../document.js';
import type { Take } from './take.js';

/** An attribute of one of our nodes that follows some of the file's properties. */
export interface Driver extends Pick<TrackOptions, 'target' | 'property' | 'interpolation'> {
  readonly inputs: readonly (readonly [object: FbxObject, property: string])[];
  value(moment: Moment): readonly number[];
}

export function drivenTracks(drivers: readonly Driver[], take: Take): TrackOptions[] {
  return drivers.flatMap(({ inputs, value, ...track }) => {
    take.budget.spend('listed values', inputs.length + 1);
    if (!inputs.some(([object, property]) => take.animates(object, property))) return [];
    const times = take.timesFor(inputs.flatMap(([object, property]) => take.curvesOf(object, [property])));
    const samples = times.map((time) => {
      const sample = value(take.at(time));
      take.budget.spend('morph weights', sample.length);
      return sample;
    });
    return { ...track, ...keysOf(times, samples) };
  });
}
