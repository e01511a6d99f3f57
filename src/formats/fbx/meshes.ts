/** Makes each geometry once for each set of materials, and gives the models instances of it. */
import { IDENTITY, multiply, sameMatrix } from '../../math/matrix.js';
import type { Group } from '../../scene/nodes/group.js';
import type { Mesh } from '../../scene/nodes/mesh.js';
import type { LoadContext } from '../load-context.js';
import { morphOptions } from '../mesh/morph-targets.js';
import { createMesh } from '../mesh/shape.js';
import { ObjectKeys } from '../object-keys.js';
import type { Driver } from './animation/drivers.js';
import {
  type BlendChannel,
  bindMatrixOf,
  blendChannelsOf,
  clustersOf,
  influencesOf,
  morphWeightsOf,
} from './deformers.js';
import { AT_REST, type FbxDocument, type FbxObject } from './document.js';
import { type Geometry, layersOf, readGeometry } from './geometry.js';
import { Materials, type Palette } from './materials/materials.js';
import type { SkinAnchors } from './skin-anchors.js';
import { geometricMatrix } from './transforms.js';

/** Curves are left out in silence: they are a rig's handles and paths, which no renderer draws. */
const FREE_FORM = /^(?:Nurbs?|NurbsSurface|TrimNurbsSurface|Patch)$/;

const ownerNameOf = ({ record }: FbxObject): string | undefined => record.child('NodeAttributeName')?.text();
const hasDeformers = (source: FbxObject): boolean => source.all('Deformer').length > 0;

export class Meshes {
  readonly drivers: Driver[] = [];
  private readonly materials: Materials;
  private readonly wanted: { model: FbxObject; holder: Group; source: FbxObject; palette: Palette }[] = [];
  /** In version 6 a model holds its own geometry, and its instances give the same name for that. */
  private readonly legacyOwners = new Map<string | undefined, FbxObject>();
  private readonly keys = new ObjectKeys();
  private readonly geometries = new Map<string, Geometry | undefined>();
  private readonly meshes = new Map<string, Mesh>();
  private readonly channels = new Map<FbxObject, BlendChannel[]>();

  constructor(
    private readonly document: FbxDocument,
    private readonly groupOf: (model: FbxObject) => Group | undefined,
    private readonly anchors: SkinAnchors,
    private readonly context: LoadContext,
  ) {
    this.materials = new Materials(document, context);
    const owners = document.objects.filter((object) => ownerNameOf(object) && object.record.child('Vertices'));
    for (const owner of [...owners, ...owners.filter(hasDeformers)]) this.legacyOwners.set(ownerNameOf(owner), owner);
  }

  /** Notes the mesh of a model, if it has one, for `build` to put under `holder`. */
  request(model: FbxObject, holder: Group): void {
    if (FREE_FORM.test(model.subtype)) this.context.warn(model.describe('is left out: it is a free-form surface'));
    const owner = this.legacyOwners.get(ownerNameOf(model));
    // An instance of a skin repeats the vertices, but not the deformers.
    const lacksSkin = owner && hasDeformers(owner) && !hasDeformers(model);
    const own = model.record.child('Vertices') && !lacksSkin ? model : owner;
    const source = model.all('Geometry', 'Mesh')[0] ?? own;
    if (source) this.wanted.push({ model, holder, source, palette: this.materials.paletteOf(model, source.record) });
  }

  async build(): Promise<void> {
    const { wanted, materials, context } = this;
    await materials.textures.set.load();
    for (const [index, { model, holder, source, palette }] of wanted.entries()) {
      const original = await this.meshOf(model, source, palette);
      // A skin's joints place it, so a second model can show it elsewhere only as a second parent.
      if (original?.joints.length) {
        holder.add(original);
        if (original.parents.includes(context.staging)) context.staging.remove(original);
      } else if (original) this.addInstance(original, model, source, holder);
      await context.checkpoint({ stage: 'build', done: index + 1, total: wanted.length });
    }
  }

  private addInstance(original: Mesh, model: FbxObject, source: FbxObject, holder: Group): void {
    const mesh = original.copyInstance(holder);
    const geometric = geometricMatrix(model);
    if (!sameMatrix(geometric, IDENTITY)) mesh.matrix = multiply(geometric, mesh.matrix);
    this.drive(mesh, source);
  }

  private async meshOf(model: FbxObject, source: FbxObject, { looks, placeOf }: Palette): Promise<Mesh | undefined> {
    const { materials, context } = this;
    const key = this.keys.of([source, ...looks]);
    if (this.meshes.has(key)) return this.meshes.get(key);

    // A mesh has two sets of UVs, so those that its textures name come first.
    const names = layersOf(source.record, 'UV').map((layer) => layer.child('Name')?.text());
    const named = new Set(
      looks.flatMap(({ maps }) =>
        [...maps.values()].map((texture) => Math.max(0, names.indexOf(materials.textures.uvSetOf(texture)))),
      ),
    );
    if (named.size > 2) context.warn(model.describe('has textures on more than two sets of UVs'));
    const uvSets = [...new Set([...named].sort((a, b) => a - b).concat(0, 1))].slice(0, 2);
    // Beside colour maps, vertex colours are masks for a game's shaders, or the same colours again.
    const hasColors =
      looks.length === 0 ||
      !looks.every(({ maps }) =>
        [...maps].some(([name, texture]) => /(?:diffuse|base|_)_?color/i.test(name) && materials.textures.has(texture)),
      );
    const isDeformed = hasDeformers(source) || Boolean(source.record.child('Shape'));
    const shapeKey = this.keys.of([source, ...uvSets, hasColors, looks.length]);
    if (!this.geometries.has(shapeKey))
      this.geometries.set(
        shapeKey,
        await readGeometry(source.record, { uvSets, hasColors, isDeformed, materialOf: placeOf }, context),
      );
    const geometry = this.geometries.get(shapeKey);
    if (!geometry) return undefined;
    const mesh = createMesh(context.staging, source.name || model.name, geometry.shape, (use) =>
      materials.create(looks[Number(use.identifier)], use, names[uvSets[1]] || undefined),
    );
    this.deform(mesh, model, source, geometry);
    this.meshes.set(key, mesh);
    return mesh;
  }

  private deform(mesh: Mesh, model: FbxObject, source: FbxObject, { shape, controlPoints }: Geometry): void {
    if (!controlPoints) return;
    const { context, groupOf } = this;
    if (source.all('Deformer', 'VertexCacheDeformer').length > 0)
      context.warn(model.describe('is shown without its vertex cache'));
    const shapes = this.channelsOf(source).flatMap((channel) => channel.shapes);
    if (shapes.length > 0) {
      const { origins, positions } = controlPoints;
      Object.assign(mesh, morphOptions(shapes, shape, origins, positions, context.budget));
    }
    const clusters = clustersOf(source, context);
    context.budget.spend('posed joints', clusters.length);
    if (clusters.length === 0) return;
    const node = groupOf(model) as Group;
    const anchor = this.anchors.anchorOf(model, node, clusters);
    anchor?.add(mesh);
    const group = anchor ?? node;
    const toNode = multiply(geometricMatrix(model), mesh.matrix);
    const binds = clusters.map((cluster) =>
      multiply(
        bindMatrixOf(cluster, () => group.worldMatrix()),
        toNode,
      ),
    );
    Object.assign(mesh, influencesOf(clusters, controlPoints, context.budget));
    mesh.inverseBindMatrices = [...binds, toNode].flat();
    mesh.joints = [...clusters.map(({ bone }) => groupOf(bone) ?? null), group];
    this.drive(mesh, source);
  }

  private channelsOf(source: FbxObject): BlendChannel[] {
    const channels = this.channels.get(source) ?? blendChannelsOf(source, this.document.isFromBlender);
    this.channels.set(source, channels);
    return channels;
  }

  private drive(mesh: Mesh, source: FbxObject): void {
    const channels = this.channelsOf(source);
    if (!mesh.morphPositions) return;
    const value: Driver['value'] = (moment) => morphWeightsOf(channels, moment);
    mesh.morphWeights = value(AT_REST);
    this.drivers.push({ target: mesh, property: 'morphWeights', inputs: channels.map(({ input }) => input), value });
  }
}
