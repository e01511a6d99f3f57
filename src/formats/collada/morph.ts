/** A `<morph>`: other geometries with the same positions, which the base is blended towards. */
import type { MeshOptions } from '../../scene/nodes/mesh.js';
import { type LoadContext, quoted } from '../load-context.js';
import { type BlendShape, morphOptions } from '../mesh/morph-targets.js';
import type { Shape } from '../mesh/shape.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { inputOf, namesOf, type Source, type Sources } from './sources.js';

export class Morph {
  /** The `<source>` of its weights, which is what channels animate. */
  readonly weightSource: XmlElement | undefined;
  private readonly weights: number[];
  private readonly base: Float64Array;
  private readonly shapes: BlendShape[];

  constructor(
    morph: XmlElement,
    geometry: XmlElement,
    document: XmlDocument,
    sources: Sources,
    private readonly context: LoadContext,
  ) {
    const positionsOf = (of: XmlElement | undefined): Source | undefined =>
      sources.of(inputOf(of?.child('mesh', 'vertices'), 'POSITION'));
    const listed = (source: Source | undefined): Float64Array => {
      context.budget.unpack((source?.count ?? 0) * 24, 'its morph targets');
      return new Float64Array((source?.count ?? 0) * 3).map((_, at) => source?.get(Math.floor(at / 3), at % 3) ?? 0);
    };
    const [targets, weights] = ['MORPH_TARGET', 'MORPH_WEIGHT'].map((semantic) =>
      inputOf(morph.child('targets'), semantic),
    );
    const isRelative = morph.attributes.method === 'RELATIVE';
    this.base = listed(positionsOf(geometry));
    this.shapes = namesOf(targets, document).map((id) => {
      const positions = positionsOf(document.find('geometry', id));
      const fits = positions?.count === this.base.length / 3;
      if (!fits)
        context.warn(morph.describe(`leaves out ${quoted(id)}, which is no mesh with as many positions as its base`));
      const offsets = listed(fits ? positions : undefined).map((value, at) =>
        isRelative ? value : value - this.base[at],
      );
      return { offsets, indices: undefined, peak: 1 };
    });
    const stated = sources.of(weights);
    this.weights = this.shapes
      .map((_, target) => stated?.get(target, 0) ?? 0)
      .map((weight) => (Number.isFinite(weight) ? weight : 0));
    this.weightSource = document.find('source', weights?.attributes.source);
  }

  /** `entries` has each of the shape's vertices' number among the geometry's positions. */
  options(shape: Shape, entries: Uint32Array): MeshOptions {
    return { ...morphOptions(this.shapes, shape, entries, this.base, this.context.budget), morphWeights: this.weights };
  }
}
