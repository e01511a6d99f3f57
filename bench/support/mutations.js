// Seeded ways to damage a model, which is a map from file names to bytes, its own first. They go by a file's content,
// so a new format needs only a seed in seed-models.js.
import { isUtf8 } from 'node:buffer';
import { crc32, gunzipSync, gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { packGlb } from './glb.js';

export const zipped = (files) => Buffer.from(zipSync(files, { mtime: '2000-01-01', level: 1 }));

/** Mulberry32. The result picks a whole number below its argument, or one of an array's items. */
export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (among) => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    const index = Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * (among.length ?? among));
    return Array.isArray(among) ? among[index] : index;
  };
}

const NUMBERS = [
  0,
  1,
  -1,
  2,
  3,
  0.5,
  255,
  65_535,
  65_536,
  3e7,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32,
  1e15,
  3e38,
  1e308,
  -1e308,
  1e-40,
];
const VALUES = [
  null,
  true,
  '',
  'x',
  '__proto__',
  'VEC4',
  'MAT4',
  5121,
  5125,
  5126,
  [],
  {},
  [0],
  [[]],
  [0, 0, 0],
  undefined,
];
const WORDS = [0, 1, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff, 0x7f800000, 0x7fc00000, 0x7f7fffff];

function mutateBytes(bytes, random) {
  const [copy, at] = [Buffer.from(bytes), random(random(2) ? bytes.length : Math.min(bytes.length, 128))];
  const kind = random(8);
  if (kind === 0) return copy.subarray(0, at);
  if (kind === 1) return Buffer.concat([copy.subarray(0, at), copy.subarray(random(bytes.length))]);
  if (kind < 5 && at + 4 <= copy.length) copy.writeUInt32LE(random(WORDS), at & ~3);
  else for (let count = 1 + random(4); count > 0; count--) copy[count === 1 ? at : random(copy.length)] = random(256);
  return copy;
}

/** Changes a number, or drops or repeats a line or an element. */
function mutateText(bytes, random) {
  const text = bytes.toString('latin1');
  const isNumber = random(3) > 0;
  const match = random([
    ...text.matchAll(isNumber ? /(?<![\w.])-?\d[\d.]*/g : /<[^<>]*\/>|<(\w+)[^<>]*>[^<]*<\/\1>|^[^<\n]+\n/gm),
  ]);
  if (!match) return mutateBytes(bytes, random);
  const other = isNumber
    ? random([...NUMBERS, 'NaN', 'inf', '', Number(match[0]) + 1])
    : match[0].repeat(random([0, 0, 2, 50]));
  return Buffer.from(text.slice(0, match.index) + other + text.slice(match.index + match[0].length), 'latin1');
}

function mutateJson(bytes, random) {
  const json = JSON.parse(bytes);
  const placesIn = (holder) =>
    Object.keys(holder).flatMap((key) => [
      [holder, key],
      ...(holder[key] && typeof holder[key] === 'object' ? placesIn(holder[key]) : []),
    ]);
  for (let count = 1 + random(3); count > 0; count--) {
    const [holder, key] = random(placesIn(json)) ?? [json, 'asset'];
    if (Array.isArray(holder) && random(4) === 0) {
      holder.splice(key, 1, ...Array.from({ length: random([0, 2, 50]) }, () => structuredClone(holder[key])));
      continue;
    }
    const staysNumber = typeof holder[key] === 'number' && random(5) > 0;
    holder[key] = staysNumber
      ? random([...NUMBERS, holder[key] + 1, holder[key] - 1])
      : structuredClone(random(VALUES));
  }
  return Buffer.from(JSON.stringify(json));
}

/** Each keeps a container whole, so that the damage reaches what is in it. */
const CONTAINERS = {
  glTF(bytes, random) {
    const end = 20 + bytes.readUInt32LE(12);
    const [json, binary] = [bytes.subarray(20, end), bytes.subarray(end + 8)];
    return random(3) > 0 ? packGlb(mutateJson(json, random), binary) : packGlb(json, mutateBytes(binary, random));
  },
  'PK\x03\x04'(bytes, random) {
    const files = unzipSync(bytes);
    // The model is usually the largest file.
    const names = Object.keys(files).sort((a, b) => files[b].length - files[a].length);
    const name = random(2) ? names[0] : random(names);
    return zipped({ ...files, [name]: mutateFile(Buffer.from(files[name]), random) });
  },
  '\x1f\x8b': (bytes, random) => gzipSync(mutateFile(gunzipSync(bytes), random)),
  '\x89PNG'(bytes, random) {
    const copy = mutateBytes(bytes, random);
    for (let at = 8, end; at + 12 <= copy.length; at = end + 4) {
      end = at + 8 + copy.readUInt32BE(at);
      if (end + 4 <= copy.length) copy.writeUInt32BE(crc32(copy.subarray(at + 4, end)), end);
    }
    return copy;
  },
};

function mutateFile(bytes, random) {
  if (random(5) === 0) return mutateBytes(bytes, random);
  const start = bytes.toString('latin1', 0, 64);
  const signature = Object.keys(CONTAINERS).find((known) => start.startsWith(known));
  if (signature) return CONTAINERS[signature](bytes, random);
  if (/^\s*\{\s*"/.test(start)) return mutateJson(bytes, random);
  // A binary file may have a header of text.
  const isText = isUtf8(bytes) || (/^[\s -~]{32}/.test(start) && random(2));
  return (isText ? mutateText : mutateBytes)(bytes, random);
}

/** A copy of a model with one of its files damaged. A file named model.* only shows the one before it. */
export function mutate(model, random) {
  const names = [...model.keys()];
  const name = random(2) || names.some(isStage) ? names[0] : random(names);
  return new Map(model).set(name, mutateFile(model.get(name), random));
}

const isStage = (name) => name.startsWith('model.') && name !== 'model.config';

const LOOKS = [
  { shadows: true },
  { style: 'edges' },
  { trace: 1, denoise: false },
  { pass: ['depth', 'id'] },
  { ground: true },
];

/** The arguments of `renderModel` for a model, with options that reach each part of the engine now and then. */
export function jobFor(model, random) {
  const names = [...model.keys()];
  const name = names.find(isStage) ?? names[0];
  const bytes = model.get(name);
  const isAnimated =
    /"animations"|<animation|AnimationCurve|timeSamples|Take:/.test(bytes.toString('latin1')) && random(2);
  const options = {
    size: '16',
    draft: random(8) > 0,
    ...(random(16) === 0 && random(LOOKS)),
    ...(isAnimated && { time: 0.4 }),
    ...(/\.(?:hdr|exr)$/.test(names[0]) && { env: model.get(names[0]) }),
  };
  return [new File([bytes], name), options, { resolve: (side) => model.get(side) }];
}
