/** Writes the depth, normal and id of shaded fragments to the output of the data passes. */

import { array, f32, forRange, i32, LANES, struct, transpose } from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { BinnedTriangle, Program, Queue, type SamplePattern } from '../records.js';
import { stageKernel } from '../stage.js';
import { shadeQueue } from './fragment-queues.js';
import { fragmentPositions } from './interpolate.js';
import { outputAt } from './resolve.js';
import { colorOf } from './write-samples.js';

/** One pixel of a data pass. The id is the instance's number plus one; all zeros means that nothing is there. */
export const DataPixel = struct({ normal: array(f32, 3), depth: f32, id: i32 });

/** Shades a queue and writes its fragments, each a whole pixel, to the output. */
export function dataKernel(pattern: SamplePattern): Slot {
  return stageKernel('writeData', 0, (stage, address) => {
    const queue = Queue.at(address);
    const program = Program.at(stage.pass.programs.get(), queue.program.get());
    shadeQueue(stage, queue, program.setUp.get(), program.shade.get());
    forRange(0, queue.count.get(), 4, (index) => {
      const shaded = stage.scratch.shaded.at(index.shr(2));
      const { x, y, z } = colorOf(shaded);
      const values = transpose([x, y, z, shaded.alpha.get()]);
      const [columns, rows] = fragmentPositions(pattern, queue, index).parts.map((part) => part.toInt());
      for (const lane of LANES) {
        const pixel = DataPixel.view(outputAt(stage, columns.lane(lane), rows.lane(lane), DataPixel.size));
        pixel.normal.place.store(values[lane]);
        pixel.id.set(
          BinnedTriangle.at(queue.triangles.at(index.add(lane)).get())
            .instance.get()
            .add(1),
        );
      }
    });
    queue.count.set(0);
  });
}
