/** The `limits` option, which changes limits for one call. */
import { type Check, checkOptions, reject } from '../checks.js';
import { type LimitName, limits } from '../limits.js';

/** Any of `limits`, but for those that are about all jobs together. */
export type JobLimits = { readonly [Name in Exclude<LimitName, 'concurrentJobs' | 'heapBudget'>]?: number };

const amount: Check<number> = (value, name) =>
  typeof value === 'number' && value >= 0 ? value : reject(`limits.${name}`, 'a number of at least 0', value);

export const checkJobLimits: Check<JobLimits> = (value, name) => {
  if (typeof value !== 'object' || !value) reject(name, 'an object', value);
  const names = Object.keys(limits).filter((limit) => limit !== 'concurrentJobs' && limit !== 'heapBudget');
  return checkOptions(value, Object.fromEntries(names.map((limit) => [limit, amount])));
};

/** Changes the limits until `work` returns. What it does after an `await` is under the usual ones. */
export function withLimits<T>(own: JobLimits | undefined, work: () => T): T {
  if (!own) return work();
  const usual = { ...limits };
  Object.assign(limits, own);
  try {
    return work();
  } finally {
    Object.assign(limits, usual);
  }
}
