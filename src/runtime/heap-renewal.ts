/**
 * Gives the memory of a large frame or model back to the system. WebAssembly memory never shrinks, so when this thread
 * has been idle for a while, what is still in use moves to a new one, at the same addresses.
 */
import { heapUsage, isHeapBusy, usedRanges } from './block.js';
import { heapSize, replaceHeap } from './heap.js';
import { reinstallKernels } from './kernels.js';
import { addMemoryPressure } from './memory-pressure.js';

const CHECK_MILLISECONDS = 4000;
/** Less is not worth starting the workers again for. */
const LEAST_GAIN_BYTES = 192 << 20;

let timer: NodeJS.Timeout | undefined;
let wasUsed = false;
/** The most that has been in use since the last renewal. */
let peak = 0;

/** Call it whenever there is work on the heap. `stopWorkers` must end all threads that share it. */
export function renewHeapWhenIdle(stopWorkers: () => void): void {
  wasUsed = true;
  if (heapSize() < LEAST_GAIN_BYTES) return;
  peak = Math.max(peak, heapUsage().bytes);
  if (peak < LEAST_GAIN_BYTES) return;
  timer ??= setInterval(() => {
    const isIdle = !wasUsed && !isHeapBusy();
    const { bytes } = heapUsage();
    wasUsed = false;
    // Until the old memory is collected, all that is in use is there twice.
    if (!isIdle || peak - bytes < Math.max(bytes, LEAST_GAIN_BYTES)) return;
    clearInterval(timer);
    [timer, peak] = [undefined, 0];
    if (!replaceHeap(usedRanges())) return;
    stopWorkers();
    reinstallKernels();
    setTimeout(addMemoryPressure).unref();
  }, CHECK_MILLISECONDS).unref();
}
