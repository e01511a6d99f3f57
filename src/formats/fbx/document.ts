/** A file's objects, with their properties and the connections between them. */
import { clamp } from '../../math/elementary.js';
import { type LoadContext, quoted } from '../load-context.js';
import type { FbxFile, FbxRecord } from './syntax/record.js';

type Properties = ReadonlyMap<string, FbxRecord>;

/** Numbers up to this size still multiply to a finite one. */
const LARGEST = 1e30;

function propertiesOf(record: FbxRecord | undefined): Properties {
  const list = record?.child('Properties70') ?? record?.child('Properties60');
  return new Map(list?.children.map((property) => [property.text(), property]));
}

/** A property's values follow its name, its types and its flags. */
const firstValue = ({ name }: FbxRecord): number => (name === 'P' ? 4 : 3);

export interface Connection {
  readonly object: FbxObject;
  /** The property that it is connected to, or empty for the whole object. */
  readonly property: string;
}

export class FbxObject {
  /** Such as `Model` or `Deformer`. */
  readonly type: string;
  /** Such as `Mesh` or `Skin`. */
  readonly subtype: string;
  readonly name: string;
  /** Those that the file states for this object, without its template's. */
  readonly properties: Properties;
  /** What is connected to it, such as a node's children and materials, in the file's order. */
  readonly sources: Connection[] = [];
  readonly destinations: Connection[] = [];
  template: Properties | undefined;

  constructor(readonly record: FbxRecord) {
    record.budget.spend('objects');
    const last = record.values.length - 1;
    this.type = record.name;
    this.subtype = record.text(last);
    // `Model::Cube` in the text form is `Cube`, a zero, a one and `Model` in the binary.
    const [name, binaryType] = record.text(Math.max(0, last - 1)).split('\0\x01');
    this.name = binaryType === undefined ? name.replace(/^\w*::/, '') : name;
    this.properties = propertiesOf(record);
  }

  /** The objects of a type that are connected to it. */
  all(type: string, subtype?: string): FbxObject[] {
    this.record.budget.spend('searched elements', this.sources.length);
    return this.sources
      .filter(({ object }) => object.type === type && (subtype === undefined || object.subtype === subtype))
      .map(({ object }) => object);
  }

  /** As many numbers as `usual` has, which stands in for any that are missing. */
  numbers<T extends readonly number[]>(name: string, usual: T): T {
    const property = this.properties.get(name) ?? this.template?.get(name);
    if (!property) return usual;
    return usual.map((fallback, part) => {
      const value = property.number(firstValue(property) + part);
      return Number.isNaN(value) ? fallback : clamp(value, -LARGEST, LARGEST);
    }) as readonly number[] as T;
  }

  number(name: string, usual: number): number {
    return this.numbers(name, [usual])[0];
  }

  text(name: string): string {
    const property = this.properties.get(name) ?? this.template?.get(name);
    return property?.text(firstValue(property)) ?? '';
  }

  describe(problem: string): string {
    return this.record.describe(`${quoted(this.name)} ${problem}`);
  }
}

export class FbxDocument {
  readonly root: FbxRecord;
  readonly version: number;
  readonly objects: FbxObject[];
  /** The axes, the unit and the frame rate. */
  readonly settings: FbxObject;
  /** Says which program wrote the file, and for Blender which version. */
  readonly creator: string;
  private readonly byId = new Map<unknown, FbxObject>();

  constructor({ root, version }: FbxFile, context: LoadContext) {
    const list = root.child('Objects');
    if (!list) throw root.error('has no "Objects"; the file may be cut short');
    [this.root, this.version] = [root, version];
    this.objects = list.children.map((record) => new FbxObject(record));
    this.settings = new FbxObject(root.child('GlobalSettings') ?? list.child('GlobalSettings') ?? root);
    const header = root.child('FBXHeaderExtension');
    const info = new FbxObject(header?.child('SceneInfo') ?? list.child('SceneInfo') ?? root);
    this.creator = `${header?.child('Creator')?.text()} ${info.text('Original|ApplicationName')}`;

    const templates = new Map<string, Properties>();
    for (const definition of root.child('Definitions')?.all('ObjectType') ?? []) {
      const template = definition.child('PropertyTemplate');
      // One template stands for all kinds of node attribute, but fits only the kind that it names.
      const key = definition.text() === 'NodeAttribute' ? template?.text().replace(/^K?Fbx/, '') : definition.text();
      templates.set(key ?? '', propertiesOf(template));
    }
    for (const object of this.objects) {
      object.template = templates.get(object.type === 'NodeAttribute' ? object.subtype : object.type);
      const [id] = object.record.values;
      if (this.byId.has(id) && version >= 7000) context.warn(object.describe('has the id of another object'));
      else this.byId.set(id, object);
    }
    for (const connection of root.child('Connections')?.children ?? []) this.connect(connection);
  }

  get isFromBlender(): boolean {
    return this.creator.includes('Blender');
  }

  get isFromMaya(): boolean {
    return /\bMaya\b/.test(this.creator);
  }

  /** Before version 7, an object's id is its name with its type. */
  find(id: unknown): FbxObject | undefined {
    return this.byId.get(id);
  }

  /** Each end of a connection is an object, `O`, or a property of one, `P`. */
  private connect(record: FbxRecord): void {
    const second = record.text().startsWith('P') ? 3 : 2;
    const [source, destination] = [this.find(record.values[1]), this.find(record.values[second])];
    if (!source || !destination) return;
    const property = record.text(second + 1);
    destination.sources.push({ object: source, property });
    source.destinations.push({ object: destination, property });
  }
}

/** Reads a property's numbers as they are at some moment. */
export type Moment = <T extends readonly number[]>(object: FbxObject, name: string, usual: T) => T;

/** The values that the objects themselves state, before any take. */
export const AT_REST: Moment = (object, name, usual) => object.numbers(name, usual);
