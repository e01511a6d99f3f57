/** The options of `render` that give three.js's picture. */
import * as THREE from 'three';
import { type Color, NinuaError, type RenderOptions, type WebGlOptions } from '../index.js';
import type { Output } from './context.js';
import { colorOf } from './materials/materials.js';
import type { Mirrored } from './mirror/mirror.js';
import { unsupported } from './unsupported.js';

const TONE_CURVES: Record<number, WebGlOptions['tone']> = {
  [THREE.NoToneMapping]: 'linear',
  [THREE.LinearToneMapping]: 'linear',
  [THREE.ReinhardToneMapping]: 'reinhard',
  [THREE.CineonToneMapping]: 'cineon',
  [THREE.ACESFilmicToneMapping]: 'aces-filmic',
  [THREE.AgXToneMapping]: 'agx',
  [THREE.NeutralToneMapping]: 'neutral',
};

export function isSrgb(colorSpace: string): boolean {
  if (colorSpace !== THREE.SRGBColorSpace && colorSpace !== THREE.LinearSRGBColorSpace)
    unsupported(`the outputColorSpace "${colorSpace}"`);
  if (THREE.ColorManagement.workingColorSpace !== THREE.LinearSRGBColorSpace)
    unsupported('a working colour space other than linear sRGB');
  if (!THREE.ColorManagement.enabled && colorSpace === THREE.SRGBColorSpace)
    unsupported('sRGB output without ColorManagement', 'set outputColorSpace to LinearSRGBColorSpace');
  return colorSpace === THREE.SRGBColorSpace;
}

/** ninua always encodes a background as sRGB, so for linear output it is decoded once more. */
export function backgroundOf(color: THREE.Color, alpha: number, srgb: boolean): Color {
  const [red, green, blue] = colorOf(srgb ? color : color.clone().convertSRGBToLinear());
  return alpha > 0 ? Object.freeze([red, green, blue, Math.min(alpha, 1)] as const) : [0, 0, 0, 0];
}

export function checkArguments(scene: THREE.Object3D, camera: THREE.Camera): void {
  if (!scene?.isObject3D || !camera?.isCamera)
    throw new NinuaError('INVALID_ARGUMENT', 'expected a three.js scene, and then a camera');
}

const ORIGINAL_CHUNKS = Object.entries(THREE.ShaderChunk);

/** Programs patch three.js's chunks to change its materials, most of which are shaded here without them. */
export function checkShaderChunks(): void {
  for (const [name, text] of ORIGINAL_CHUNKS)
    if (Reflect.get(THREE.ShaderChunk, name) !== text) unsupported(`changing ShaderChunk.${name}`);
}

export function renderOptions(
  { toneMapping, exposure, srgb, antialias }: Output,
  { rectLights, sky }: Mirrored,
): RenderOptions {
  const tone = TONE_CURVES[toneMapping] ?? unsupported('CustomToneMapping');
  return {
    samples: antialias ? 4 : 1,
    exposure: toneMapping === THREE.NoToneMapping ? 1 : exposure,
    // WebGL draws every line one pixel wide.
    lineWidth: 1,
    pointSize: 1,
    webgl: { tone, srgb, rectLights, sky },
  };
}
