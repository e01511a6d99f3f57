/** The material variants that a scene's submeshes use. Each is made once, and stays until its last user goes. */

import type { Clipping } from '../frame/clip-planes.js';
import { Block } from '../runtime/block.js';
import { heapView } from '../runtime/heap.js';
import type { BaseMaterial } from '../scene/nodes/materials/base-material.js';
import type { DrawState } from '../scene/nodes/materials/draw-state.js';
import { LookupRecord, MaterialRecord } from '../shading/material-record.js';
import { DEFAULT_SPEC, type MaterialSpec, specOf } from './material-spec.js';
import { type MaterialVariant, materialVariantOf } from './material-variant.js';
import type { ShaderUse } from './shader-use.js';
import { Slots } from './slots.js';
import { type SourceCounts, Sources } from './sources.js';

/** What a submesh asks of its material, beyond the material's own settings. */
export interface MaterialUse {
  readonly vertexColors: boolean;
  readonly unlit: boolean;
  /** Hides what is behind it, but shows the background. */
  readonly holdout: boolean;
  /** Not part of the subject, like a ground shadow. */
  readonly helper: boolean;
  readonly shaders: ShaderUse | undefined;
}

export interface PlacedMaterialVariant extends MaterialVariant, Pick<MaterialUse, 'holdout' | 'helper' | 'shaders'> {
  /** Of its `MaterialRecord`. */
  readonly address: number;
  /** Equal for variants that every pass draws with the same kernels and settings, so that only their records differ. */
  readonly programKey: string;
  /** All that cuts it: the scene's planes and its material's. */
  readonly clippings: readonly Clipping[];
  readonly drawState?: DrawState | undefined;
}

/** A variant in the table. */
export interface MaterialEntry {
  readonly index: number;
  readonly variant: PlacedMaterialVariant;
  readonly block: Block;
  readonly sources: Sources;
  /** The variants of the same material, and this one's key among them. */
  readonly siblings: Map<string, MaterialEntry>;
  readonly key: string;
  users: number;
}

const VACANT: PlacedMaterialVariant = {
  ...materialVariantOf(DEFAULT_SPEC, { vertexColors: false, unlit: false }, new Sources(1)),
  address: 0,
  programKey: '',
  clippings: [],
  holdout: false,
  helper: false,
  shaders: undefined,
};

export class MaterialTable {
  readonly variants = new Slots(VACANT);
  private readonly specs = new WeakMap<BaseMaterial, { stamp: number; spec: MaterialSpec }>();
  private readonly entries = new WeakMap<MaterialSpec, Map<string, MaterialEntry>>();
  private readonly blocks = new Set<Block>();

  constructor(
    private readonly sources: SourceCounts,
    private readonly sceneClippings: readonly Clipping[],
  ) {}

  /** The same object for as long as the material and its textures are unchanged. */
  specOf(material: BaseMaterial | null): MaterialSpec {
    if (!material) return DEFAULT_SPEC;
    const known = this.specs.get(material);
    if (known?.stamp === material.stamp) return known.spec;
    const spec = specOf(material);
    this.specs.set(material, { stamp: material.stamp, spec });
    return spec;
  }

  /** Counts one more user of a variant, which is added if it had none. */
  acquire(spec: MaterialSpec, use: MaterialUse, threads: number): MaterialEntry {
    const siblings = this.entries.get(spec) ?? new Map<string, MaterialEntry>();
    this.entries.set(spec, siblings);
    const key = [use.vertexColors, use.unlit, use.holdout, use.helper, use.shaders?.key].join();
    const entry = siblings.get(key) ?? { ...this.add(spec, use, key, threads), siblings, key, users: 0 };
    siblings.set(key, entry);
    entry.users++;
    return entry;
  }

  private add(
    spec: MaterialSpec,
    { vertexColors, unlit, holdout, helper, shaders }: MaterialUse,
    key: string,
    threads: number,
  ): Pick<MaterialEntry, 'index' | 'variant' | 'block' | 'sources'> {
    const sources = new Sources(threads);
    const alphaMode = holdout && spec.alphaMode === 'blend' ? 'opaque' : spec.alphaMode;
    const {
      features,
      variant: featureKey,
      record,
    } = materialVariantOf({ ...spec, alphaMode }, { vertexColors, unlit }, sources);
    const block = Block.allocate(MaterialRecord.size + features.lookups.length * LookupRecord.size);
    this.blocks.add(block);
    const address = sources.use(block);
    MaterialRecord.write(heapView(), address, record);
    this.sources.count(sources, 1);
    const { drawState } = spec;
    const clippings = [...(helper || spec.sparedByScene ? [] : this.sceneClippings), ...(spec.clippings ?? [])];
    const programKey = [
      JSON.stringify([clippings, drawState]),
      featureKey,
      key,
      alphaMode === 'mask' && record.alphaCutoff,
      shaders && address,
    ].join();
    const variant = {
      features,
      variant: featureKey,
      record,
      address,
      programKey,
      clippings,
      drawState,
      holdout,
      helper,
      shaders,
    };
    return { index: this.variants.add(variant), variant, block, sources };
  }

  drop(entry: MaterialEntry): void {
    if (--entry.users > 0) return;
    entry.siblings.delete(entry.key);
    this.variants.remove(entry.index);
    this.sources.count(entry.sources, -1);
    this.blocks.delete(entry.block);
    entry.block.release();
  }

  release(): void {
    for (const block of this.blocks) block.release();
  }
}
