/** The memory layout of what only three.js's conventions need: the camera's axes, the sky, kept depths and area lights. */
import { array, f32, f32x4, i32, struct, type ViewOf } from '../../kernel/index.js';
import type { Stage } from '../stage.js';
import { RectLightRecord } from './rect-lights.js';

export const WebGlRecord = struct({
  /** The camera's. */
  right: f32x4,
  up: f32x4,
  skyMatrix: array(f32x4, 3),
  skyIntensity: f32,
  skyBlur: f32,
  depths: i32,
  rectLightCount: i32,
  rectLights: array(RectLightRecord, 0),
});

export function webGlRecord({ pass }: Stage): ViewOf<typeof WebGlRecord> {
  return WebGlRecord.at(pass.webgl.get());
}
