/** Opens layers, each once, and gathers a layer's sublayers into its stack. */
import { hasSignature } from '../../../bytes.js';
import { located, NinuaError } from '../../../errors.js';
import { Archive } from '../../archives/archive.js';
import { Unpacker } from '../../archives/unpacker.js';
import { isAbsoluteReference, isUrl, type SideFiles, withoutDetours } from '../../files/side-files.js';
import { packingOf } from '../../formats.js';
import { invalidFile, type LoadContext, quoted } from '../../load-context.js';
import { parseCrateLayer } from '../layers/crate-layer.js';
import { type LayerOffset, NO_OFFSET, type Reference, type Spec } from '../layers/spec.js';
import { parseTextLayer } from '../layers/text-layer.js';

/** Where the files that a layer names are: a folder among the model's side files, or in a package. */
export interface Folder {
  readonly files: SideFiles;
  /** Names the package, if it is in one. */
  readonly prefix: string;
  /** Empty, or with a slash at its end. */
  readonly path: string;
}

export interface Asset {
  /** Tells it from all others. */
  readonly name: string;
  readonly folder: Folder;
  /** What to ask its folder's files for. */
  readonly path: string;
}

export function assetIn({ files, prefix, path: base }: Folder, written: string): Asset {
  const reference = written.replaceAll('\\', '/');
  const path = isUrl(reference) || isAbsoluteReference(reference) ? reference : withoutDetours(base + reference);
  return { name: prefix + path, folder: { files, prefix, path: path.slice(0, path.lastIndexOf('/') + 1) }, path };
}

export interface Layer {
  readonly name: string;
  readonly root: Spec;
  readonly folder: Folder;
  readonly timeCodesPerSecond: number;
}

/** Layers from the strongest to the weakest, each with what turns its seconds into the first one's. */
export type LayerStack = readonly { readonly layer: Layer; readonly timing: LayerOffset }[];

/** `inner` is in the time codes of `layer`, which `outer` places. */
export function nestedTiming(outer: LayerOffset, layer: Layer, inner: LayerOffset): LayerOffset {
  const timing = {
    offset: outer.offset + (outer.scale * inner.offset) / layer.timeCodesPerSecond,
    scale: outer.scale * inner.scale,
  };
  return Number.isFinite(timing.offset + timing.scale) && timing.scale !== 0 ? timing : outer;
}

export class Layers {
  private readonly layers = new Map<string, Layer | undefined>();
  private readonly stacks = new Map<Layer, LayerStack>();
  private readonly unpacker: Unpacker;

  constructor(private readonly context: LoadContext) {
    this.unpacker = new Unpacker(context.budget, context.signal);
  }

  /** A package's layer is its first file. */
  async fromPackage(archive: Archive, name: string, prefix: string): Promise<Layer> {
    const [first = ''] = archive.paths;
    const { folder } = assetIn({ files: archive.filesBeside(''), prefix, path: '' }, first);
    try {
      return await this.parse(await archive.read(first), name, folder);
    } catch (error) {
      throw located(error, quoted(first));
    }
  }

  async parse(bytes: Uint8Array, name: string, folder: Folder): Promise<Layer> {
    const root = await (hasSignature(bytes, 'PXR-USDC') ? parseCrateLayer : parseTextLayer)(bytes, this.context);
    const rate = Number(root.field('timeCodesPerSecond') ?? root.field('framesPerSecond'));
    const layer = { name, root, folder, timeCodesPerSecond: rate > 1e-9 && rate < 1e9 ? rate : 24 };
    this.layers.set(name, layer);
    return layer;
  }

  /** One that is missing or broken is a warning. */
  async open(written: string, from: Layer): Promise<Layer | undefined> {
    const { name, folder, path } = assetIn(from.folder, written);
    if (this.layers.has(name)) return this.layers.get(name);
    this.layers.set(name, undefined);
    try {
      if (/\.mtlx$/i.test(name)) throw invalidFile('MaterialX documents are not read');
      const bytes = await folder.files.read(path);
      if (packingOf(bytes) !== 'zip') return await this.parse(bytes, name, folder);
      return await this.fromPackage(new Archive(bytes, this.unpacker), name, `${name}/`);
    } catch (error) {
      if (!(error instanceof NinuaError) || error.code === 'LIMIT_EXCEEDED') throw located(error, quoted(name));
      this.context.warn(`the layer ${quoted(name)} is left out: ${error.message}`);
      return undefined;
    }
  }

  async stackOf(top: Layer): Promise<LayerStack> {
    const known = this.stacks.get(top);
    if (known) return known;
    const stack = new Map<Layer, LayerStack[number]>();
    const pending = [{ layer: top, timing: NO_OFFSET }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { layer, timing } = next;
      if (stack.has(layer)) continue;
      stack.set(layer, next);
      const listed = layer.root.field('subLayers');
      for (const reference of Array.isArray(listed) ? (listed as Reference[]).toReversed() : []) {
        this.context.budget.spend('references');
        const sublayer = await this.open(reference.asset, layer);
        if (sublayer) pending.push({ layer: sublayer, timing: nestedTiming(timing, layer, reference) });
      }
      if (layer.root.fields.has('relocates') || layer.root.fields.has('layerRelocates'))
        this.context.warn(`the layer ${quoted(layer.name)} is read without its relocates`);
    }
    this.stacks.set(top, [...stack.values()]);
    return this.stackOf(top);
  }
}
