/** The 3D Manufacturing Format: a zip archive of XML parts, whose build items place trees of objects. */
import { located } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import type { Matrix4 } from '../../math/matrix.js';
import { checkAppearances } from '../../scene/graph/appearances.js';
import { Group } from '../../scene/nodes/group.js';
import type { Archive } from '../archives/archive.js';
import { choose } from '../choice.js';
import { looseName } from '../files/side-files.js';
import type { Reader } from '../formats.js';
import { decodeUri, invalidFile, type LoadContext, quoted } from '../load-context.js';
import { parseXml, type XmlElement } from '../xml/xml.js';
import { Meshes } from './meshes.js';
import { type ModelPart, readPart } from './model-part.js';
import {
  curaSettingsOf,
  type ObjectSettings,
  type Plate,
  readSlicerProject,
  type Settings,
  type SlicerProject,
} from './slicer-project.js';

const METRES = new Map(
  Object.entries({ micron: 1e-6, millimeter: 1e-3, centimeter: 0.01, inch: 0.0254, foot: 0.3048, meter: 1 }),
);
const USUAL_PATH = '3D/3dmodel.model';
/** The extensions that are read, or that change nothing in a picture, by a word of their namespaces. */
const KNOWN_EXTENSIONS = /\/(?:core|material|production|beamlattice|slice|trianglesets)\//;

/** A part's name is a URI, which some programs encode in the archive too. */
const pathIn = (archive: Archive, uri: string): string => (archive.has(uri) ? uri : decodeUri(uri));

async function rootPathOf(archive: Archive, context: LoadContext): Promise<string> {
  const relations = archive.has('_rels/.rels')
    ? (await parseXml(await archive.read('_rels/.rels'), context)).root.children
    : [];
  const stated = relations.find(({ attributes }) => attributes.Type?.endsWith('/3dmodel'))?.attributes.Target;
  return stated && archive.has(pathIn(archive, stated)) ? pathIn(archive, stated) : USUAL_PATH;
}

/** Twelve numbers, which are the columns of a matrix without their last row. */
function matrixOf(element: XmlElement): Matrix4 | undefined {
  const text = element.attributes.transform?.trim();
  if (!text) return undefined;
  const values = text.split(/\s+/, 13).map((word) => Number(word.replace(',', '.')));
  if (values.length !== 12 || !values.every(Number.isFinite))
    throw element.error('has a transform that is not twelve numbers');
  return [0, 1, 2, 3].flatMap((column) => [...values.slice(column * 3, column * 3 + 3), Number(column === 3)]);
}

/** Builds each object once for each filament that it is printed in. One that is used again gets several parents. */
class Objects {
  private readonly parts = new Map<string, ModelPart>();
  private readonly built = new Map<XmlElement, Map<number, Group>>();
  private readonly curaSettings = new Map<XmlElement, Settings>();
  private readonly open = new Set<XmlElement>();
  private readonly meshes: Meshes;

  constructor(
    private readonly root: ModelPart,
    private readonly project: SlicerProject,
    private readonly archive: Archive,
    private readonly context: LoadContext,
  ) {
    this.meshes = new Meshes(project.colors, context);
    this.parts.set(looseName(root.path), root);
  }

  /** `use` is an item or a component in `from`, and `settings` what a slicer says of it. */
  async place(parent: Group, use: XmlElement, from: ModelPart, filament: number, settings?: Settings): Promise<void> {
    const { context } = this;
    context.budget.spend('references', 8);
    const path = use.attribute('path');
    const part = path === undefined ? from : await this.partAt(pathIn(this.archive, path));
    const object = part.object(use.attributes.objectid);
    if (!object || this.open.has(object)) {
      const problem = object ? 'is a part of itself' : 'is not in the file';
      throw located(
        use.error(`names the object ${quoted(use.attributes.objectid ?? '')}, which ${problem}`),
        quoted(from.path),
      );
    }
    const own = settings ?? this.settingsOf(object, part) ?? this.curaSettingsOf(object);
    if (!this.isSolid(own)) return;
    const inherited = own.filament || filament;
    const forms = this.built.get(object) ?? new Map<number, Group>();
    const group =
      forms.get(inherited) ?? (await this.build(object, part, own.name ?? object.attributes.name ?? '', inherited));
    this.built.set(object, forms.set(inherited, group));
    const holder = new Group(context.staging, { name: own.name ?? group.name, matrix: matrixOf(use) });
    holder.add(group);
    parent.add(holder);
  }

  private async build(object: XmlElement, part: ModelPart, name: string, filament: number): Promise<Group> {
    const { context, open } = this;
    await context.checkpoint({ stage: 'build', done: this.built.size, total: this.built.size + 1 });
    checkLimit('nesting', open.add(object).size, 'the depth of its components');
    const { parts = [], volumes = [] } = this.settingsOf(object, part) ?? {};
    context.budget.spend('references', object.children.length + parts.length + volumes.length);
    const byId = new Map(parts.map((each) => [each.id, each]));
    for (const volume of volumes) this.isSolid(volume);
    const group = new Group(context.staging, { name });
    for (const shape of object.children) {
      if (shape.tag === 'mesh' || shape.tag === 'displacementmesh') {
        const own = parts.length === 1 ? parts[0].filament : 0;
        await this.meshes.place(group, name, shape, part, own || filament, volumes).catch((error) => {
          throw located(error, quoted(part.path));
        });
      }
      const operands =
        shape.attributes.operation === 'difference' || shape.attributes.operation === 'intersection'
          ? []
          : shape.children;
      const uses =
        shape.tag === 'components' ? shape.all('component') : shape.tag === 'booleanshape' ? [shape, ...operands] : [];
      for (const [index, use] of uses.entries()) {
        const { objectid } = use.attributes;
        await this.place(group, use, part, filament, parts[index]?.id === objectid ? parts[index] : byId.get(objectid));
      }
    }
    if (object.attribute('meshresolution') === 'lowres')
      context.warn(object.describe('is drawn from its rough mesh, not its slices'));
    open.delete(object);
    return group;
  }

  private settingsOf(object: XmlElement, part: ModelPart): ObjectSettings | undefined {
    return part === this.root ? this.project.objects.get(object.attributes.id) : undefined;
  }

  private curaSettingsOf(object: XmlElement): Settings {
    const settings = this.curaSettings.get(object) ?? curaSettingsOf(object);
    this.curaSettings.set(object, settings);
    return settings;
  }

  private isSolid({ role, name = '' }: Settings): boolean {
    if (role === 'negative') this.context.warn(`the negative part ${quoted(name)} is not cut out of its object`);
    return role === 'solid';
  }

  private async partAt(path: string): Promise<ModelPart> {
    const key = looseName(path).replace(/^\//, '');
    const part = this.parts.get(key) ?? (await readPart(this.archive, path, this.context));
    this.parts.set(key, part);
    return part;
  }
}

/** The build items on a plate. Those of one object count as its instances, in their order. */
function itemsOn(plate: Plate, items: readonly XmlElement[]): XmlElement[] {
  const counts = new Map<string | undefined, number>();
  return items.filter(({ attributes: { objectid } }) => {
    const instance = counts.get(objectid) ?? 0;
    counts.set(objectid, instance + 1);
    return plate.instances.has(`${objectid} ${instance}`);
  });
}

export const read3mf: Reader = async (bytes, root, context) => {
  const { archive } = context;
  if (!archive) throw invalidFile(`byte 0: its ${bytes.length} bytes are not a zip archive, as a 3MF file is`);
  const path = (await rootPathOf(archive, context)).replace(/^\//, '');
  const [part, project] = [await readPart(archive, path, context), await readSlicerProject(archive, context)];
  const { attributes } = part.root;
  const metresPerUnit = METRES.get(attributes.unit?.trim().toLowerCase() ?? 'millimeter');
  if (!metresPerUnit) throw part.root.error(`has the unit ${quoted(attributes.unit ?? '')}, which 3MF does not know`);
  const extensions = (attributes.requiredextensions?.match(/\S+/g) ?? []).map(
    (prefix) => attributes[`xmlns:${prefix}`] ?? prefix,
  );
  for (const extension of extensions)
    if (!KNOWN_EXTENSIONS.test(extension)) context.warn(`it is drawn without its extension ${quoted(extension)}`);

  const items = part.root.child('build')?.all('item') ?? [];
  const { plates } = project;
  const [scenes, choice] = [plates.map(({ name }) => name), context.choices?.scene];
  const plate =
    choice === undefined ? plates.find(({ instances }) => instances.size > 0) : plates[choose(scenes, choice, 'scene')];
  const objects = new Objects(part, project, archive, context);
  for (const item of plate ? itemsOn(plate, items) : items) await objects.place(root, item, part, 0);
  checkAppearances(root);
  return { up: 'z', metresPerUnit, catalogue: { scenes, variants: [], extensions, cameras: [] } };
};
