/** Gives each prim that can be seen a group, and notes its meshes and lights. */
import { IDENTITY, multiply } from '../../../math/matrix.js';
import { checkAppearances } from '../../../scene/graph/appearances.js';
import { Group } from '../../../scene/nodes/group.js';
import { invalidFile, type LoadContext, quoted } from '../../load-context.js';
import { ObjectKeys } from '../../object-keys.js';
import { createUnitlessLights, type UnitlessLight } from '../../unitless-lights.js';
import type { Prim, Stage } from '../composition/stage.js';
import { boundMaterial } from './bindings.js';
import { createCamera, LIGHT, lightOf } from './fixtures.js';
import { Meshes } from './meshes.js';
import { inheritedTarget, type Place, primvarOf, upwards } from './place.js';
import { scatter } from './point-instancer.js';
import { createSkeleton, type Skeleton } from './skeletons.js';
import { isSolid } from './solids.js';
import { Timeline } from './timeline.js';
import { affine, Transform } from './transforms.js';

/** These hold only data for other prims. */
const NOT_SPATIAL = /^(?:Material|Shader|NodeGraph|GeomSubset|SkelAnimation|BlendShape|Render\w+)$/;
const NOT_DRAWN = /^(?:BasisCurves|NurbsCurves|HermiteCurves|NurbsPatch|TetMesh|Volume|ParticleField\w*)$/;

/** The skeletons in one instance's contents, or in the rest of the stage. */
interface Skeletons {
  readonly own: Map<Prim, Skeleton>;
  readonly outer: Skeletons | undefined;
}

function skeletonOf(prim: Prim, skeletons: Skeletons | undefined): Skeleton | undefined {
  for (let within = skeletons; within; within = within.outer) if (within.own.has(prim)) return within.own.get(prim);
  return undefined;
}

export class SceneBuilder {
  private readonly timeline: Timeline;
  private readonly meshes: Meshes;
  private readonly lights: UnitlessLight[] = [];
  private readonly keys = new ObjectKeys();
  private readonly contents = new Map<string, Group>();
  /** The groups that several parents share, which are built before they have any. */
  private readonly shared: Group[] = [];
  private count = 0;

  constructor(
    private readonly stage: Stage,
    private readonly root: Group,
    private readonly metres: number,
    private readonly context: LoadContext,
  ) {
    this.timeline = new Timeline(stage);
    this.meshes = new Meshes(this.timeline, context);
  }

  async build(): Promise<void> {
    const { stage, root, context } = this;
    await this.addChildren({ prim: stage.root, parent: undefined, group: root, purpose: '', world: IDENTITY }, root, {
      own: new Map(),
      outer: undefined,
    });
    for (const group of this.shared) if (group.parents.length > 1) context.staging.remove(group);
    await this.meshes.build();
    checkAppearances(root);
    createUnitlessLights(this.lights, root, this.metres);
    this.timeline.finish(root, context);
  }

  private async addChildren(place: Place, holder: Group, skeletons: Skeletons): Promise<void> {
    for (const child of place.prim.children.values())
      if (child.isConcrete) await this.add(child, place, holder, skeletons);
  }

  private async add(prim: Prim, parent: Place, holder: Group, skeletons: Skeletons): Promise<void> {
    const { timeline, context, stage } = this;
    await context.checkpoint({ stage: 'build', done: ++this.count, total: this.count + 1 });
    if (NOT_SPATIAL.test(prim.type)) return;
    const purpose = prim.get('purpose').text() || parent.purpose;
    const [transform, visibility] = [new Transform(prim), prim.get('visibility')];
    const matrix = transform.matrix();
    const isVisible = (time?: number): boolean => visibility.text(time) !== 'invisible';
    const isHiddenAbove = transform.isAbsolute && upwards(parent).some(({ group }) => !group.visible);
    const group = new Group(transform.isAbsolute ? this.root : holder, {
      name: prim.name,
      matrix: matrix === IDENTITY ? undefined : matrix,
      visible: isVisible() && !isHiddenAbove,
    });
    if (transform.attributes.some((attribute) => attribute.field('spline') !== undefined))
      context.warn(prim.describe('is shown without its splines'));
    timeline.addTransform(group, transform);
    timeline.add(group, 'visible', timeline.timesOf([visibility]), (time) => [Number(isVisible(time))]);
    const place = {
      prim,
      parent,
      group,
      purpose,
      world: transform.isAbsolute ? matrix : affine(multiply(parent.world, matrix)),
    };

    // Skeletons are often marked as guides, and still move their meshes.
    const isDrawn = purpose !== 'guide' && !(purpose === 'proxy' && stage.hasRenderPurpose);
    if (prim.type === 'Skeleton') skeletons.own.set(prim, createSkeleton(place, timeline));
    else if (prim.type === 'Camera') createCamera(place, this.metres, timeline);
    else if (isDrawn) this.addDrawn(place, skeletons);

    if (prim.type === 'PointInstancer') await this.addPoints(place, skeletons);
    else if (prim.prototype) await this.addInstance(place, skeletons);
    else await this.addChildren(place, group, skeletons);
  }

  private addDrawn(place: Place, skeletons: Skeletons): void {
    const { prim } = place;
    const { context } = this;
    if (prim.type === 'Mesh' || prim.type === 'Points' || isSolid(prim))
      this.meshes.request(place, (skeleton) => skeletonOf(skeleton, skeletons));
    else if (LIGHT.test(prim.type)) this.lights.push(lightOf(place));
    else if (NOT_DRAWN.test(prim.type)) context.warn(prim.describe(`is left out: a ${prim.type} is not drawn`));
    else if (prim.type.startsWith('DomeLight') && prim.get('inputs:texture:file').text())
      context.warn(prim.describe('is left out: give its picture as the environment'));
  }

  /** Instances share one group of children, if they hand the same things down to them. */
  private async addInstance(place: Place, outer: Skeletons): Promise<void> {
    const display = ['displayColor', 'displayOpacity'].map((name) =>
      primvarOf(place, name)?.attribute.numbers().subarray(0, 3).join(),
    );
    const key = this.keys.of([
      place.prim.prototype,
      place.purpose,
      boundMaterial(place),
      inheritedTarget(place, 'skel:animationSource'),
      ...display,
    ]);
    let contents = this.contents.get(key);
    if (!contents) {
      contents = this.sharedGroup();
      await this.addChildren(place, contents, { own: new Map(), outer });
      this.contents.set(key, contents);
    }
    place.group.add(contents);
  }

  private async addPoints(place: Place, outer: Skeletons): Promise<void> {
    const { prim } = place;
    const prototypes: (Group | undefined)[] = [];
    for (const path of prim.get('prototypes').targets()) {
      const prototype = this.stage.primAt(path);
      if (upwards(place).some((above) => above.prim === prototype))
        throw invalidFile(prim.describe('is among its own prototypes'));
      const group = prototype && this.sharedGroup();
      if (group) await this.add(prototype, place, group, { own: new Map(), outer });
      else this.context.warn(prim.describe(`names the prototype ${quoted(path)}, which is not there`));
      prototypes.push(group);
    }
    await scatter(place, prototypes, this.timeline, this.context);
  }

  private sharedGroup(): Group {
    const group = new Group(this.context.staging);
    this.shared.push(group);
    return group;
  }
}
