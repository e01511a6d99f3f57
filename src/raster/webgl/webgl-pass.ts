/** Turns the colour pass into one that gives three.js's picture. This folder is imported only for the option `webgl`. */
import { type Check, checkOptions, flag, fraction, nonNegative, numbers, oneOf, reject } from '../../checks.js';
import type { DepthBuffer, WebGlOptions } from '../../frame/webgl-options.js';
import { brightColor } from '../../math/color.js';
import { subtract, type Vector3 } from '../../math/vector.js';
import { heapView } from '../../runtime/heap.js';
import type { Pass } from '../pass.js';
import type { FrameLighting } from '../passes/frame-lighting.js';
import type { Rasterizer } from '../rasterizer.js';
import { attachDepths } from './depth-buffer.js';
import { type Display, webGlProgram, webGlSkyProgram } from './programs.js';
import { WebGlRecord } from './records.js';
import { RectLightRecord } from './rect-lights.js';

const vector = numbers<Vector3>(3);
const RECT_LIGHT = { radiance: brightColor, position: vector, halfWidth: vector, halfHeight: vector };
const rectLight = (value: object) =>
  checkOptions({ radiance: 0, position: 0, halfWidth: 0, halfHeight: 0, ...value }, RECT_LIGHT);
const CHECKS = {
  tone: oneOf('linear', 'reinhard', 'cineon', 'aces-filmic', 'agx', 'neutral'),
  srgb: flag,
  sky: (value: unknown) =>
    checkOptions(value as object, {
      blur: fraction,
      intensity: nonNegative,
      matrix: numbers<number[]>(9),
      toneMapped: flag,
    }),
  rectLights: (value: unknown, name: string) =>
    Array.isArray(value) ? value.map(rectLight) : reject(name, 'an array', value),
  depths: ((value, name) =>
    typeof value === 'object' && value ? value : reject(name, 'an object', value)) as Check<DepthBuffer>,
};

export function asWebGl(
  pass: Pass,
  { scope, camera }: Rasterizer,
  { features, isStudio }: FrameLighting,
  options: WebGlOptions,
): Pass {
  const { tone = 'linear', srgb = true, sky, rectLights = [], depths: buffer } = checkOptions(options, CHECKS);
  if (sky && isStudio) reject("the scene's environment", 'an Environment, for a sky', null);
  const { blur = 0, intensity = 1, matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1], toneMapped = true } = sky ?? {};
  const depths = buffer && attachDepths(buffer, pass, scope);
  const webgl = scope.allocate(WebGlRecord.size + rectLights.length * RectLightRecord.size);
  WebGlRecord.write(heapView(), webgl, {
    right: camera.right,
    up: camera.up,
    skyMatrix: [0, 3, 6].map((first) => matrix.slice(first, first + 3)),
    skyIntensity: intensity,
    skyBlur: blur,
    depths: depths?.address,
    rectLightCount: rectLights.length,
    rectLights: rectLights.map((light) => ({ ...light, position: subtract(light.position as Vector3, camera.eye) })),
  });

  const { punctual, shadows, ambient = false, fog } = features;
  const lights = { punctual, shadows, ambient, rectangular: rectLights.length > 0 };
  const shading = (display?: Display): Partial<Pass> => ({
    programOf: (materialVariant, pattern) =>
      materialVariant.holdout ? {} : webGlProgram(scope, materialVariant, pattern, lights, display),
    sky: sky && webGlSkyProgram(pass.pattern, blur > 0, toneMapped, display),
  });
  return {
    ...pass,
    ...shading({ tone, srgb, fog }),
    ...depths?.steps,
    target: { kind: 'color', tone: 'linear', fog: false },
    behindGlass: () => ({ ...shading(), loadDepths: undefined, storeDepths: undefined }),
    fields: { ...pass.fields, webgl },
  };
}
