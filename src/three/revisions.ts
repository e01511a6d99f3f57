/**
 * Notices changes to materials, textures and geometries. three.js announces only some, and comparing an object with its
 * last values is many times cheaper than translating it again.
 */
import type { BufferGeometry, Material, Scene, Texture } from 'three';
import type { Output } from './context.js';
import type { Attribute } from './geometry/attributes.js';

/** The values that were last seen of one object, in the order of looking. */
class Snapshot {
  revision = 0;
  frame = 0;
  private readonly values: unknown[] = [];
  private next = 0;
  private changed = false;

  note(value: unknown): void {
    const at = this.next++;
    if (this.values[at] === value) return;
    this.values[at] = value;
    this.changed = true;
  }

  noteThree(a: unknown, b: unknown, c: unknown): void {
    this.note(a);
    this.note(b);
    this.note(c);
  }

  /** Returns whether anything that was noted since the last call differs. */
  end(): boolean {
    const changed = this.changed || this.values.length !== this.next;
    if (changed) this.values.length = this.next;
    this.next = 0;
    this.changed = false;
    return changed;
  }
}

type Fields = Record<string, unknown>;

export class Revisions {
  private readonly snapshots = new WeakMap<object, Snapshot>();
  private frame = 0;
  private latest = 0;
  private ofFrame = 0;

  /** Call it before each frame, with what all its materials depend on. */
  begin(scene: Scene, output: Output): void {
    this.frame++;
    const { captured, antialias, localClipping, shadowType } = output;
    const values = [scene.environment, scene.environmentIntensity, scene.environmentRotation];
    this.ofFrame = this.look(this, (snapshot) =>
      this.noteValue(snapshot, [...values, captured, antialias, localClipping, shadowType]),
    );
  }

  /** A number that grows whenever either of them changes, or what `begin` was given. */
  of(geometry: BufferGeometry, material: Material): number {
    return Math.max(this.ofFrame, this.look(geometry, this.noteGeometry), this.look(material, this.noteFields));
  }

  /** Each object is looked at once in a frame. */
  private look<T extends object>(object: T, note: (snapshot: Snapshot, object: T) => void): number {
    let snapshot = this.snapshots.get(object);
    if (!snapshot) {
      snapshot = new Snapshot();
      this.snapshots.set(object, snapshot);
    }
    if (snapshot.frame !== this.frame) {
      snapshot.frame = this.frame;
      note.call(this, snapshot, object);
      if (snapshot.end()) snapshot.revision = ++this.latest;
    }
    return snapshot.revision;
  }

  private noteFields(snapshot: Snapshot, object: object): void {
    for (const name in object) {
      if (name === '_listeners') continue;
      const value = (object as Fields)[name];
      if (typeof value === 'object' && value) this.noteValue(snapshot, value);
      else snapshot.note(value);
    }
  }

  /** Goes into what is changed in place. Anything else, such as `userData`, counts by its identity. */
  private noteValue(snapshot: Snapshot, value: unknown): void {
    const kind = (value ?? {}) as Fields;
    if (kind.isColor) snapshot.noteThree(kind.r, kind.g, kind.b);
    else if (kind.isVector2 || kind.isVector3) snapshot.noteThree(kind.x, kind.y, kind.z);
    else if (kind.isEuler || kind.isMatrix3 || kind.isPlane) this.noteFields(snapshot, kind);
    else if (kind.isTexture) snapshot.note(this.look(value as Texture, this.noteTexture));
    else if (Array.isArray(value)) for (const item of value) this.noteValue(snapshot, item);
    else snapshot.note(value);
  }

  private noteTexture(snapshot: Snapshot, texture: Texture): void {
    if (texture.matrixAutoUpdate) texture.updateMatrix();
    this.noteFields(snapshot, texture);
    snapshot.note(texture.source.version);
    snapshot.note(texture.image);
    // A video has to be asked for its next picture.
    if ('isVideoTexture' in texture) snapshot.note(this.frame);
  }

  private noteGeometry(
    snapshot: Snapshot,
    { index, attributes, morphAttributes, morphTargetsRelative }: BufferGeometry,
  ): void {
    noteAttribute(snapshot, index);
    snapshot.note(morphTargetsRelative);
    for (const name in attributes) {
      snapshot.note(name);
      noteAttribute(snapshot, attributes[name]);
    }
    for (const name in morphAttributes) {
      snapshot.note(name);
      for (const target of morphAttributes[name as 'position'] ?? []) noteAttribute(snapshot, target);
    }
  }
}

function noteAttribute(snapshot: Snapshot, attribute: Attribute | null): void {
  snapshot.note(attribute);
  snapshot.note(attribute && ('data' in attribute ? attribute.data : attribute).version);
  snapshot.note(attribute?.count);
}
