import { NinuaError } from '../errors.js';
import { MODEL_OPTIONS } from '../formats/model-options.js';
import { inspectOnJobThread } from '../jobs/job-threads.js';
import { inspectModel, type ModelInfo } from '../studio/inspect-model.js';
import { JOB_OPTIONS } from '../studio/job-options.js';
import type { Command } from './command.js';
import { flagsOf } from './flags.js';
import { isSafeHere } from './own-thread.js';
import { modelNamed } from './standard-input.js';
import { say } from './terminal.js';

function rowsOf({
  size,
  up,
  unit,
  area,
  volume,
  closed,
  bounds,
  warnings,
  scenes,
  cameras,
  animations,
  variants,
  extensions,
  ...others
}: ModelInfo): [string, string][] {
  const rounded = (values: readonly number[]): number[] => values.map((value) => Number(value.toPrecision(7)));
  const inUnit = (value: unknown, power = ''): string => (unit ? `${value} ${unit}${power}` : `${value}`);
  const rows = Object.entries({
    size: size && inUnit(size.join(' x ')),
    up,
    unit: unit ?? 'none stated',
    area: area > 0 ? inUnit(area, '²') : null,
    volume: volume === null ? null : inUnit(volume, '³'),
    closed: closed ? 'yes' : 'no',
    ...others,
    bounds: bounds && `${rounded(bounds.min)} to ${rounded(bounds.max)}`,
  }).flatMap(([name, value]): [string, string][] => (value === null ? [] : [[name, String(value)]]));
  const numbered = (names: (string | null)[]): string[] =>
    names.map((name, index) => `${index}  ${name ?? '(not in this scene)'}`.trim());
  const lists = {
    scene: numbered(scenes),
    camera: numbered(cameras),
    animation: numbered(animations.map(({ name, duration }) => `${name} (${rounded([duration])} s)`.trim())),
    variant: numbered(variants),
    extension: extensions,
    warning: warnings,
  };
  return [
    ...rows,
    ...Object.entries(lists).flatMap(([name, items]) => items.map((item): [string, string] => [name, item])),
  ];
}

export const infoCommand: Command = {
  usage: 'ninua info MODEL [flags]',
  summary: 'Tell what a model holds: its size, volume, geometry, scenes, cameras, animations, variants and warnings.',
  flags: [
    { name: 'json', help: 'print one JSON object' },
    ...flagsOf({ ...MODEL_OPTIONS, strict: JOB_OPTIONS.strict }),
  ],
  examples: ['ninua info helmet.glb', 'ninua info helmet.glb --json'],
  async run(models, { json, strict, ...options }) {
    if (models.length > 1) throw new NinuaError('INVALID_ARGUMENT', `info takes one model, not ${models.length}`);
    const model = await modelNamed(models[0]);
    const info = await (isSafeHere(model) ? inspectModel : inspectOnJobThread)(model, options);
    if (strict && info.warnings.length > 0)
      throw new NinuaError('STRICT_WARNING', `${models[0]}: ${info.warnings.join('; ')}`);
    if (json) say(JSON.stringify(info));
    else for (const [name, value] of rowsOf(info)) say(`${name.padEnd(11)}${value}`);
    return 0;
  },
};
