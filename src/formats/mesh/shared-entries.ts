import type { Channel } from './raw-mesh.js';

/** A vertex seldom has more different values than this, and looking further back would take quadratic time. */
const MOST_COMPARED = 8;

/**
 * Points the corners of a position at one entry wherever their values are equal, so that they stay one vertex.
 * The channel has an entry, or an index, for each corner.
 */
export function shareEntries({ values, size, indices }: Channel, corners: Uint32Array, positionCount: number): Channel {
  const shared = new Uint32Array(corners.length);
  // For each position, a list of the corners that brought a new value, newest first. Each link is a corner plus one.
  const [newest, older] = [new Uint32Array(positionCount), new Uint32Array(corners.length)];
  for (let corner = 0; corner < corners.length; corner++) {
    const position = corners[corner];
    let entry = indices ? indices[corner] : corner;
    let isNew = true;
    for (let link = newest[position], left = MOST_COMPARED; link !== 0 && left > 0; link = older[link - 1], left--) {
      const other = shared[link - 1];
      let part = other === entry ? size : 0;
      while (part < size && values[other * size + part] === values[entry * size + part]) part++;
      if (part < size) continue;
      entry = other;
      isNew = false;
      break;
    }
    shared[corner] = entry;
    if (!isNew) continue;
    if (newest[position] !== 0) older[corner] = newest[position];
    newest[position] = corner + 1;
  }
  return { values, size, indices: shared };
}
