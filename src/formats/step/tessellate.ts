/**
 * Has Open CASCADE turn a file's surfaces into triangles. That is one long call, so it gets a thread of its own, which
 * can be stopped at any time and takes its memory with it. A new instance also makes the result the same every time.
 */
import { messageOf, NinuaError } from '../../errors.js';
import { limitExceeded } from '../../limits.js';
import { untilAborted } from '../../runtime/abort.js';
import type { LoadContext } from '../load-context.js';
import { type OcctWorker, occtFile, startScript } from './occt-library.js';

/** Linear RGB. */
export type SolidColor = readonly [number, number, number] | null | undefined;

/** In millimetres, at its place in the whole assembly. Each face has vertices of its own. */
export interface Solid {
  readonly name: string;
  readonly color: SolidColor;
  readonly positions: Float64Array;
  readonly normals: Float32Array;
  readonly indices: Uint32Array;
  /** Each face's first and last triangle. */
  readonly faces: readonly { first: number; last: number; color: SolidColor }[];
}

export interface Assembly {
  readonly name: string;
  /** Numbers of solids. */
  readonly meshes: readonly number[];
  readonly children: readonly Assembly[];
}

export interface Tessellation {
  /** Undefined if the file could not be read. */
  readonly root?: Assembly;
  readonly solids: readonly Solid[];
  /** What the library printed. */
  readonly messages: readonly string[];
  /** The bytes of memory that it asked for and was denied, or 0. */
  readonly denied: number;
}

/** It follows the library's own script. It is text so that no bundler adds calls to helpers that the thread lacks. */
const PROGRAM = `
port.onmessage = async ({ data: { wasm, bytes, method, settings, mostBytes } }) => {
  const reply = { solids: [], messages: [], denied: 0 };
  const print = (message) => reply.messages.length < 100 && reply.messages.push(message);
  const instantiateWasm = (imports, done) => {
    WebAssembly.instantiate(wasm, imports).then((instance) => {
      const memory = Object.values(instance.exports).find((item) => item instanceof WebAssembly.Memory);
      const grow = memory.grow.bind(memory);
      memory.grow = (pages) => {
        const wanted = memory.buffer.byteLength + pages * 65536;
        reply.denied = wanted > mostBytes ? wanted : 0;
        if (reply.denied) throw new RangeError();
        return grow(pages);
      };
      done(instance);
    }).catch(fail);
    return {};
  };
  const fail = (error) => setTimeout(() => { throw error; });
  const occt = await occtimportjs({ print, printErr: print, instantiateWasm }).catch(fail);
  if (!occt) return;
  try {
    const { root, meshes = [] } = occt[method](bytes, settings);
    reply.solids = meshes.map(({ name, color, brep_faces, attributes, index }) => ({
      name,
      color,
      faces: brep_faces,
      positions: new Float64Array(attributes.position.array),
      normals: new Float32Array(attributes.normal?.array ?? attributes.position.array.length),
      indices: new Uint32Array(index.array),
    }));
    reply.root = root;
  } catch {
    // Open CASCADE traps on some broken files. It has printed what it knows.
  }
  port.postMessage(reply, reply.solids.flatMap((solid) => [solid.positions.buffer, solid.normals.buffer, solid.indices.buffer]));
};`;

/** How far a chord may be from its curve, in pixels of a picture that the model fills. */
const DEFLECTION_PIXELS = 0.3;
const USUAL_PICTURE_SIDE = 1024;
/** The most that neighbouring facets turn by, in radians. It keeps small holes round, and highlights smooth. */
const ANGULAR_DEFLECTION = 0.3;

let library: { script: string; wasm: WebAssembly.Module } | undefined;

async function loadLibrary(context: LoadContext): Promise<NonNullable<typeof library>> {
  const [script, wasm] = await Promise.all(['js', 'wasm'].map((kind) => occtFile(`occt-import-js.${kind}`, context)));
  return { script: new TextDecoder().decode(script), wasm: await WebAssembly.compile(wasm) };
}

export async function tessellate(
  file: Uint8Array,
  method: 'ReadStepFile' | 'ReadIgesFile',
  milliseconds: number,
  context: LoadContext,
): Promise<Tessellation> {
  const { budget, signal, choices } = context;
  library ??= await loadLibrary(context);
  const { script, wasm } = library;
  const mostBytes = Math.min(budget.affordable('decoder memory'), 2 ** 32);
  const settings = {
    linearUnit: 'millimeter',
    linearDeflectionType: 'bounding_box_ratio',
    linearDeflection: DEFLECTION_PIXELS / Math.max(choices?.pictureSide ?? 0, USUAL_PICTURE_SIDE),
    angularDeflection: ANGULAR_DEFLECTION,
  };
  const mostMilliseconds = Math.min(milliseconds, 2 ** 31 - 1);
  let worker: OcctWorker | undefined;
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  const reply = new Promise<Tessellation>((resolve, reject) => {
    worker = startScript(script + PROGRAM, mostBytes, resolve, (cause) => {
      if ((cause as { code?: string }).code === 'ERR_WORKER_OUT_OF_MEMORY')
        resolve({ solids: [], messages: [], denied: mostBytes + 1 });
      else reject(new NinuaError('WORKER_FAILED', `Open CASCADE cannot run: ${messageOf(cause)}`, { cause }));
    });
    // Some broken files send it into a loop without end.
    const tooLong = `Open CASCADE has not finished after ${Math.round(mostMilliseconds / 1000)} s, which is too long`;
    watchdog = setTimeout(() => reject(limitExceeded('modelWork', tooLong)), mostMilliseconds);
    // A view would take all of its buffer along, which may be a whole archive.
    worker.postMessage({ wasm, bytes: new Uint8Array(file), method, settings, mostBytes });
  });
  const result = await (signal ? untilAborted(reply, signal) : reply).finally(() => {
    clearTimeout(watchdog);
    worker?.terminate();
  });
  budget.expect('decoder memory', result.denied);
  return result;
}
