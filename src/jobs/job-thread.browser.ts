/** A page does its jobs itself. */
export { shootHere as shootAside } from './render-job.js';
