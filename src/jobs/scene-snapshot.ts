/** A job's own copy of a user's nodes, dressed as a loaded file, so that the studio may change it freely. */
import { Clip } from '../animation/clip.js';
import { NinuaError } from '../errors.js';
import { place } from '../formats/load-model.js';
import { Model } from '../formats/model.js';
import { IDENTITY, sameMatrix } from '../math/matrix.js';
import { firstPath } from '../scene/graph/node-path.js';
import { placeAlong } from '../scene/graph/placement.js';
import { Camera } from '../scene/nodes/camera.js';
import { Group } from '../scene/nodes/group.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import { Scene } from '../scene/nodes/scene.js';
import type { JobSettings } from '../studio/job-settings.js';

const FOR_FILES = ['entry', 'scene', 'variant', 'root', 'limits'] as const;

/** Moves all that a scene holds, and its transform, to a new model in it. Its light, fog and clip planes stay. */
function gather(scene: Scene): { model: Model; contents: Group } {
  const nodes = [...(scene.dependents?.keys() ?? [])];
  const model = new Model(scene, { name: scene.name });
  const contents = new Group(model);
  const inner = new Group(contents, { matrix: scene.matrix, visible: scene.visible });
  for (const node of nodes) if (node.isSpatial) node.reparent(scene, inner);
  scene.matrix = IDENTITY;
  return { model, contents };
}

export class SceneSnapshot {
  /** How messages name it. */
  readonly name: string;
  /** Whoever takes the snapshot destroys this. */
  readonly scene: Scene;
  readonly model: Model;

  /** Vertices and images are shared with the original until either side writes, so this is quick. */
  constructor(original: Object3D, settings: JobSettings) {
    this.name = original.label;
    const misplaced = FOR_FILES.find((name) => settings[name] !== undefined);
    if (misplaced)
      throw new NinuaError('INVALID_ARGUMENT', `${misplaced} is an option for files, not for ${this.name}`);
    const above = placeAlong(firstPath(original).nodes.slice(0, -1));
    this.scene = original instanceof Scene ? original.copy() : new Scene();
    const isMoved = settings.up || settings.center || settings.normalize || !sameMatrix(above, IDENTITY);
    // A model keeps its file's axes, unit and list of cameras.
    if (original instanceof Model && !isMoved) {
      this.model = original.copy(this.scene);
      this.model.warnings = [];
      return;
    }
    if (!(original instanceof Scene)) original.copy(new Group(this.scene, { matrix: above }));
    const { model, contents } = gather(this.scene);
    for (const clip of this.scene.findAll((node) => node instanceof Clip)) model.add(clip);
    model.cameras = model.findAll((node) => node instanceof Camera) as Camera[];
    model.placement = place(contents, { up: 'y', metresPerUnit: 1 }, settings);
    this.model = model;
  }
}
