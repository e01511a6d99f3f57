/** A pass's table of `Program`s: for each material variant, the kernels that shade it and the record that they read. */
import type { PlacedMaterialVariant } from '../prepare/material-table.js';
import { Block, type ResourceScope } from '../runtime/block.js';
import { heapView } from '../runtime/heap.js';
import { Program } from './records.js';
import type { ProgramData } from './tile/material-programs.js';

/** Thousands of variants may differ only in their records, so each kind's kernels are looked up once. */
export class ProgramTable {
  readonly address: number;
  /** Where the first program with each key was written. */
  private readonly written = new Map<string, number>();

  constructor(
    length: number,
    scope: ResourceScope,
    private readonly programOf: (materialVariant: PlacedMaterialVariant) => ProgramData,
  ) {
    this.address = scope.own(Block.zeroed(length * Program.size)).address;
  }

  /** Returns the address of the program. */
  write(index: number, program: ProgramData): number {
    const address = this.address + index * Program.size;
    Program.write(heapView(), address, program);
    return address;
  }

  include(index: number, materialVariant: PlacedMaterialVariant): void {
    const { programKey } = materialVariant;
    const alike = this.written.get(programKey);
    if (alike === undefined) this.written.set(programKey, this.write(index, this.programOf(materialVariant)));
    const [memory, address] = [heapView(), this.address + index * Program.size];
    for (let offset = 0; alike !== undefined && offset < Program.size; offset += 4)
      memory.setInt32(address + offset, memory.getInt32(alike + offset, true), true);
    memory.setInt32(address + Program.offsets.material, materialVariant.address, true);
  }
}
