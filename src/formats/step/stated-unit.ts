/** Finds the unit that a STEP or IGES file was drawn in. Open CASCADE turns it into millimetres, and does not tell. */

const PREFIXES: Record<string, number> = { MICRO: 1e-6, MILLI: 0.001, CENTI: 0.01, DECI: 0.1, KILO: 1000 };
const NAMES: Record<string, number> = {
  ...{ INCH: 0.0254, IN: 0.0254, FOOT: 0.3048, FT: 0.3048 },
  ...{ METRE: 1, M: 1, CENTIMETRE: 0.01, CM: 0.01, UM: 1e-6 },
};

/** That of the first context, where parts differ. */
function stepUnit(text: string): number | undefined {
  const units = /GLOBAL_UNIT_ASSIGNED_CONTEXT\s*\(\s*\(([^)]{0,200})/i.exec(text)?.[1].match(/#\d+/g) ?? [];
  const entities = units
    .slice(0, 4)
    .map((id) => new RegExp(`${id}\\s*=([^;]{0,500})`).exec(text)?.[1].toUpperCase() ?? '');
  const length = entities.find((entity) => entity.includes('LENGTH_UNIT'));
  if (!length) return undefined;
  const name = /CONVERSION_BASED_UNIT\s*\(\s*'(\w+)/.exec(length)?.[1];
  return name ? NAMES[name] : (PREFIXES[/SI_UNIT\s*\(\s*\.(\w+)/.exec(length)?.[1] ?? ''] ?? 1);
}

/** The global section has the unit's flag, and then its name. */
function igesUnit(text: string): number | undefined {
  const global = text.slice(0, 1 << 16).match(/^.{72}(?=G)/gm) ?? [];
  return NAMES[/,\d+,\dH([A-Z]{1,4}),/.exec(global.join('').replaceAll(' ', '').toUpperCase())?.[1] ?? ''];
}

/** In metres. One that is not known here is taken as the millimetre. */
export function statedUnit(bytes: Uint8Array, isStep: boolean): number {
  return (isStep ? stepUnit : igesUnit)(new TextDecoder().decode(bytes)) ?? 0.001;
}
