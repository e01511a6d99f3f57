/** What slicers keep beside the standard parts: filaments, which parts are printed, and plates. */
import { NinuaError } from '../../errors.js';
import type { Archive } from '../archives/archive.js';
import { lastPartOf } from '../files/side-files.js';
import { type LoadContext, quoted } from '../load-context.js';
import { parseXml, type XmlElement } from '../xml/xml.js';

/** A slicer's settings for an object, or for a part of one. */
export interface Settings {
  readonly name?: string | undefined;
  /** From 1; 0 leaves it to what holds this. */
  readonly filament: number;
  readonly role: 'solid' | 'negative' | 'modifier';
}

export interface ObjectSettings extends Settings {
  /** Bambu Studio's and Orca's, in the order of the object's components. */
  readonly parts: readonly (Settings & { id: string | undefined })[];
  /** PrusaSlicer's, which are ranges of the object's triangles. */
  readonly volumes: readonly (Settings & { first: number; last: number })[];
}

export interface Plate {
  readonly name: string;
  /** Each is an object's id and the number of its instance, with a space between. */
  readonly instances: ReadonlySet<string>;
}

export interface SlicerProject {
  /** Each filament's, as hexadecimal sRGB. */
  readonly colors: readonly string[];
  /** By the ids of the root model's objects. */
  readonly objects: ReadonlyMap<string | undefined, ObjectSettings>;
  readonly plates: readonly Plate[];
}

const metadataOf = (element: XmlElement): Map<string | undefined, string | undefined> =>
  new Map(element.all('metadata').map(({ attributes }) => [attributes.key, attributes.value]));

function settingsOf(element: XmlElement): Settings {
  const metadata = metadataOf(element);
  const kind =
    element.attributes.subtype ?? metadata.get('volume_type') ?? (metadata.get('modifier') === '1' ? 'modifier' : '');
  const role = /negative/i.test(kind) ? 'negative' : /modifier|support/i.test(kind) ? 'modifier' : 'solid';
  return { name: metadata.get('name'), filament: Number(metadata.get('extruder')) >>> 0, role };
}

/** Cura keeps them in the object itself. */
export function curaSettingsOf(object: XmlElement): Settings {
  const entries = [...(object.child('metadatagroup')?.children ?? []), ...(object.child('settings')?.children ?? [])];
  const values = new Map(
    entries.map(({ attributes, text }) => [(attributes.name ?? attributes.key)?.replace(/^cura:/, ''), text.trim()]),
  );
  const isModifier = ['infill_mesh', 'cutting_mesh', 'anti_overhang_mesh'].some((key) => values.get(key) === 'True');
  return { filament: (Number(values.get('extruder_nr')) + 1) >>> 0, role: isModifier ? 'modifier' : 'solid' };
}

function plateOf(plate: XmlElement, index: number): Plate {
  const instances = plate.all('model_instance').map(metadataOf);
  return {
    name: metadataOf(plate).get('plater_name') || `Plate ${index + 1}`,
    instances: new Set(instances.map((each) => `${each.get('object_id')} ${each.get('instance_id') ?? 0}`)),
  };
}

type TextReader = (path: string) => Promise<string>;

/** Each extruder's stack of settings names a material, by the name of its file and a suffix for the printer. */
async function curaColors(paths: readonly string[], textOf: TextReader, context: LoadContext): Promise<string[]> {
  const materials = paths
    .filter((path) => /^Cura\/.*\.xml\.fdm_material$/.test(path))
    .sort((a, b) => b.length - a.length);
  const colors: string[] = [];
  for (const path of paths.filter((each) => /^Cura\/.*\.extruder\.cfg$/.test(each))) {
    context.budget.spend('references', materials.length);
    const stack = await textOf(path);
    const material = materials.find((each) => stack.includes(`= ${lastPartOf(each).replace('.xml.fdm_material', '')}`));
    const color = material && /<color_code>\s*(#\w+)/.exec(await textOf(material))?.[1];
    if (color) colors[Number(/^position = (\d{1,2})/m.exec(stack)?.[1] ?? 0)] = color;
  }
  return colors;
}

async function colorsOf(archive: Archive, context: LoadContext): Promise<string[]> {
  const textOf: TextReader = async (path) => {
    if (!archive.has(path)) return '';
    context.budget.spend('names', archive.sizeOf(path));
    return new TextDecoder().decode(await archive.read(path));
  };
  const bambu = /"filament_colour"\s*:\s*\[([^\]]{0,9999})/.exec(await textOf('Metadata/project_settings.config'));
  if (bambu) return bambu[1].split(',').map((color) => color.replace(/[\s"]/g, ''));
  const prusa = await textOf('Metadata/Slic3r_PE.config');
  const [extruders, filaments] = [/^; extruder_colour = (.{0,9999})/m, /^; filament_colour = (.{0,9999})/m].map(
    (line) => line.exec(prusa)?.[1].replace(/[\s"]/g, '').split(';') ?? [],
  );
  if (filaments.length > 0) return filaments.map((color, index) => extruders[index] || color);
  return curaColors(archive.paths, textOf, context);
}

/** Broken settings are a warning: the shapes do not depend on them. */
export async function readSlicerProject(archive: Archive, context: LoadContext): Promise<SlicerProject> {
  const path = ['Metadata/model_settings.config', 'Metadata/Slic3r_PE_model.config'].find((each) => archive.has(each));
  try {
    const config = path === undefined ? undefined : (await parseXml(await archive.read(path), context)).root;
    const objects = (config?.all('object') ?? []).map((object): [string | undefined, ObjectSettings] => [
      object.attributes.id,
      {
        ...settingsOf(object),
        parts: object.all('part').map((part) => ({ ...settingsOf(part), id: part.attributes.id })),
        volumes: object
          .all('volume')
          .map((each) => ({ ...settingsOf(each), first: each.count('firstid', 0), last: each.count('lastid', 0) })),
      },
    ]);
    return {
      colors: await colorsOf(archive, context),
      objects: new Map(objects),
      plates: config?.all('plate').map(plateOf) ?? [],
    };
  } catch (error) {
    if (!(error instanceof NinuaError) || error.code === 'LIMIT_EXCEEDED') throw error;
    context.warn(`the slicer's settings${path ? ` in ${quoted(path)}` : ''} are left out: ${error.message}`);
    return { colors: [], objects: new Map(), plates: [] };
  }
}
