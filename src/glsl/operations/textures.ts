/** The built-in functions that read textures, on top of the engine's sampler. */

import { LevelTable } from '../../image/texels.js';
import { F32x4, gatherVec4, I32x4, pointers, Vec2 } from '../../kernel/index.js';
import { type Addressing, levelOfDetail, sampleFloatLevel, sampleLevel } from '../../shading/textures/sampler.js';
import { type Cell, floatsOf, lanesOf } from '../lowering/cells.js';
import type { BoundTexture } from '../lowering/samplers.js';
import type { Library, Overload } from '../semantics/overloads.js';
import { CUBE_LOOKUP, CUBE_LOOKUP_AT_LEVEL } from './cube-textures.js';
import { changeAcross, changeUp, div, fromInt, ONE, ZERO } from './floats.js';

type Cells = readonly Cell[];

const vectorOf = ([x, y]: Cells): Vec2 => new Vec2(floatsOf(x), floatsOf(y));
const LAST_LEVEL = LevelTable.size / 16 - 1;

/** WebGL reads a sampler without a texture as opaque black. */
const UNBOUND = [ZERO, ZERO, ZERO, ONE];

function sizeAt({ texels }: BoundTexture, level: I32x4): Vec2 {
  const { x, y } = gatherVec4(pointers(level.max(0).min(LAST_LEVEL).shl(4).add(texels)));
  return new Vec2(x, y);
}

function read({ texels, reading, floats }: BoundTexture, addressing: Addressing, uv: Vec2, lod: F32x4): Cells {
  if (floats) return sampleFloatLevel(texels, addressing, uv, lod);
  const [channels] = sampleLevel([{ texels, reading }], addressing, uv, lod);
  return UNBOUND.map((missing, channel) => channels[channel] ?? missing);
}

/** `level` says how the level of detail is found: by the next operand, by the next two, or from the quad. */
function lookup(projected: boolean, level: '' | 'Lod' | 'Grad', offset: boolean): Overload {
  const middle = `${{ '': '', Lod: ',float', Grad: ',vec2,vec2' }[level]}${offset ? ',ivec2' : ''}`;
  const signatures = (projected ? ['vec3', 'vec4'] : ['vec2']).flatMap((point) =>
    (level ? [''] : ['', ',float']).map((bias) => `vec4(sampler2D,${point}${middle}${bias})`),
  );
  return {
    signatures: signatures.join(' '),
    cost: 300,
    derives: !level,
    apply([[sampler], point, ...rest], samplers) {
      const texture = samplers?.textureOf(sampler);
      if (!texture) return UNBOUND;
      const place = point.slice(0, 2).map((cell) => (projected ? div(cell, point[point.length - 1]) : cell));
      const next = (): Cells => rest.shift() ?? [ZERO];
      const across = (dx: Cells, dy: Cells): F32x4 => levelOfDetail(texture.texels, vectorOf(dx), vectorOf(dy));
      let lod = F32x4.of(0);
      if (level) lod = level === 'Lod' ? floatsOf(next()[0]) : across(next(), next());
      else if (samplers?.quads)
        lod = across(
          place.map((cell) => changeAcross(cell)),
          place.map((cell) => changeUp(cell)),
        );
      const shift = offset && vectorOf(next().map((cell) => fromInt(cell)));
      lod = lod.add(floatsOf(next()[0]));
      let uv = vectorOf(place);
      if (shift) {
        const shown = texture.addressing.mipmapFilter === 'none' ? I32x4.of(0) : lod.round().toInt();
        uv = uv.add(shift.div(sizeAt(texture, shown)));
      }
      return read(texture, texture.addressing, uv, lod);
    },
  };
}

const ONE_TEXEL = { magFilter: 'nearest', minFilter: 'nearest', wrapU: 'clamp', wrapV: 'clamp' } as const;

function fetch(offset: boolean): Overload {
  return {
    signatures: `vec4(sampler2D,ivec2,int${offset ? ',ivec2' : ''})`,
    cost: 150,
    apply([[sampler], texel, [wanted], shift = [0, 0]], samplers) {
      const texture = samplers?.textureOf(sampler);
      if (!texture) return UNBOUND;
      const mipmapFilter = texture.addressing.mipmapFilter === 'none' ? 'none' : 'nearest';
      const level = lanesOf(mipmapFilter === 'none' ? 0 : wanted);
      const [x, y] = texel.map((cell, axis) => lanesOf(cell).add(lanesOf(shift[axis])).toFloat().add(0.5));
      const uv = new Vec2(x, y).div(sizeAt(texture, level));
      return read(texture, { ...texture.addressing, ...ONE_TEXEL, mipmapFilter }, uv, level.toFloat());
    },
  };
}

const size: Overload = {
  signatures: 'ivec2(sampler2D,int)',
  cost: 20,
  apply([[sampler], [level]], samplers) {
    const texture = samplers?.textureOf(sampler);
    return texture ? sizeAt(texture, lanesOf(level)).parts.map((side) => side.toInt()) : [1, 1];
  },
};

export const TEXTURE_FUNCTIONS: Library = [
  ['textureSize', size],
  ['textureCube', CUBE_LOOKUP],
  ['textureCubeLod', CUBE_LOOKUP_AT_LEVEL],
  ['textureCubeLodEXT', CUBE_LOOKUP_AT_LEVEL],
  ['texelFetch', fetch(false)],
  ['texelFetchOffset', fetch(true)],
  ...['', 'Proj'].flatMap((projected) =>
    (['', 'Lod', 'Grad'] as const).flatMap((level): Library => {
      const [name, plain] = [projected + level, lookup(projected !== '', level, false)];
      const cube = { '': [CUBE_LOOKUP], Lod: [CUBE_LOOKUP_AT_LEVEL] }[name] ?? [];
      return [
        [`texture${name}`, plain, ...cube],
        [`texture${name}Offset`, lookup(projected !== '', level, true)],
        // The names of GLSL ES 1.00 and its extension.
        [`texture2D${name}`, plain],
        ...(level ? [[`texture2D${name}EXT`, plain] as Library[number]] : []),
      ];
    }),
  ),
];
