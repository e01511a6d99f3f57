/** Stages a loaded model: its turntable, animation, lights, ground and cameras. */

import type { Clip } from '../animation/clip.js';
import { NinuaError } from '../errors.js';
import type { Model } from '../formats/model.js';
import type { Viewpoint } from '../frame/projection.js';
import { checkFrames, type Size } from '../image/size.js';
import { type Bounds, centerOf, radiusOf } from '../math/bounds.js';
import { IDENTITY, invert, type Matrix4, multiply, transformDirection, transformPoint } from '../math/matrix.js';
import { length, scale, subtract, type Vector3 } from '../math/vector.js';
import { boundsOf, type Extent, emptyExtent, extentOf, include } from '../scene/geometry/extent.js';
import { Camera, type CameraOptions } from '../scene/nodes/camera.js';
import { Group } from '../scene/nodes/group.js';
import { DirectionalLight } from '../scene/nodes/lights/directional-light.js';
import { Light } from '../scene/nodes/lights/light.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import type { Scene } from '../scene/nodes/scene.js';
import { STUDIO_KEY_DIRECTION } from '../shading/lights/studio-light.js';
import type { Subject } from './cameras/framing.js';
import { fitCameras, withNearPlane } from './cameras/job-cameras.js';
import { shadowProjections } from './cast-shadows.js';
import { whyNothingToDraw } from './diagnosis.js';
import { createGroundShadow } from './ground-shadow.js';
import type { JobSettings } from './job-settings.js';
import { paint } from './paint.js';

/** The camera is fitted to at most this many frames. The picture's margin covers those between. */
const MOST_FITTED_POSES = 120;
/** A key light that is added for shadows, in lux, and the exposure that keeps the picture as bright as without it. */
const [KEY_INTENSITY, KEY_EXPOSURE] = [3, 0.58];

/** What a picture shows around the model, which a fitted camera must leave room for. */
export interface Surroundings {
  /** In percent of the picture. */
  readonly margin: number;
  /** In the world, for the model's present pose. */
  framedPoints(): Vector3[];
}

export class Studio implements Subject {
  readonly frameCount: number;
  readonly bounds: Bounds;
  /** Multiplies the job's own exposure. */
  exposure = 1;
  private readonly turntable: Group;
  /** Set if the frames play a clip from start to end. */
  private readonly playing: Clip | undefined;
  private cameras: Camera[] = [];
  /** Set if the camera moves from frame to frame. */
  private cameraPoses: CameraOptions[] | undefined;
  private ground: Mesh | null = null;
  private surroundings: Surroundings | undefined;

  constructor(
    private readonly scene: Scene,
    readonly model: Model,
    private readonly settings: JobSettings,
    /** Those of a `poses` file. */
    private readonly fileCameras?: readonly CameraOptions[],
  ) {
    const { animation, time, turntable, fps } = settings;
    const clip = animation === undefined && time === undefined ? undefined : model.animation(animation ?? 0);
    clip?.apply(time ?? clip.start);
    this.playing = time === undefined ? clip : undefined;
    const poseCount = fileCameras?.length ?? (settings.poses as number | undefined);
    this.frameCount = poseCount ?? turntable ?? Math.max(1, Math.round((this.playing?.playingTime ?? 0) * fps));
    checkFrames(settings, this.frameCount);
    let still = model.worldBounds();
    // A clip may start with everything hidden.
    for (let frame = 1; !still && this.playing && frame < this.frameCount; frame++) {
      this.play(frame);
      still = model.worldBounds();
    }
    if (!still) throw new NinuaError('NOTHING_VISIBLE', `there is nothing to draw: ${whyNothingToDraw(model)}`);
    this.turntable = new Group(scene, settings.turntable ? { pivot: settings.target ?? centerOf(still) } : {});
    model.reparent(scene, this.turntable);
    this.bounds = (this.frameCount > 1 && boundsOf(this.measure(IDENTITY))) || still;
    if (![still, this.bounds].every(({ min, max }) => Float32Array.of(...min, ...max).every(Number.isFinite)))
      throw new NinuaError('INVALID_MESH', 'its transforms put vertices beyond the range of 32-bit floats');
  }

  /** Adds the light, paint, shadows, ground and fog that the job asks for. */
  async setUp(): Promise<void> {
    const { shadows, fog, background, color: paintColor, envIntensity, envRotation } = this.settings;
    this.scene.environmentIntensity *= envIntensity;
    this.scene.environmentRotation += envRotation;
    if (paintColor) paint(this.model, paintColor);
    if (shadows) {
      const lights = this.model.findAll((node) => node instanceof Light) as Light[];
      if (lights.length === 0) {
        lights.push(
          new DirectionalLight(this.scene, { intensity: KEY_INTENSITY }).lookAt(scale(STUDIO_KEY_DIRECTION, -1)),
        );
        this.exposure = KEY_EXPOSURE;
      }
      for (const light of lights) light.castShadow = true;
    }
    await this.show(0);

    if (fog === undefined) return;
    const color = background && background[3] !== 0 ? background : 'white';
    this.scene.fog = typeof fog === 'number' ? { color, density: fog } : { color, near: fog[0], far: fog[1] };
  }

  /** Sets everything up for one frame. */
  async show(frame: number): Promise<void> {
    this.pose(frame);
    if (this.cameraPoses) Object.assign(this.cameras[0], this.cameraPoses[frame]);
    if (!this.ground || this.playing) await this.renewGround();
  }

  get isPlaying(): boolean {
    return this.playing !== undefined;
  }

  async renewGround(): Promise<void> {
    if (!this.settings.ground) return;
    this.ground?.destroy();
    this.ground = await createGroundShadow(this.turntable, this.model, this.playing && this.bounds);
  }

  private play(frame: number): void {
    this.playing?.apply(this.playing.start + (this.playing.playingTime * frame) / this.frameCount);
  }

  /** The frame after the last would be the first again, so both a turn and a clip loop without a stutter. */
  private pose(frame: number): void {
    this.play(frame);
    if (this.settings.turntable) this.turntable.rotation = [0, (360 * frame) / this.frameCount, 0];
  }

  private inAllPoses(measure: () => Extent | undefined): Extent {
    const extent = emptyExtent();
    const poses = this.playing || this.settings.turntable ? Math.min(this.frameCount, MOST_FITTED_POSES) : 1;
    for (let pose = poses - 1; pose >= 0; pose--) {
      if (poses > 1) this.scene.budget?.nextPicture();
      this.pose((pose * (this.frameCount - 1)) / Math.max(1, poses - 1));
      include(extent, measure() ?? emptyExtent());
    }
    return extent;
  }

  measure(rows: Matrix4): Extent {
    return this.inAllPoses(() => {
      const extent = emptyExtent();
      include(extent, extentOf(this.model, this.turntable.matrix, rows));
      for (const [x, y, z] of this.surroundings?.framedPoints() ?? []) {
        const values = [0, 1, 2, 3].map(
          (row) => rows[row] * x + rows[4 + row] * y + rows[8 + row] * z + rows[12 + row],
        );
        include(extent, { min: values, max: values });
      }
      return extent;
    });
  }

  get measureShadow(): Subject['measureShadow'] {
    const { ground } = this;
    if (!ground) return undefined;
    // The shadow catcher is far larger than the shadows on it, so the model is flattened into those instead.
    const projections = shadowProjections(this.scene, this.bounds.min[1]);
    return (rows) => {
      const extent = this.inAllPoses(() => ground.ownExtent(rows, ground.worldMatrix()));
      for (const projection of projections) include(extent, this.measure(multiply(rows, projection)));
      return extent;
    };
  }

  /** The cameras that draw each frame: one for each view. */
  placeCameras(size: Size, surroundings?: Surroundings): Camera[] {
    this.surroundings = surroundings;
    const settings = surroundings ? { ...this.settings, margin: surroundings.margin } : this.settings;
    const { camera, poses } = this.settings;
    if (camera !== undefined) this.cameras = [this.model.camera(camera)];
    else {
      const placed = this.fileCameras ? withNearPlane(this.fileCameras, this) : fitCameras(this, settings, size);
      if (poses !== undefined) this.cameraPoses = placed;
      this.cameras = (poses === undefined ? placed : placed.slice(0, 1)).map(
        (options) => new Camera(this.scene, options),
      );
    }
    return this.cameras;
  }

  /** A camera as the model sees it: on a turntable, it is the camera that goes round. */
  viewOfModel(camera: Camera, size: Size): Viewpoint {
    const view = camera.viewpoint(size);
    const toModel = invert(this.turntable.matrix) ?? IDENTITY;
    const [right, up, forward] = [view.right, view.up, view.forward].map((axis) => transformDirection(toModel, axis));
    return { ...view, right, up, forward, eye: transformPoint(toModel, view.eye) };
  }

  /** No part of the model is further than this from any camera. */
  farthestDistance(): number {
    const eyes =
      this.cameraPoses?.map(({ position }) => position as Vector3) ??
      this.cameras.map((camera) => camera.worldPosition());
    const distances = eyes.map((eye) => length(subtract(eye, centerOf(this.bounds))));
    return distances.reduce((most, distance) => Math.max(most, distance)) + radiusOf(this.bounds);
  }
}
