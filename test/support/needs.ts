/** Tests that need more than the checkout skip without it. With NINUA_NO_SKIPS set, as in CI, they fail instead. */
import { existsSync } from 'node:fs';
import { describe } from 'vitest';
import { findProgram, shared } from '../../bench/support/places.js';

export { corpus, shared } from '../../bench/support/places.js';

export function describeIf(present, what) {
  if (!present && process.env.NINUA_NO_SKIPS) throw new Error(`these tests need ${what}`);
  return (title, body) => describe.skipIf(!present)(present ? title : `${title} (needs ${what})`, body);
}

export const describeWithShared = (title, body) => describeIf(existsSync(shared('corpus')), '../shared')(title, body);
export const describeWithProgram = (program) => (title, body) =>
  describeIf(Boolean(findProgram(program)) && existsSync(shared('corpus')), `${program} and ../shared`)(title, body);
