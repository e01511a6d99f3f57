/**
 * Bounds what a file can cost by what it holds. Whatever a few bytes can ask for again and again is counted here, at a
 * fixed price, before it is done. No clock is read here, so a file is refused on every machine or on none.
 */
import { limitExceeded, limits, tally } from './limits.js';

/**
 * Bytes of memory and units of work for one of each, named as messages name them. A unit is about a nanosecond of one
 * core; `npm run bench -- costly` shows what the worst files take. Memory that is `brief` is free again at once.
 */
const PRICES = {
  // Reading.
  'side files': { memory: 0, work: 500_000 },
  'repeated files': { memory: 1, work: 2 },
  'unpacked bytes': { memory: 2, work: 6 },
  'decoder memory': { memory: 1, work: 4 },
  // Counts cannot foresee a loop without end in Open CASCADE, so a clock stops that. A tenth of the true price allows for a busy machine.
  'milliseconds of tessellation': { memory: 0, work: 100_000 },
  'CAD entities': { memory: 300, work: 12_000 },
  'CAD references': { memory: 20, work: 1000 },
  'placed parts': { memory: 1000, work: 100_000 },
  'placed faces': { memory: 500, work: 50_000 },
  'knots and control points': { memory: 20, work: 5000 },
  'decoded triangles': { memory: 0, work: 200 },
  contents: { memory: 12, work: 50 },
  JSON: { memory: 40, work: 100 },
  'material libraries': { memory: 40, work: 150 },
  elements: { memory: 400, work: 1200 },
  objects: { memory: 1700, work: 25_000 },
  'lists of numbers': { memory: 4, work: 20 },
  rows: { memory: 50, work: 300 },
  'texts in rows': { memory: 100, work: 1000 },
  'painted triangles': { memory: 100, work: 1500 },
  'blended texels': { memory: 4, work: 100 },
  'sites of prims': { memory: 400, work: 4000 },
  references: { memory: 0, work: 700 },
  'searched elements': { memory: 0, work: 10 },
  names: { memory: 2, work: 40 },
  corners: { memory: 75, work: 200 },
  'concave corners': { memory: 400, work: 3000, brief: true },
  'polygon crossings': { memory: 0, work: 300 },

  // The scene.
  'arrays and materials': { memory: 2500, work: 25_000 },
  meshes: { memory: 10_000, work: 100_000 },
  nodes: { memory: 820, work: 9000 },
  'paths to nodes': { memory: 100, work: 3000 },
  'placed surfaces': { memory: 130, work: 3500 },
  lights: { memory: 2000, work: 20_000 },
  'array values': { memory: 6, work: 10 },
  splats: { memory: 0, work: 700 },
  'listed values': { memory: 8, work: 60 },
  'keys of curves': { memory: 250, work: 1000 },
  'sampled keys': { memory: 300, work: 3000 },
  'morph weights': { memory: 16, work: 250 },
  'blended layers of takes': { memory: 0, work: 4000 },
  tracks: { memory: 300, work: 4000 },
  keyframes: { memory: 4, work: 20 },
  images: { memory: 0, work: 1_500_000 },
  'image bytes': { memory: 1, work: 200 },
  texels: { memory: 16 / 3, work: 6 },
  'decoded texels': { memory: 4, work: 0, brief: true },
  decoding: { memory: 0, work: 1 },
  'copied texels': { memory: 4, work: 25 },

  // What is derived from it.
  'measured corners': { memory: 0, work: 5 },
  'measured splats': { memory: 0, work: 150 },
  ancestors: { memory: 0, work: 1000 },
  joints: { memory: 0, work: 1000 },
  'posed joints': { memory: 250, work: 1000 },
  'posed vertices': { memory: 40, work: 20 },
  influences: { memory: 0, work: 8 },
  'generated normals': { memory: 42, work: 130 },
  'generated tangents': { memory: 60, work: 300 },
  'triangles around one vertex': { memory: 0, work: 3 },
  'shaded points': { memory: 40, work: 400 },
  'triangles in BVHs': { memory: 150, work: 500 },
  edges: { memory: 30, work: 150 },
  'corners of solids': { memory: 0, work: 20 },
  'shells and rims': { memory: 200, work: 1000 },
  'cut triangles': { memory: 500, work: 4000 },

  // Drawing.
  'kinds of material': { memory: 200_000, work: 8_000_000 },
  'materials in passes': { memory: 0, work: 10_000 },
  'drawn surfaces': { memory: 0, work: 40 },
  'drawn triangles': { memory: 0, work: 15 },
  'triangles in tiles': { memory: 58, work: 60, brief: true },
  'covered pixels': { memory: 0, work: 3 },
  shading: { memory: 0, work: 1 },
  'drawn splats': { memory: 64, work: 100 },
  'splats in tiles': { memory: 0, work: 100 },
  'sorted splats': { memory: 16, work: 0 },
  'pixels under splats': { memory: 0, work: 3 },
  'triangles behind lines': { memory: 0, work: 40 },
  'pixels of lines': { memory: 0, work: 200 },
  'tests of lines': { memory: 0, work: 18 },
  'shadow maps': { memory: 4, work: 3 },
} satisfies Record<string, Price>;

interface Price {
  readonly memory: number;
  readonly work: number;
  readonly brief?: boolean;
}

export type Expense = keyof typeof PRICES;

/** A picture of more pixels than this may cost more, in proportion. */
const PIXELS_PER_BUDGET = { work: 512 * 512, memory: 2048 * 2048 };
const SAMPLED_BYTES = 64;
/** Real CAD text packs to between a quarter and a seventh of its size. */
const BEST_PACKING = 8;

/** One model's account. The nodes that are made of a file refer to it, so that all that is done for them is counted. */
export class Budget {
  private spent = { memory: 0, work: 0 };
  private beforePictures = this.spent;
  private readonly files = new Set<string>();
  private readonly paid = new Set<string>();
  private readonly addUnpacked = tally('unpackedBytes', "the model's unpacked size");
  private bytes = 0;
  private unpackedBytes = 0;
  private pixels = 0;
  closed = false;

  /** Takes each file that is read. The same contents under another name earn nothing. */
  earn(file: Uint8Array): void {
    const sample = Array.from(
      { length: SAMPLED_BYTES },
      (_, at) => file[Math.floor((at * file.length) / SAMPLED_BYTES)],
    );
    const key = `${file.length} ${sample}`;
    if (this.files.has(key)) this.spend('repeated files', file.length);
    else this.bytes += file.length;
    this.files.add(key);
  }

  /** For a format so costly that a real file could not be read on what it earns when it is packed. */
  earnUnpacked(bytes: number): void {
    this.unpackedBytes = Math.min(bytes, BEST_PACKING * this.bytes);
  }

  /** Call it before the work. */
  spend(expense: Expense, count = 1): void {
    this.expect(expense, count);
    const { memory, work, brief }: Price = PRICES[expense];
    if (!brief) this.spent.memory += memory * count;
    this.spent.work += work * count;
  }

  /** For what is cached. `key` names it among all expenses. */
  spendOnce(key: string, expense: Expense, count = 1): void {
    if (!this.paid.has(key)) this.spend(expense, count);
    this.paid.add(key);
  }

  /** Counts bytes that the file describes but does not hold. */
  unpack(bytes: number, what: string): void {
    this.addUnpacked(bytes, what);
    this.spend('unpacked bytes', bytes);
  }

  /** Refuses at once what would be refused on the way, and spends nothing. */
  expect(expense: Expense, count: number): void {
    const { memory, work } = PRICES[expense];
    const hasMemory = memory * count <= this.left('memory');
    if (hasMemory && work * count <= this.left('work')) return;
    const [name, lacking] = hasMemory ? (['modelWork', 'work'] as const) : (['modelMemory', 'memory'] as const);
    throw limitExceeded(name, `with its ${expense}, it needs too much ${lacking} for a file of ${this.bytes} bytes`);
  }

  /** How many more there can be. */
  affordable(expense: Expense): number {
    const { memory, work } = PRICES[expense];
    return Math.floor(Math.min(this.left('memory') / memory, this.left('work') / work));
  }

  /** From here on, each picture may cost what loading has left over. */
  startPictures(pixels: number): void {
    this.pixels = pixels;
    this.beforePictures = { ...this.spent };
  }

  nextPicture(): void {
    this.spent = { ...this.beforePictures };
  }

  /** What a program does with a model afterwards is not the file's doing. */
  close(): void {
    this.closed = true;
  }

  private left(kind: 'memory' | 'work'): number {
    if (this.closed) return Infinity;
    const size = Math.max(this.bytes, this.unpackedBytes);
    const scale = Math.max(1, size / limits.budgetBytes) * Math.max(1, this.pixels / PIXELS_PER_BUDGET[kind]);
    return (kind === 'memory' ? limits.modelMemory : limits.modelWork) * scale - this.spent[kind];
  }
}
