/** Finds the older tweens that move the same numbers as a new one, without a search through all of a node's tweens. */
import type { Channel } from './channel.js';
import type { Tween } from './tween.js';

/** A tween's claim to one number of its node, in a list from the newest to the oldest. */
export interface Claim {
  readonly tween: Tween;
  older: Claim | undefined;
}

/** The newest claim to each number of a node. */
export type Claims = Map<string, Claim>;

export function claim(claims: Claims, tween: Tween, channel: Channel): Claim[] {
  return channel.keys.map((key) => {
    let older = claims.get(key);
    while (older && !older.tween.active) older = older.older;
    const made = { tween, older };
    claims.set(key, made);
    return made;
  });
}

/** The tweens with claims older than these. They are about to give way, so each is found only once. */
export function takeOlder(claims: readonly Claim[]): Set<Tween> {
  const found = new Set<Tween>();
  for (const newest of claims) {
    for (let { older } = newest; older; older = older.older) found.add(older.tween);
    newest.older = undefined;
  }
  return found;
}
