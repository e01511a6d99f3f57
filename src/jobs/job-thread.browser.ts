/** A page does its jobs itself. */
export { performJob as performOnJobThread } from './perform-job.js';
