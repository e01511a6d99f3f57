/**
 * Where to split a view's depth among the shadow cascades of a directional light. The splits follow what the camera sees, as in
 * sample distribution shadow maps (Lauritzen et al., 2011), so a huge ground costs the subject on it no sharpness.
 */
import { log } from '../../math/elementary.js';
import { MAX_CASCADES } from '../../shading/lights/shadow-lookup.js';

/** One more cascade must lower the logarithm of the texel size by this much, averaged over the picture. */
const LEAST_GAIN = 0.12;
/** The depths come from a coarse pass, which misses the far end of a surface, so cascades end this much later. */
const SLACK = 1.1;

/** The depths at which each map ends, nearest first. A texel is about as wide as its map's end is far. */
export function cascadeEnds(depths: Float32Array, far: number): number[] {
  const candidates = [...depths.filter((depth) => depth * SLACK < far).sort()].map((depth) => depth * SLACK);
  const logs = [...candidates, far].map((depth) => log(depth));
  const chosen = [candidates.length];
  while (chosen.length < MAX_CASCADES) {
    let best = { index: -1, gain: LEAST_GAIN * depths.length };
    for (const [place, end] of chosen.entries()) {
      const before = chosen[place - 1] ?? -1;
      for (let index = before + 1; index < end; index++) {
        const gain = (index - before) * (logs[end] - logs[index]);
        if (gain > best.gain) best = { index, gain };
      }
    }
    if (best.index < 0) break;
    chosen.push(best.index);
    chosen.sort((a, b) => a - b);
  }
  return chosen.map((index) => candidates[index] ?? far);
}
