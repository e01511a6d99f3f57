/** Puts a shader's text together as three.js does: its defines, its chunks, and its loops unrolled. */
import * as THREE from 'three';
import type { Output } from '../context.js';
import { unsupported } from '../unsupported.js';

export type Defines = Record<string, unknown>;

/** All that a shader's text depends on. */
export interface Recipe {
  readonly vertex: string;
  readonly fragment: string;
  /** Nothing but its own defines comes before a raw shader. */
  readonly raw: boolean;
  readonly defines: Defines;
  /** Counts of lights and planes, which three.js writes into the text. */
  readonly counts: Record<string, number>;
  /** For each kind of light, which of ninua's shadows its own are. */
  readonly shadows: Record<string, number[]>;
  /** The name of three.js's curve, if the material is tone mapped. */
  readonly toneMapping: string | undefined;
  readonly srgb: boolean;
  readonly captured: boolean;
  /** Whether the instances are written out in full, with attributes of their own. */
  readonly expanded: boolean;
}

const TONE_MAPPINGS: Record<number, string> = {
  [THREE.LinearToneMapping]: 'Linear',
  [THREE.ReinhardToneMapping]: 'Reinhard',
  [THREE.CineonToneMapping]: 'Cineon',
  [THREE.ACESFilmicToneMapping]: 'ACESFilmic',
  [THREE.AgXToneMapping]: 'AgX',
  [THREE.NeutralToneMapping]: 'Neutral',
};

export function toneMappingName({ toneMapped }: THREE.Material, { toneMapping, captured }: Output): string | undefined {
  return toneMapped && !captured ? TONE_MAPPINGS[toneMapping] : undefined;
}

/** three.js's shadow lookups, with each "map" standing for what ninua's own maps say. */
function shadowChunk({ shadows }: Recipe): string {
  const declarations = Object.entries(shadows)
    .filter(([, numbers]) => numbers.length > 0)
    .map(([kind, numbers]) => {
      const type = `${kind[0].toUpperCase()}${kind.slice(1)}LightShadow`;
      return `struct ${type} { float shadowIntensity; };
        uniform ${type} ${kind}LightShadows[${numbers.length}];
        #define ${kind}ShadowMap float[${numbers.length}](${numbers.map((number) => `lightVisibility[${number}]`)})`;
    });
  return `${declarations.join('\n')}
    #define getShadow(map, size, intensity, bias, radius, place) mix(1.0, map, intensity)
    #define getPointShadow(map, size, intensity, bias, radius, place, near, far) mix(1.0, map, intensity)`;
}

/** The chunks whose work ninua does in another way. */
function ownChunks(recipe: Recipe): Record<string, string> {
  return { shadowmap_pars_vertex: '', shadowmap_vertex: '', shadowmap_pars_fragment: shadowChunk(recipe) };
}

function withChunks(text: string, own: Record<string, string>): string {
  return text.replace(/^[ \t]*#include +<([\w./]+)>/gm, (_, name: string) =>
    withChunks(own[name] ?? Reflect.get(THREE.ShaderChunk, name) ?? unsupported(`#include <${name}>`), own),
  );
}

const UNROLLED =
  /#pragma unroll_loop_start\s+for\s*\(\s*int\s+i\s*=\s*(\d+)\s*;\s*i\s*<\s*(\d+)\s*;\s*i\s*\+\+\s*\)\s*\{(.+?)\}\s+#pragma unroll_loop_end/gs;

function unrolled(text: string): string {
  return text.replace(UNROLLED, (_, first: string, end: string, body: string) =>
    Array.from({ length: Number(end) - Number(first) }, (_, step) => {
      const index = Number(first) + step;
      return body.replace(/\[\s*i\s*\]/g, `[${index}]`).replaceAll('UNROLLED_LOOP_INDEX', String(index));
    }).join(''),
  );
}

function vertexPrefix({ defines, expanded }: Recipe): string[] {
  return [
    defines.USE_COLOR_ALPHA ? 'attribute vec4 color;' : '',
    defines.USE_INSTANCING ? 'attribute mat4 instanceMatrix;' : '',
    defines.USE_INSTANCING_COLOR && expanded ? 'attribute vec3 instanceColor;' : '',
  ];
}

function fragmentPrefix({ defines, toneMapping, srgb, captured }: Recipe, text: string): string[] {
  const curves = `#define TONE_MAPPING
    #include <tonemapping_pars_fragment>
    vec3 toneMapping(vec3 color) { return ${toneMapping}ToneMapping(color); }`;
  return [
    defines.USE_INSTANCING_COLOR && !defines.USE_COLOR ? '#define USE_COLOR' : '',
    // Parsing takes time, so only what the shader could use is put before it.
    toneMapping && /tonemapping_fragment|ToneMapping|toneMapping|TONE_MAPPING/.test(text) ? curves : '',
    /TransferEOTF|LinearTransferOETF/.test(text) ? '#include <colorspace_pars_fragment>' : '',
    srgb && !captured ? '' : '#define linearToOutputTexel(color) (color)',
  ];
}

/** The names that mean something else here: ninua draws each viewport as a picture, and all instances as one mesh. */
function renamed(text: string, { defines, expanded }: Recipe): [declarations: string[], text: string] {
  const names: [name: string, declaration: string, meaning: string | false][] = [
    ['gl_FragCoord', 'uniform vec4 ninuaViewportOrigin;', '(gl_FragCoord + ninuaViewportOrigin)'],
    ['gl_FrontFacing', '', Boolean(defines.FLIP_SIDED) && 'true'],
    ['gl_InstanceID', 'uniform int ninuaVertexCount;', expanded ? '(gl_VertexID / ninuaVertexCount)' : '0'],
    ['gl_VertexID', 'uniform int ninuaVertexCount;', expanded && '(gl_VertexID % ninuaVertexCount)'],
  ];
  const declarations = new Set<string>();
  const changed = text.replace(/\bgl_\w+/g, (word) => {
    const [, declaration, meaning] = names.find(([name]) => name === word) ?? [];
    if (meaning) declarations.add(declaration as string);
    return meaning || word;
  });
  return [[...declarations], changed];
}

/** A capture reads linear light from bytes, so it has to scale and encode whatever the shader gives. */
function exposed(text: string): string {
  const color = /\bout\s+(?:\w+p\s+)?vec4\s+(\w+)\s*;/.exec(text)?.[1] ?? 'gl_FragColor';
  return `${text.replace(/\bvoid\s+main\b/, 'void ninuaMain')}
    uniform float ninuaExposure;
    void main() { ninuaMain(); ${color} = sRGBTransferOETF(vec4(${color}.rgb * ninuaExposure, ${color}.a)); }`;
}

export function sourceOf(recipe: Recipe, stage: 'vertex' | 'fragment'): string {
  const own = ownChunks(recipe);
  const counted = withChunks(recipe[stage], own).replace(/\b(?:NUM|UNION)_[A-Z_]+/g, (name) =>
    String(recipe.counts[name] ?? name),
  );
  const [declarations, body] = renamed(unrolled(counted), recipe);
  const defines = Object.entries(recipe.defines)
    .filter(([, value]) => value !== false && value !== undefined)
    .map(([name, value]) => `#define ${name} ${value}`);
  const prefix = recipe.raw ? [] : stage === 'vertex' ? vertexPrefix(recipe) : fragmentPrefix(recipe, body);
  const text = [...defines, withChunks(prefix.join('\n'), own), ...declarations, body].join('\n');
  return stage === 'fragment' && recipe.captured ? exposed(text) : text;
}
