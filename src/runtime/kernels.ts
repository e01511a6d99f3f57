/** Compiles kernels on first use, and gives each a slot in the table that all threads share. */
import { compile, I32, type KernelBody, type Parameters } from '../kernel/index.js';
import type { ResourceScope } from './block.js';
import { heapIsShared } from './heap.js';
import { HeldCache } from './held-cache.js';
import { installKernel, type KernelChange, replaceKernelTable, type Slot } from './kernel-table.js';
import { keepForBuild, prebuilt, prebuiltKernels } from './prebuilt.js';

/** How many kernels made from users' materials and shaders are kept for later frames. */
const KEPT_KERNELS = 256;

type CalleeBody = (first: I32, second: I32, third: I32) => void;

const slotsByKey = new Map<string, Slot>();
const freeSlots: Slot[] = [];
/** What each slot holds, and the revision that put it there. Slot 0 stands for "none". */
const slots: (KernelChange & { readonly revision: number })[] = [{ slot: 0, module: undefined, revision: 0 }];
let revision = 0;

function setSlot(slot: Slot, module: WebAssembly.Module | undefined): Slot {
  installKernel({ slot, module });
  slots[slot] = { slot, module, revision: ++revision };
  return slot;
}

/** What a worker that has seen the table at revision `seen` must change, and the revision that this brings it to. @internal */
export function kernelChanges(seen: number): { changes: KernelChange[]; revision: number } {
  return { changes: seen === revision ? [] : slots.filter((entry) => entry.revision > seen), revision };
}

/** Binds every kernel to a heap that has been replaced. */
export function reinstallKernels(): void {
  replaceKernelTable(slots.filter(Boolean));
}

/** The slots that a kernel has compiled in, and that must therefore be filled before it runs. */
function calleesOf(module: WebAssembly.Module): number[] {
  const [list] = WebAssembly.Module.customSections(module, 'callees');
  return (String.fromCharCode(...new Uint8Array(list)).match(/\d+/g) ?? []).map(Number);
}

/** Without `slot`, it takes one after those that are kept for the prebuilt kernels. */
function install(bytes: Uint8Array<ArrayBuffer>, slot?: Slot): Slot {
  const module = new WebAssembly.Module(bytes);
  if (prebuiltKernels().length > 0) for (const callee of calleesOf(module)) installPrebuilt(callee);
  return setSlot(slot ?? freeSlots.pop() ?? Math.max(slots.length, prebuiltKernels().length), module);
}

function installPrebuilt(slot: Slot): Slot {
  return slots[slot] ? slot : install(prebuilt(prebuiltKernels()[slot] as string) as Uint8Array<ArrayBuffer>, slot);
}

/** For the build: the key of the kernel in each slot. */
export function keysBySlot(): string[] {
  const keys: string[] = [];
  for (const [key, slot] of slotsByKey) keys[slot] = key;
  return keys;
}

/**
 * Compiles a kernel on first use. `variant` must hold everything that `body` specialises on, as JSON data.
 * That includes any address, since the build compiles some kernels ahead. Call this on the main thread, and hand the slot to tasks.
 */
export function kernel<P extends Parameters>(name: string, variant: unknown, parameters: P, body: KernelBody<P>): Slot {
  const key = name + JSON.stringify(variant);
  let slot = slotsByKey.get(key);
  if (slot) return slot;
  slot = prebuiltKernels().indexOf(key);
  slot = slot > 0 ? installPrebuilt(slot) : install(keepForBuild(key, compile(name, parameters, body, heapIsShared)));
  slotsByKey.set(key, slot);
  return slot;
}

const CALLEE = { a: I32, b: I32, c: I32 };

function calleeBody(body: CalleeBody): KernelBody<typeof CALLEE> {
  return ({ a, b, c }) => {
    body(a, b, c);
  };
}

/** A kernel that other kernels reach through `callKernel`. */
export function callee(name: string, variant: unknown, body: CalleeBody): Slot {
  return kernel(name, variant, CALLEE, calleeBody(body));
}

const held = new HeldCache<Slot>(KEPT_KERNELS, (slot) => freeSlots.push(setSlot(slot, undefined)));

/**
 * Like `callee`, for kernels whose number has no bound, such as those of materials. The slot is good only until `scope` is released, so
 * other kernels must read it from memory. It must call no kernel itself, or it could not be freed.
 */
export function heldCallee(scope: ResourceScope, name: string, variant: unknown, body: CalleeBody): Slot {
  const key = name + JSON.stringify(variant);
  return held.hold(key, scope, () =>
    install(prebuilt(key) ?? keepForBuild(key, compile(name, CALLEE, calleeBody(body), heapIsShared))),
  );
}
