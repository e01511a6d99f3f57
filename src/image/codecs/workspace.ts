/** An image decoder's own WebAssembly memory, and its kernels. Whatever a file holds, they cannot reach the heap. */
import { compile, I32, type KernelBody, type Layout, MAX_PAGES } from '../../kernel/index.js';
import { keepForBuild, prebuilt } from '../../runtime/prebuilt.js';

/** Each kernel takes its record and a range of rows. */
const ROW_PARAMETERS = { address: I32, top: I32, bottom: I32 };

export type RowKernel = (address: number, top: number, bottom: number) => void;
type RowBody = KernelBody<typeof ROW_PARAMETERS>;

const PAGE_BYTES = 65536;
const GROWTH_PAGES = 32;
/** Kept when a workspace is not, along with the code that V8 has optimised. */
const modules = new Map<string, WebAssembly.Module>();

export class Workspace {
  private readonly memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES });
  private readonly kernels = new Map<string, RowKernel>();
  private used = 0;

  /** Frees and zeroes all that was allocated, so that nothing of one image can show in the next. */
  clear(): void {
    this.bytes(0, this.used).fill(0);
    this.used = 0;
  }

  /** Returns the address of zeroed bytes. Earlier views of the memory are no longer good. */
  allocate(size: number): number {
    const address = this.used;
    const end = address + Math.ceil(size / 16) * 16;
    const missing = Math.ceil((end - this.memory.buffer.byteLength) / PAGE_BYTES);
    if (missing > 0) this.memory.grow(missing + GROWTH_PAGES);
    this.used = end;
    return address;
  }

  bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  setWords(address: number, words: ArrayLike<number>): number {
    new Int32Array(this.memory.buffer, address, words.length).set(words);
    return address;
  }

  /** Allocates a record, and returns its address. */
  add<Data>(layout: Layout<unknown, Data>, data: Data): number {
    const address = this.allocate(layout.size);
    layout.write(new DataView(this.memory.buffer), address, data);
    return address;
  }

  /** `variant` must hold everything that `body` specialises on. */
  kernel(name: string, variant: unknown, body: RowBody): RowKernel {
    const key = name + JSON.stringify(variant);
    if (!this.kernels.has(key)) {
      const module =
        modules.get(key) ??
        new WebAssembly.Module(prebuilt(key) ?? keepForBuild(key, compile(name, ROW_PARAMETERS, body, false)));
      modules.set(key, module);
      this.kernels.set(
        key,
        new WebAssembly.Instance(module, { env: { memory: this.memory } }).exports.run as RowKernel,
      );
    }
    return this.kernels.get(key) as RowKernel;
  }
}
