/** Finds a file's takes: stacks of layers in version 7, and trees of channels in version 6. */
import { NinuaError } from '../../../errors.js';
import type { LoadContext } from '../../load-context.js';
import type { FbxDocument, FbxObject } from '../document.js';
import type { FbxRecord } from '../syntax/record.js';
import { ROTATION, SCALING, TRANSLATION } from '../transforms.js';
import type { Curve } from './curve.js';
import { readCurve, readLegacyCurve } from './keys.js';
import { type LayerValue, Take } from './take.js';

/** By `TimeMode`. Where that is a custom rate, or milliseconds, there is none. */
const FRAME_RATES = [
  30,
  120,
  100,
  60,
  50,
  48,
  30,
  30,
  30 / 1.001,
  30 / 1.001,
  25,
  24,
  0,
  24 / 1.001,
  0,
  96,
  72,
  60 / 1.001,
];
const AXES = ['d|X', 'd|Y', 'd|Z'];
const LEGACY_TRANSFORM = new Map([
  ['T', TRANSLATION],
  ['R', ROTATION],
  ['S', SCALING],
]);

function ticksPerSecondOf({ root }: FbxDocument): number {
  const header = root.child('FBXHeaderExtension');
  const definition = header?.child('OtherFlags')?.child('TCDefinition')?.number() ?? 127;
  return definition !== 127 && (header?.child('FBXHeaderVersion')?.number() ?? 0) >= 1004
    ? 141_120_000
    : 46_186_158_000;
}

function framesPerSecondOf({ settings, root }: FbxDocument): number {
  const legacy = root.child('Version5')?.child('Settings')?.child('FrameRate')?.number();
  const rate = FRAME_RATES[settings.number('TimeMode', -1)] || legacy || settings.number('CustomFrameRate', 0);
  return rate >= 1 && rate <= 240 ? rate : 30;
}

export async function readTakes(document: FbxDocument, context: LoadContext): Promise<Take[]> {
  const [ticks, rate] = [ticksPerSecondOf(document), framesPerSecondOf(document)];
  const newTake = (name: string, start = 0, stop = 0): Take =>
    new Take(
      name,
      stop > start && stop - start < Infinity ? [start / ticks, stop / ticks] : undefined,
      rate,
      context.budget,
    );
  const curves = new Map<FbxRecord, Curve | undefined>();
  /** A broken curve is a warning, and its property holds still. */
  const curveOf = (record: FbxRecord): Curve | undefined => {
    try {
      if (!curves.has(record))
        curves.set(
          record,
          document.version < 7000 ? readLegacyCurve(record, ticks) : readCurve(record, ticks, document.version),
        );
    } catch (error) {
      if (!(error instanceof NinuaError && error.code === 'INVALID_FILE')) throw error;
      context.warn(`${error.message}, so it is left out`);
      curves.set(record, undefined);
    }
    return curves.get(record);
  };

  const readStack = (stack: FbxObject): Take => {
    const take = newTake(stack.name, stack.number('LocalStart', 0), stack.number('LocalStop', 0));
    for (const [index, layer] of stack.all('AnimationLayer').entries()) {
      for (const node of layer.number('Mute', 0) === 0 ? layer.all('AnimationCurveNode') : []) {
        context.budget.spend('elements', node.sources.length + node.destinations.length);
        const value: LayerValue = { layer: index > 0 ? layer : undefined, parts: partsOf(node, curveOf) };
        for (const { object, property } of node.destinations) if (property) take.add(object, property, value);
      }
    }
    return take;
  };
  const readLegacyTake = (record: FbxRecord): Take => {
    const span = record.child('LocalTime');
    const take = newTake(record.text(), span?.number(0), span?.number(1));
    const add = (object: FbxObject, property: string, channel: FbxRecord): void => {
      const leaves = channel.child('Channel') ? channel.all('Channel') : [channel];
      const parts = leaves.map((leaf) => curveOf(leaf) ?? finite(leaf.child('Default')?.number()));
      take.add(object, property, { layer: undefined, parts });
    };
    for (const entry of record.children) {
      const object = document.find(entry.text());
      if (!object) continue;
      for (const channel of entry.all('Channel')) {
        if (channel.text() !== 'Transform') add(object, channel.text(), channel);
        else for (const part of channel.all('Channel')) add(object, LEGACY_TRANSFORM.get(part.text()) ?? '', part);
      }
    }
    return take;
  };

  const readers =
    document.version < 7000
      ? (document.root.child('Takes')?.all('Take') ?? []).map((record) => () => readLegacyTake(record))
      : document.objects.filter(({ type }) => type === 'AnimationStack').map((stack) => () => readStack(stack));
  const takes: Take[] = [];
  for (const read of readers) {
    takes.push(read());
    await context.checkpoint({ stage: 'parse', done: takes.length, total: readers.length });
  }
  return takes;
}

const finite = (value: number | undefined): number | undefined => (Number.isFinite(value) ? value : undefined);

/** A curve node's parts are X, Y and Z, or one that is named after the property. */
function partsOf(node: FbxObject, curveOf: (record: FbxRecord) => Curve | undefined): LayerValue['parts'] {
  const parts: (Curve | number | undefined)[] = [];
  const placeOf = (name: string): number => Math.max(0, AXES.indexOf(name));
  for (const name of node.properties.keys())
    if (name.startsWith('d|')) parts[placeOf(name)] = finite(node.number(name, Number.NaN));
  for (const { object, property } of node.sources)
    if (object.type === 'AnimationCurve') parts[placeOf(property)] = curveOf(object.record) ?? parts[placeOf(property)];
  return parts;
}
