/** A page has no job threads, and does its jobs itself. */
import { NinuaError } from '../errors.js';
import { type Caller, type JobRequest, type JobResult, performJob, turnsHere } from './perform-job.js';
import type { Place } from './turns.js';

export async function performOnJobThread(
  request: JobRequest,
  caller: Caller,
  onBegin: (place: Place) => Place,
): Promise<JobResult> {
  if (request.settings.limits)
    throw new NinuaError('UNSUPPORTED', "a page's calls share one thread, and so their limits; assign to `limits`");
  return turnsHere.take(caller.signal, (place) => performJob(request, caller, onBegin(place)));
}

export async function closeSessionOnJobThreads(): Promise<void> {}

export function startJobThreads(): void {}
